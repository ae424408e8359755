// Package workloads_test runs Jobs, Deployments, StatefulSets and the samples, with a scheduler and a node.
package workloads_test

import (
	"testing"

	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

var plane *controlplane.Plane

func TestMain(m *testing.M) { scene.Main(m, &plane, controlplane.Options{Node: true}, scene.Operator) }
