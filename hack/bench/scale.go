package main

import (
	"context"
	"errors"
	"fmt"
)

var firstGrant = figure{"First grant after a restart", "s"}

// The pool that is measured at scale, and its namespaces. Single requests come from one with an
// allowance, which lets them pass the queue.
const (
	seededPool     = "solver"
	heldNamespace  = "held"
	queueNamespace = "queue"
	probeNamespace = "probe"
)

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
	if err := l.seed(ctx, c); err != nil {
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

func scaleReport(t *table) string {
	if t.columns[0] != "empty" {
		return t.markdown()
	}
	return t.markdown() + "\nAs a multiple of the empty pool's:\n\n" + t.render(func(row figure, column string) string {
		if value, ok := t.ratio(row, column, "empty"); ok {
			return format(value)
		}
		return ""
	})
}
