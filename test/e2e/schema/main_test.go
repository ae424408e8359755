// Package schema_test holds the CRDs to their contract on an API server with no operator.
package schema_test

import (
	"testing"

	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

var plane *controlplane.Plane

func TestMain(m *testing.M) { scene.Main(m, &plane, controlplane.Options{}, scene.CRDs) }
