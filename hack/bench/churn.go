package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

const (
	churnSeats    = 25
	churnWaiters  = 175
	churnReadings = 40
)

// churn replaces each holder with a new waiter as fast as it can, and compares the operator's memory
// in the second quarter of the time, once it is warm, with that in the last.
func churn(ctx context.Context, c *cluster) error {
	t, err := c.newTenant(ctx, seatgatePods("churn"), "churn", churnSeats-1)
	if err != nil {
		return err
	}
	if err := t.askMany(ctx, churnSeats-1+churnWaiters); err != nil {
		return err
	}
	var readings table
	started := time.Now()
	if err := during(ctx, t.replaceHolders, func(ctx context.Context) error { return t.takeReadings(ctx, &readings) }); err != nil {
		return err
	}
	granted, _, peak := t.counts()
	if peak != churnSeats {
		return fmt.Errorf("wrong result: %d pods held a seat at once, on %d seats", peak, churnSeats)
	}
	c.record(figure{"Churn of " + c.churn.String() + ": grants", "a second"}, float64(granted)/time.Since(started).Seconds())
	const quarter = churnReadings / 4
	for _, row := range readings.rows {
		values := readings.cells[cell{row: row}]
		c.record(figure{"Churn: " + row.name + ", second quarter", row.unit}, values[quarter:2*quarter].median())
		c.record(figure{"Churn: " + row.name + ", last quarter", row.unit}, values[3*quarter:].median())
	}
	return nil
}

// replaceHolders deletes each pod once it is granted, and asks for another.
func (t *tenant) replaceHolders(ctx context.Context) error {
	var replaced atomic.Int64
	replace := func(ctx context.Context) error {
		holder, err := t.awaitGrant(ctx, int(replaced.Add(1)))
		if err != nil {
			return err
		}
		if err := t.plane.Client.Delete(ctx, t.object(holder.name, 0)); err != nil {
			return err
		}
		return t.ask(ctx)
	}
	return t.inParallel(ctx, t.clients, func(ctx context.Context, _ int) (err error) {
		for err == nil {
			err = replace(ctx)
		}
		return err
	})
}

func (t *tenant) takeReadings(ctx context.Context, readings *table) error {
	for range churnReadings {
		pause(ctx, t.churn/churnReadings)
		metrics, err := t.manager.Metrics(ctx)
		if err != nil {
			return err
		}
		var pool v1.SeatPool
		if err := t.plane.Client.Get(ctx, client.ObjectKey{Name: t.pool}, &pool); err != nil {
			return err
		}
		readings.add(figure{"resident memory", "MB"}, "", metrics.Sum("process_resident_memory_bytes")/megabyte)
		readings.add(figure{"heap goal", "MB"}, "", metrics.Sum("go_memstats_next_gc_bytes")/megabyte)
		readings.add(figure{"goroutines", ""}, "", metrics.Sum("go_goroutines"))
		readings.add(figure{"holds in the ledger", ""}, "", float64(len(pool.Status.Ledger.Holds)))
	}
	return nil
}
