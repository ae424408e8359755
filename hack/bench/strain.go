package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

const (
	// floodLimit stops a flood even if the probe beside it has stalled.
	floodLimit = 50_000
	// leaseDuration is half the SDK's default, so that renewals come twice as often.
	leaseDuration = 30 * time.Second
)

// A measurement is taken of Seatgate alone, and has figures of its own.
type measurement struct {
	name string
	run  func(context.Context, *cluster) error
}

func (m measurement) label() string { return m.name }

func strains() []measurement {
	return []measurement{{"flood", flood}, {"leases", leases}, {"churn", churn}}
}

// runStrain gives each measurement a plane of its own. They are long, so each runs once.
func runStrain(ctx context.Context, b *bench) error {
	b.rounds = 1
	var failures []error
	for _, m := range strains() {
		if b.strains.has(m.name) && ctx.Err() == nil {
			failures = append(failures, b.onNewCluster(ctx, "seatgate", func(ctx context.Context, c *cluster) error {
				return c.runMeasurements(ctx, m)
			}))
		}
	}
	return errors.Join(failures...)
}

// runMeasurements starts Seatgate and takes each measurement on it.
func (c *cluster) runMeasurements(ctx context.Context, measurements ...measurement) error {
	if err := seatgatePods("pods").prepare(ctx, c); err != nil {
		return err
	}
	for _, m := range measurements {
		stop := c.startProfiles(ctx, m.name)
		err := m.run(ctx, c)
		if stop(); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	return nil
}

// probe times single requests on a pool of its own. The heading names the load that runs meanwhile.
func (c *cluster) probe(ctx context.Context, pool, heading string) error {
	t, err := c.newTenant(ctx, seatgatePods(pool), pool, c.samples)
	if err != nil {
		return err
	}
	times, err := c.sample(ctx, t.timeRequest)
	if err != nil {
		return err
	}
	c.record(figure{heading + ": one request, median", "ms"}, times.median())
	c.record(figure{heading + ": one request, slowest", "ms"}, slices.Max(times))
	return t.check(1 + c.samples)
}

// during runs background beside work, and stops it once work is done.
func during(ctx context.Context, background, work func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	wanted, stop := context.WithCancel(ctx)
	defer stop()
	group.Go(func() error {
		if err := background(wanted); wanted.Err() == nil {
			return errors.Join(errors.New("the load ended before the measurement did"), err)
		}
		return nil
	})
	group.Go(func() error {
		defer stop()
		return work(ctx)
	})
	return group.Wait()
}

// flood probes one pool while all the clients create pods on another, which is full. The same flood
// of pods that need no licence shows how much of the delay is the API server's.
func flood(ctx context.Context, c *cluster) error {
	if err := c.probe(ctx, "calm", "No flood"); err != nil {
		return err
	}
	unlicensed := seatgatePods("plain")
	unlicensed.request = func(string, int) client.Object { return newPod(nil) }
	if err := c.probeBesideFlood(ctx, unlicensed, "Flood of unlicensed pods"); err != nil {
		return err
	}
	return c.probeBesideFlood(ctx, seatgatePods("flood"), "Flood of another pool")
}

func (c *cluster) probeBesideFlood(ctx context.Context, s system, heading string) error {
	t, err := c.newTenant(ctx, s, s.name, 0)
	if err != nil {
		return err
	}
	return during(ctx,
		func(ctx context.Context) error { return t.askMany(ctx, floodLimit) },
		func(ctx context.Context) error { return c.probe(ctx, "beside-"+s.name, heading) })
}

// leases keeps many claims renewing for longer than a lease lasts. None may expire.
func leases(ctx context.Context, c *cluster) error {
	s := seatgateClaims()
	s.request = func(pool string, _ int) client.Object {
		return &v1.SeatClaim{Spec: v1.SeatClaimSpec{Pool: pool, LeaseDuration: v1.Duration(leaseDuration.String())}}
	}
	t, err := c.newTenant(ctx, s, "leases", c.leases-1)
	if err != nil {
		return err
	}
	return during(ctx, t.keepRenewing, func(ctx context.Context) error {
		if _, err := t.timeGrants(ctx, c.leases-1, func() error { return t.askMany(ctx, c.leases-1) }); err != nil {
			return err
		}
		pause(ctx, leaseDuration)
		if err := c.probe(ctx, "beside-leases", fmt.Sprintf("%d leases renewing", c.leases)); err != nil {
			return err
		}
		return t.check(c.leases)
	})
}

// keepRenewing renews each granted claim every third of its lease, spread evenly over that time.
func (t *tenant) keepRenewing(ctx context.Context) error {
	pace := time.NewTicker(leaseDuration / 3 / time.Duration(t.leases))
	defer pace.Stop()
	for {
		granted, _, _ := t.counts()
		if err := t.inParallel(ctx, granted, func(ctx context.Context, i int) error {
			<-pace.C
			return t.renew(ctx, i+1)
		}); err != nil {
			return err
		}
	}
}

func (t *tenant) renew(ctx context.Context, nth int) error {
	holder, err := t.awaitGrant(ctx, nth)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, v1.RenewedAtAnnotation, time.Now().Format(time.RFC3339Nano))
	return t.plane.Client.Patch(ctx, t.object(holder.name, 0), client.RawPatch(types.MergePatchType, patch))
}
