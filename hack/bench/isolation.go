package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

const isolationMethod = `Single requests go to pool B while pods drain on pool A. A proxy adds %s to each of the manager's API calls.

%s
The manager's share is taken at that proxy. It is the time, from when the manager is sent the pod's watch event
until it starts the write that grants it, in which it has no call in flight for pool B or that pod. So it leaves
out the API server's time, the added latency and admission. It includes time that the manager waits for a core.
Requests are timed until the drain or -window ends. One that takes a whole -window is given up, and counts as that long.
`

var (
	drainedOnA = figure{"pods granted on A meanwhile", ""}
	timedOnB   = figure{"requests timed on B", ""}
	givenUpOnB = figure{"of which given up", ""}
)

// runIsolation gives each build a new cluster for each disturbance, since a drain uses up its waiters.
func runIsolation(ctx context.Context, b *bench) error {
	if err := b.learnWaitingReason(ctx); err != nil {
		return err
	}
	var failures []error
	for range b.rounds {
		for _, d := range disturbances() {
			for _, build := range b.builds() {
				if b.disturbances.has(d.name) && ctx.Err() == nil {
					run := &isolationRun{disturbance: d, build: build}
					failures = append(failures, b.onNewCluster(ctx, d.name, run.measure))
				}
			}
		}
	}
	return errors.Join(failures...)
}

// An isolationRun measures one build under one disturbance.
type isolationRun struct {
	disturbance disturbance
	build       build
	proxy       managerProxy
	// queue has the pods that drain on A, and probe the requests on B.
	queue, probe *tenant

	times, shares series
	givenUp       int
}

func (r *isolationRun) measure(ctx context.Context, c *cluster) error {
	if err := c.seed(ctx, r.store); err != nil {
		return err
	}
	if err := r.start(ctx, c); err != nil {
		return fmt.Errorf("%s: %w", r.build.name, err)
	}
	defer c.startProfiles(ctx, "isolation-"+c.column+"-"+r.build.name)()
	r.proxy.statusDelayOfA.Store(int64(r.disturbance.statusDelay))
	if err := r.queue.resize(ctx, 1+c.drain); err != nil {
		return err
	}
	for end := time.Now().Add(c.window); len(r.times) == 0 || time.Now().Before(end) && r.wantsMore(c); {
		pause(ctx, sampleGap)
		if err := r.timeRequest(ctx, c.window); err != nil {
			return fmt.Errorf("%s: %w", r.build.name, err)
		}
	}
	r.record(c)
	return nil
}

// store gives A one seat, which the first waiter takes. The others then wait for a pool that is full.
func (r *isolationRun) store(ctx context.Context, c *cluster) (err error) {
	if r.disturbance.store != nil {
		err = r.disturbance.store(ctx, c)
	}
	return errors.Join(err, c.seedPool(ctx, poolA, v1.SeatPoolSpec{Seats: 1}), c.seedPool(ctx, poolB, v1.SeatPoolSpec{Seats: v1.MaxSeats}))
}

// start runs the manager behind the proxy, and returns once it has served B and stopped writing.
func (r *isolationRun) start(ctx context.Context, c *cluster) (err error) {
	if r.queue, err = c.watchTenant(ctx, seatgatePods("pods"), queueNamespace, poolA); err != nil {
		return err
	}
	if r.probe, err = c.watchTenant(ctx, seatgatePods("pods"), probeNamespace, poolB); err != nil {
		return err
	}
	c.managerOptions.Binary, c.managerOptions.Server = r.build.path, c.plane.NewProxy(r.proxy.wrap)
	if err := c.startManager(ctx); err != nil {
		return err
	}
	if _, err := r.probe.timeRequest(ctx); err != nil {
		return err
	}
	_, err = c.awaitQuiet(ctx)
	return err
}

// wantsMore is false once the drain has ended, since later requests would be timed at rest.
func (r *isolationRun) wantsMore(c *cluster) bool {
	if r.disturbance.store == nil {
		return len(r.times) < c.samples
	}
	return r.drained() < c.drain
}

// drained leaves out the waiter that took A's first seat.
func (r *isolationRun) drained() int {
	granted, _, _ := r.queue.counts()
	return max(0, granted-1)
}

// timeRequest gives a request up at the limit, so that a manager that stalls B still gets figures.
func (r *isolationRun) timeRequest(ctx context.Context, limit time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	// No seeded pod has such a name, so the proxy can tell it in the watch.
	name := fmt.Sprintf("probe-%07d", len(r.times))
	r.proxy.stopwatch.reset(name)
	took, err := r.probe.timeGrants(limited, 1, func() error { return r.probe.plane.Client.Create(limited, r.probe.object(name, 0)) })
	share, measured := r.proxy.stopwatch.untilGrant()
	switch {
	case err != nil && limited.Err() != nil && ctx.Err() == nil:
		took, share = limit, r.proxy.stopwatch.untilNow()
		r.givenUp++
	case err != nil:
		return err
	case !measured:
		return fmt.Errorf("%s was granted, but the proxy did not see its watch event and then its write", name)
	}
	r.times, r.shares = append(r.times, milliseconds(took)), append(r.shares, milliseconds(share))
	return nil
}

func (r *isolationRun) record(c *cluster) {
	record := func(row figure, value float64) { c.record(r.build.figure(row), value) }
	record(figure{"one request on B, median", "ms"}, r.times.median())
	record(figure{"one request on B, slowest", "ms"}, slices.Max(r.times))
	record(figure{"the manager's share, median", "ms"}, r.shares.median())
	record(figure{"the manager's share, largest", "ms"}, slices.Max(r.shares))
	record(timedOnB, float64(len(r.times)))
	record(givenUpOnB, float64(r.givenUp))
	record(drainedOnA, float64(r.drained()))
}

func isolationReport(t *table) string {
	var legend strings.Builder
	for _, d := range disturbances() {
		fmt.Fprintf(&legend, "- %s: %s.\n", d.name, d.description)
	}
	return t.markdown() + "\n" + fmt.Sprintf(isolationMethod, callLatency, &legend)
}
