// Package faults_test crashes, races and obstructs managers. Any manager serves every pool, so the
// tests that share the control plane run one at a time.
package faults_test

import (
	"testing"

	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

var plane *controlplane.Plane

func TestMain(m *testing.M) { scene.Main(m, &plane, controlplane.Options{}, scene.Install) }
