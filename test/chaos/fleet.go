package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"seatgate.dev/seatgate/test/controlplane"
)

const replicaCount = 2

// A fleet plays the Deployment: it keeps two managers running, which elect a leader.
type fleet struct {
	plane    *controlplane.Plane
	server   string
	replicas []*controlplane.Manager
	crashes  error
}

func (f *fleet) start(ctx context.Context, elect bool) (*controlplane.Manager, error) {
	return f.plane.StartManager(ctx, controlplane.ManagerOptions{Server: f.server, Args: []string{fmt.Sprint("--leader-elect=", elect)}})
}

// revive replaces the replicas that have ended. It fails if any manager so far has panicked.
func (f *fleet) revive(ctx context.Context) error {
	f.replicas = slices.DeleteFunc(f.replicas, func(m *controlplane.Manager) bool {
		select {
		case <-m.Done():
			f.bury(m)
			return true
		default:
			return false
		}
	})
	for len(f.replicas) < replicaCount {
		m, err := f.start(ctx, true)
		if err != nil {
			return err
		}
		f.replicas = append(f.replicas, m)
	}
	return f.crashes
}

// bury kills a manager and reads its log for a panic. Losing the lease is a proper way to end.
func (f *fleet) bury(m *controlplane.Manager) {
	m.Kill()
	text, err := os.ReadFile(m.LogPath)
	if crash := regexp.MustCompile(`(?s)(panic:|Observed a panic|fatal error:|WARNING: DATA RACE).{0,1000}`).Find(text); crash != nil {
		err = fmt.Errorf("a manager crashed: %s", crash)
	}
	f.crashes = errors.Join(f.crashes, err)
}

// leader waits until a replica leads, and returns it.
func (f *fleet) leader(ctx context.Context) (leader *controlplane.Manager, err error) {
	err = controlplane.WaitFor(ctx, func(ctx context.Context) error {
		if err := f.revive(ctx); err != nil {
			return err
		}
		for _, leader = range f.replicas {
			if metrics, err := leader.Metrics(ctx); err == nil && metrics.Sum("leader_election_master_status") == 1 {
				return nil
			}
		}
		return errors.New("no replica leads")
	})
	return leader, err
}

func (f *fleet) kill() {
	for _, m := range f.replicas {
		m.Kill()
	}
}
