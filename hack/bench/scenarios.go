package main

import (
	"context"
	"fmt"
	"time"
)

const warmUpSize = 100

var (
	oneRequest  = figure{"One request", "ms"}
	handOffTime = figure{"A freed seat reaches the next", "ms"}
	burstTime   = figure{"Burst: all ask at once, and fit", "s"}
	burstWrites = figure{"API writes a grant, in the burst", ""}
	drainTime   = figure{"Drain: all wait, the pool grows", "s"}
	peakMemory  = figure{"Peak memory", "MB"}
)

// A scenario is a pattern of requests that is the same for every system.
type scenario struct {
	name string
	// waits is whether requests have to wait in it. Its pool then starts with no seat to spare.
	waits bool
	run   func(context.Context, *tenant) error
}

func (s scenario) label() string { return s.name }

func scenarios() []scenario {
	return []scenario{{"one", false, singleRequests}, {"hand-off", true, handOff}, {"burst", false, burst}, {"drain", true, drain}}
}

// runScenarios runs the chosen scenarios that a system is capable of, each on a pool of its own.
func (c *cluster) runScenarios(ctx context.Context, s system) error {
	for _, scenario := range scenarios() {
		if !c.scenarios.has(scenario.name) || (scenario.waits && !s.queues) || (scenario.name == "hand-off" && s.shares) {
			continue
		}
		if err := c.runScenario(ctx, s, scenario); err != nil {
			return fmt.Errorf("%s: %w", scenario.name, err)
		}
	}
	return nil
}

func (c *cluster) runScenario(ctx context.Context, s system, scenario scenario) error {
	ctx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	spare := max(c.size, c.samples)
	if scenario.waits {
		spare = 0
	}
	t, err := c.newTenant(ctx, s, s.name+"-"+scenario.name, spare)
	if err != nil {
		return err
	}
	return scenario.run(ctx, t)
}

// warmUp opens every connection and fills every cache that a grant uses.
func (c *cluster) warmUp(ctx context.Context, s system) error {
	ctx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	pause(ctx, time.Until(c.crdsInstalledAt.Add(newCRDDelay)))
	n := min(warmUpSize, c.size)
	t, err := c.newTenant(ctx, s, "warm-up", n)
	if err != nil {
		return err
	}
	if _, err := t.timeGrants(ctx, n, func() error { return t.askMany(ctx, n) }); err != nil {
		return err
	}
	_, err = c.awaitQuiet(ctx)
	return err
}

func singleRequests(ctx context.Context, t *tenant) error {
	defer t.startProfiles(ctx, t.namespace)()
	if err := t.recordMedian(ctx, oneRequest, t.timeRequest); err != nil {
		return err
	}
	return t.check(1 + t.samples)
}

func handOff(ctx context.Context, t *tenant) error {
	if err := t.addWaiters(ctx, t.samples); err != nil {
		return err
	}
	defer t.startProfiles(ctx, t.namespace)()
	if err := t.recordMedian(ctx, handOffTime, t.timeHandOff); err != nil {
		return err
	}
	return t.check(1)
}

func burst(ctx context.Context, t *tenant) error {
	before, err := t.awaitQuiet(ctx)
	if err != nil {
		return err
	}
	if err := t.recordUntilAllGranted(ctx, burstTime, func() error { return t.askMany(ctx, t.size) }); err != nil {
		return err
	}
	after, err := t.awaitQuiet(ctx)
	if err == nil {
		t.record(burstWrites, float64(after-before)/float64(t.size))
	}
	return err
}

func drain(ctx context.Context, t *tenant) error {
	if err := t.addWaiters(ctx, t.size); err != nil {
		return err
	}
	return t.recordUntilAllGranted(ctx, drainTime, func() error { return t.resize(ctx, 1+t.size) })
}

// recordUntilAllGranted records the time from the start of cause until all of a burst or a drain is granted.
func (t *tenant) recordUntilAllGranted(ctx context.Context, row figure, cause func() error) error {
	defer t.startProfiles(ctx, t.namespace)()
	took, err := t.timeGrants(ctx, t.size, cause)
	if err != nil {
		return err
	}
	t.record(row, took.Seconds())
	return t.check(1 + t.size)
}

// addWaiters adds n waiters to a full pool, and lets the system finish with them.
func (t *tenant) addWaiters(ctx context.Context, n int) error {
	if err := t.askMany(ctx, n); err != nil {
		return err
	}
	if _, err := t.awaitQuiet(ctx); err != nil {
		return err
	}
	return t.check(1)
}
