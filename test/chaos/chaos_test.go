package main

import (
	"context"
	"log"
	"testing"
	"time"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"seatgate.dev/seatgate/test/controlplane"
)

var plane *controlplane.Plane

func TestMain(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	var err error
	if plane, err = controlplane.Start(context.Background(), controlplane.Options{}); err == nil {
		defer plane.Stop()
		err = plane.Install(context.Background())
	}
	if err != nil {
		log.Panic(err)
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAShortRunKeepsThePromise(t *testing.T) {
	o := options{seed: 1, grants: 500, faults: 9, duration: 3 * time.Minute, clients: 96}
	outcome, err := run(t.Context(), plane, o)
	must(t, err)
	if outcome.violations > 0 || outcome.Grants < o.grants || outcome.faults < o.faults {
		t.Errorf("got %s; want at least %d grants and %d faults, and no violation", outcome, o.grants, o.faults)
	}
}
