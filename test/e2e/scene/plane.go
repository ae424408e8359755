// Package scene is what the end-to-end tests are written in. A scene is one test's own namespace,
// pools and requests on a control plane that many tests share.
package scene

import (
	"context"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"seatgate.dev/seatgate/test/controlplane"
)

// A Step prepares a control plane.
type Step func(context.Context, *controlplane.Plane) error

// CRDs is the Step that installs the kinds alone.
func CRDs(ctx context.Context, plane *controlplane.Plane) error { return plane.InstallCRDs(ctx) }

// Install is the Step that installs Seatgate and leaves it to the tests to run managers.
func Install(ctx context.Context, plane *controlplane.Plane) error { return plane.Install(ctx) }

// Operator is the Step that installs Seatgate and runs one manager.
func Operator(ctx context.Context, plane *controlplane.Plane) error {
	if err := plane.Install(ctx); err != nil {
		return err
	}
	_, err := plane.StartManager(ctx, controlplane.ManagerOptions{})
	return err
}

// Main runs a package's tests on one control plane, which it stores in shared.
func Main(m *testing.M, shared **controlplane.Plane, options controlplane.Options, prepare Step) {
	if err := run(m, shared, options, prepare); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M, shared **controlplane.Plane, options controlplane.Options, prepare Step) error {
	// These tests mostly wait, so more can run at once than there are cores. The command line overrides it.
	if err := flag.Set("test.parallel", "16"); err != nil {
		return err
	}
	log.SetLogger(logr.Discard())
	ctx := context.Background()
	plane, err := controlplane.Start(ctx, options)
	if err != nil {
		return err
	}
	defer plane.Stop()
	if err := prepare(ctx, plane); err != nil {
		return err
	}
	*shared = plane
	m.Run()
	return nil
}

// OwnPlane starts etcd and kube-apiserver, with nothing installed, for one test alone.
func OwnPlane(t *testing.T) *controlplane.Plane {
	t.Helper()
	plane, err := controlplane.Start(t.Context(), controlplane.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(plane.Stop)
	return plane
}

// StartManager runs a manager until the test ends.
func (s *Scene) StartManager(options controlplane.ManagerOptions) *controlplane.Manager {
	s.t.Helper()
	manager, err := s.Plane.StartManager(s.t.Context(), options)
	s.Must(err)
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Log(manager.LogTail())
		}
		manager.Kill()
	})
	return manager
}

// Metrics scrapes a manager.
func (s *Scene) Metrics(manager *controlplane.Manager) controlplane.Metrics {
	s.t.Helper()
	metrics, err := manager.Metrics(s.t.Context())
	s.Must(err)
	return metrics
}
