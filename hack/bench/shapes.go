package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

const shapesMethod = `The waiters are identical, or each has its own subject under a * limit, its own namespace or its own count.
CPU time is the manager's alone, from the kernel's clock for its process, and is taken once the
manager has stopped writing. In each hand-off one holder ends, and exactly the next waiter must be granted.
The median is of single hand-offs, each until the manager is idle again. The mean is of the whole series,
so it includes garbage collection and delayed writes.
`

var (
	medianCPU = figure{"CPU for one hand-off, median", "ms"}
	meanCPU   = figure{"CPU for one hand-off, mean", "ms"}
)

// A shape is a way in which the waiters of one pool differ. The pool fits one of them at a time.
type shape struct {
	name string
	pool v1.SeatPoolSpec
	// vary makes the ith waiter differ from the others.
	vary func(waiter *corev1.Pod, i int)
}

func shapes() []shape {
	oneSeat := v1.SeatPoolSpec{Seats: 1}
	limited := v1.SeatPoolSpec{Seats: 1, Limits: []v1.Limit{{Namespace: "*", Subject: "*", Seats: 1}}}
	return []shape{
		{"identical", oneSeat, func(*corev1.Pod, int) {}},
		{"subject", limited, func(waiter *corev1.Pod, i int) {
			waiter.Annotations[v1.SubjectAnnotation] = fmt.Sprintf("user-%d", i)
		}},
		{"namespace", oneSeat, func(waiter *corev1.Pod, i int) { waiter.Namespace = fmt.Sprintf("team-%d", i) }},
		// Each count is over half of the pool, so no two fit together.
		{"count", v1.SeatPoolSpec{Seats: v1.MaxSeats}, func(waiter *corev1.Pod, i int) {
			waiter.Labels[v1.PoolLabelPrefix+seededPool] = strconv.Itoa(v1.MaxSeats/2 + 1 + i)
		}},
	}
}

func runShapes(ctx context.Context, b *bench) error {
	if err := b.learnWaitingReason(ctx); err != nil {
		return err
	}
	var failures []error
	for _, s := range shapes() {
		if b.shapes.has(s.name) && ctx.Err() == nil {
			failures = append(failures, b.onNewCluster(ctx, s.name, s.measure))
		}
	}
	return errors.Join(failures...)
}

// measure seeds the queue once. The builds then take turns on it, with a new manager for each turn.
func (s shape) measure(ctx context.Context, c *cluster) error {
	if err := c.seed(ctx, s.store); err != nil {
		return err
	}
	queue, err := c.watchTenant(ctx, seatgatePods(s.name), metav1.NamespaceAll, seededPool)
	if err != nil {
		return err
	}
	for range c.rounds {
		for _, b := range c.builds() {
			if err := queue.measureTurn(ctx, b); err != nil {
				return fmt.Errorf("%s: %w", b.name, err)
			}
		}
	}
	return nil
}

// store creates the waiters that will be granted one by one, so that their order is known, and then
// the -waiters that stay behind them.
func (s shape) store(ctx context.Context, c *cluster) error {
	waiter := func(i int) *corev1.Pod {
		pod := c.waitingPod(i)
		s.vary(pod, i)
		return pod
	}
	front := c.rounds * len(c.builds()) * (1 + c.samples)
	err := c.inParallel(ctx, front+c.waiters, func(ctx context.Context, i int) error {
		if namespace := waiter(i).Namespace; namespace != queueNamespace {
			return c.createNamespace(ctx, namespace)
		}
		return nil
	})
	for i := 0; i < front && err == nil; i++ {
		err = c.plane.Client.Create(ctx, waiter(i))
	}
	if err != nil {
		return err
	}
	return errors.Join(
		c.inParallel(ctx, c.waiters, func(ctx context.Context, i int) error { return c.plane.Client.Create(ctx, waiter(front+i)) }),
		c.seedPool(ctx, seededPool, s.pool),
	)
}

// measureTurn starts a manager on a pool with no holder, measures it, and leaves the pool with none.
func (t *tenant) measureTurn(ctx context.Context, b build) error {
	t.managerOptions.Binary = b.path
	if _, err := t.timeGrants(ctx, 1, func() error { return t.startManager(ctx) }); err != nil {
		return err
	}
	if _, err := t.awaitQuiet(ctx); err != nil {
		return err
	}
	if err := t.recordHandOffCPU(ctx, b); err != nil {
		return err
	}
	t.manager.Kill()
	return t.endLatestHolder(ctx)
}

func (t *tenant) recordHandOffCPU(ctx context.Context, b build) error {
	defer t.startProfiles(ctx, "shapes-"+t.column+"-"+b.name)()
	var each series
	total, err := cpuUntilIdle(ctx, t.manager.PID(), func() (err error) {
		if each, err = t.sample(ctx, t.handOffCPU); err == nil {
			_, err = t.awaitQuiet(ctx)
		}
		return err
	})
	if err != nil {
		return err
	}
	t.record(b.figure(medianCPU), each.median())
	t.record(b.figure(meanCPU), milliseconds(total)/float64(t.samples))
	return t.check(1)
}

// handOffCPU returns the manager's CPU time for one hand-off, which must go to the next waiter.
func (t *tenant) handOffCPU(ctx context.Context) (time.Duration, error) {
	granted, _, _ := t.counts()
	return cpuUntilIdle(ctx, t.manager.PID(), func() error {
		if err := t.endLatestHolder(ctx); err != nil {
			return err
		}
		got, err := t.awaitGrant(ctx, granted+1)
		if next := requestName(granted); err == nil && got.name != next {
			return fmt.Errorf("wrong result: %s was granted, where %s was next", got.name, next)
		}
		return err
	})
}

func shapesReport(t *table) string {
	return t.markdown() + t.multiples("identical", "identical waiters'") + "\n" + shapesMethod
}
