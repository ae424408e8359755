package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// pastTheLease is longer than the leader's lease of 12 seconds, and a standby's poll.
const pastTheLease = 16 * time.Second

// errMissed says that a fault could not be injected just now, because of another.
var errMissed = errors.New("missed")

type strike func(context.Context, *rand.Rand) error

type fault struct {
	name   string
	strike strike
}

// inject deals the faults in shuffled rounds, so that each comes before any comes twice.
func (e *experiment) inject(ctx context.Context, random *rand.Rand, faults []fault, calm time.Duration) error {
	for {
		for _, i := range random.Perm(len(faults)) {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(calm/2 + upTo(random, calm)):
			}
			switch err := faults[i].strike(ctx, random); {
			case err == nil:
				e.injected.add(faults[i].name)
			case ctx.Err() == nil && !errors.Is(err, errMissed):
				return fmt.Errorf("%s: %w", faults[i].name, err)
			}
		}
	}
}

// processFaults come one at a time. While a leader is dead or frozen a rival grants, so that its
// writes in flight, and its successor, meet a store that has moved on.
func (e *experiment) processFaults() []fault {
	return []fault{
		{"leader killed", e.toLeader(e.besideRival(func(_ context.Context, m *controlplane.Manager) error { m.Kill(); return nil }))},
		{"leader frozen", e.toLeader(e.besideRival(freeze))},
		{"leader stopped", e.toLeader(func(_ context.Context, m *controlplane.Manager) error { m.Stop(); return nil })},
		{"two active managers", e.toLeader(e.raceRival)},
		{"API server restarted", restart(e.plane.RestartAPIServer)},
		{"etcd restarted", restart(e.plane.RestartEtcd)},
		{"etcd compacted", e.compact},
	}
}

// trafficFaults also come one at a time, on top of the others.
func (e *experiment) trafficFaults() []fault {
	return []fault{
		{"writes delayed", e.mistreatWrites(delay)},
		{"writes refused", e.mistreatWrites(refuse)},
		{"answers dropped", e.mistreatWrites(dropAnswer)},
		{"writes landed late", e.mistreatWrites(landLate)},
		{"watches stalled", e.stallWatches},
		{"watches cut", func(context.Context, *rand.Rand) error { e.network.cutWatches(); return nil }},
		{"pool status wiped", e.wipeStatus},
		{"pool re-created", e.recreatePool},
	}
}

func restart(server func(context.Context) error) strike {
	// The run cannot settle without the server, so the end of the load does not cut this short.
	return func(ctx context.Context, _ *rand.Rand) error { return server(context.WithoutCancel(ctx)) }
}

type harm func(context.Context, *controlplane.Manager) error

func (e *experiment) toLeader(do harm) strike {
	return func(ctx context.Context, _ *rand.Rand) error {
		leader, err := e.managers.leader(ctx)
		if err != nil {
			return err
		}
		if err := do(ctx, leader); err != nil {
			return err
		}
		return e.managers.revive(ctx)
	}
}

// besideRival keeps a manager that takes no part in the election running for a lease's time.
func (e *experiment) besideRival(do harm) harm {
	return func(ctx context.Context, leader *controlplane.Manager) error {
		rival, err := e.managers.start(ctx, false)
		if err != nil {
			return err
		}
		defer e.managers.bury(rival)
		ctx, cancel := context.WithTimeout(ctx, pastTheLease)
		defer cancel()
		if err := do(ctx, leader); err != nil {
			return err
		}
		<-ctx.Done()
		return nil
	}
}

func (e *experiment) raceRival(ctx context.Context, _ *controlplane.Manager) error {
	rival, err := e.managers.start(ctx, false)
	if err != nil {
		return err
	}
	defer e.managers.bury(rival)
	pause(ctx, 5*time.Second)
	return nil
}

// freeze stops a manager until ctx ends. It wakes believing that it still leads.
func freeze(ctx context.Context, m *controlplane.Manager) error {
	if m.Signal(syscall.SIGSTOP) != nil {
		return errMissed // It has just lost its lease and ended.
	}
	<-ctx.Done()
	return m.Signal(syscall.SIGCONT)
}

func (e *experiment) mistreatWrites(how mishap) strike {
	return func(ctx context.Context, _ *rand.Rand) error {
		e.network.set(func() { e.network.mishap = how })
		defer e.network.set(func() { e.network.mishap = nil })
		pause(ctx, 400*time.Millisecond)
		return nil
	}
}

func (e *experiment) stallWatches(ctx context.Context, random *rand.Rand) error {
	ctx, cancel := context.WithTimeout(ctx, holdUp)
	defer cancel()
	e.network.stall(ctx, oneOf(random, "seatpools", "seatclaims", "pods"))
	return nil
}

// compact forces a relist. The API server's watch cache would hide the compaction from a watch that
// resumes, so the proxy answers as the API server does once that cache has moved on too.
func (e *experiment) compact(ctx context.Context, _ *rand.Rand) error {
	if e.history.compact(ctx) != nil {
		return errMissed
	}
	e.network.set(func() { e.network.expired = true })
	defer e.network.set(func() { e.network.expired = false })
	e.network.cutWatches()
	pause(ctx, 200*time.Millisecond)
	return nil
}

func (e *experiment) wipeStatus(ctx context.Context, random *rand.Rand) error {
	pool := &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: oneOf(random, contract()...).Name}}
	if e.plane.Client.Status().Patch(ctx, pool, client.RawPatch(types.MergePatchType, []byte(`{"status":null}`))) != nil {
		return errMissed
	}
	return nil
}

func (e *experiment) recreatePool(ctx context.Context, random *rand.Rand) error {
	pool := oneOf(random, contract()...)
	return errors.Join(e.remove(ctx, pool), e.create(context.WithoutCancel(ctx), pool))
}

// A tally counts things by name.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[name]++
}

func (t *tally) total() (total int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, count := range t.counts {
		total += count
	}
	return total
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		parts = append(parts, fmt.Sprintf("%s %d", name, t.counts[name]))
	}
	return strings.Join(parts, ", ")
}
