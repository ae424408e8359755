// Package cost_test counts API writes. The count is the whole API server's, so the tests run one at a time.
package cost_test

import (
	"testing"

	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

var plane *controlplane.Plane

func TestMain(m *testing.M) { scene.Main(m, &plane, controlplane.Options{}, scene.Operator) }
