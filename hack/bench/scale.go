package main

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

var firstGrant = figure{"First grant after a restart", "s"}

const heldNamespace = "held"

// A load is the objects that are already in the cluster while requests are timed.
type load struct {
	name                                string
	holders, waiters, pools, unlicensed int
}

func (o *options) scaleLoads() []load {
	return []load{
		{name: "empty"},
		{name: "holders", holders: o.holders},
		{name: "waiters", waiters: o.waiters},
		{name: "pools", pools: o.pools},
		{name: "unlicensed", unlicensed: o.unlicensed},
	}
}

func runScale(ctx context.Context, b *bench) error {
	if err := b.learnWaitingReason(ctx); err != nil {
		return err
	}
	var failures []error
	for _, l := range b.scaleLoads() {
		if b.loads.has(l.name) && ctx.Err() == nil {
			failures = append(failures, b.onNewCluster(ctx, l.title(), l.measure))
		}
	}
	return errors.Join(failures...)
}

func (l load) title() string {
	if n := l.holders + l.waiters + l.pools + l.unlicensed; n > 0 {
		return fmt.Sprintf("%d %s", n, l.name)
	}
	return l.name
}

// measure seeds the load once. Each round then starts a new manager, and kills it at the end.
func (l load) measure(ctx context.Context, c *cluster) error {
	if err := c.seed(ctx, l.store); err != nil {
		return err
	}
	queue, queueErr := c.watchTenant(ctx, seatgatePods(l.name), queueNamespace, seededPool)
	probe, probeErr := c.watchTenant(ctx, seatgatePods(l.name), probeNamespace, seededPool)
	if err := errors.Join(queueErr, probeErr); err != nil {
		return err
	}
	for round := 1; round <= c.rounds; round++ {
		if err := l.round(ctx, queue, probe); err != nil {
			return err
		}
		probes := round * c.samples
		if err := errors.Join(queue.check(1), probe.check(probes), c.awaitUsed(ctx, seededPool, l.holders+1+probes)); err != nil {
			return err
		}
		c.recordPeakMemory()
		c.manager.Kill()
		if err := queue.endLatestHolder(ctx); err != nil {
			return err
		}
	}
	return nil
}

// store leaves one shared seat free, for the first waiter. The single requests come from a namespace
// with an allowance, which lets them pass the queue.
func (l load) store(ctx context.Context, c *cluster) error {
	holder, holderErr := runningPod(seededPool)
	_, buildErr := c.plane.ManagerBinary(ctx) // Keeps the build out of the first start, which is timed.
	probes := int32(c.rounds * c.samples)
	return errors.Join(holderErr, buildErr,
		c.createNamespace(ctx, heldNamespace),
		c.seedPods(ctx, metav1.NamespaceDefault, l.unlicensed, newPod(nil)),
		c.seedPods(ctx, heldNamespace, l.holders, holder),
		c.seedPods(ctx, queueNamespace, l.waiters+c.rounds*(c.samples+1), c.waitingPod(0)),
		c.seedPool(ctx, seededPool, v1.SeatPoolSpec{
			Seats:      int32(l.holders) + 1 + probes,
			Allowances: []v1.Allowance{{Namespace: probeNamespace, Seats: probes}},
		}),
		c.inParallel(ctx, l.pools, func(ctx context.Context, i int) error {
			other := metav1.ObjectMeta{Name: fmt.Sprintf("other-%d", i)}
			return c.plane.Client.Create(ctx, &v1.SeatPool{ObjectMeta: other, Spec: v1.SeatPoolSpec{Seats: 10}})
		}),
	)
}

func (l load) round(ctx context.Context, queue, probe *tenant) error {
	c := queue.cluster
	took, err := queue.timeGrants(ctx, 1, func() error { return c.startManager(ctx) })
	if err != nil {
		return err
	}
	c.record(firstGrant, took.Seconds())
	if _, err := c.awaitQuiet(ctx); err != nil {
		return err
	}
	defer c.startProfiles(ctx, "scale-"+l.name)()
	if err := c.recordMedian(ctx, oneRequest, probe.timeRequest); err != nil {
		return err
	}
	return c.recordMedian(ctx, handOffTime, queue.timeHandOff)
}

func scaleReport(t *table) string { return t.markdown() + t.multiples("empty", "empty pool's") }
