// Package rules_test tests the licence rules and admission with one manager. No node runs the pods.
package rules_test

import (
	"testing"

	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

var plane *controlplane.Plane

func TestMain(m *testing.M) { scene.Main(m, &plane, controlplane.Options{}, scene.Operator) }
