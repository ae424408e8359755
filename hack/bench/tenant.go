package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// sampleGap lets the writes that follow one grant finish before the next sample begins.
const sampleGap = 25 * time.Millisecond

// A tenant is a namespace whose requests, of one seat each, go to one pool.
type tenant struct {
	*cluster
	*observer
	system          system
	namespace, pool string
	asked           atomic.Int64
}

// newTenant makes a namespace and a pool of that name. One request, which is not timed, takes a seat
// and so shows that the system serves the pool. spare more seats are free.
func (c *cluster) newTenant(ctx context.Context, s system, name string, spare int) (*tenant, error) {
	if err := c.createNamespace(ctx, name); err != nil {
		return nil, err
	}
	t, err := c.watchTenant(ctx, s, name, name)
	if err != nil {
		return nil, err
	}
	// Right after a start, a system's webhooks may not answer yet.
	if err := controlplane.WaitFor(ctx, func(ctx context.Context) error { return t.resize(ctx, 1+spare) }); err != nil {
		return nil, err
	}
	if err := controlplane.WaitFor(ctx, t.ask); err != nil {
		return nil, err
	}
	_, err = t.awaitGrant(ctx, 1)
	return t, err
}

func (c *cluster) watchTenant(ctx context.Context, s system, namespace, pool string) (*tenant, error) {
	var list client.ObjectList = &corev1.PodList{}
	if _, ok := s.request(pool, 0).(*v1.SeatClaim); ok {
		list = &v1.SeatClaimList{}
	}
	o, err := observe(ctx, c.plane.Client, namespace, list)
	return &tenant{cluster: c, observer: o, system: s, namespace: namespace, pool: pool}, err
}

func (c *cluster) createNamespace(ctx context.Context, name string) error {
	return c.plane.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

func (t *tenant) resize(ctx context.Context, seats int) error {
	return t.system.setSeats(ctx, t.plane, t.pool, int32(seats))
}

func requestName(i int) string { return fmt.Sprintf("request-%07d", i) }

func (t *tenant) object(name string, i int) client.Object {
	request := t.system.request(t.pool, i)
	request.SetNamespace(t.namespace)
	request.SetName(name)
	return request
}

func (t *tenant) ask(ctx context.Context) error {
	i := int(t.asked.Add(1))
	return t.plane.Client.Create(ctx, t.object(requestName(i), i))
}

func (t *tenant) askMany(ctx context.Context, n int) error {
	return t.inParallel(ctx, n, func(ctx context.Context, _ int) error { return t.ask(ctx) })
}

// endHolder ends a holder in the usual way of its kind: a pod succeeds, and a claim is deleted.
func (t *tenant) endHolder(ctx context.Context, g grant) error {
	holder := t.object(g.name, 0)
	holder.SetNamespace(g.namespace)
	if _, ok := holder.(*corev1.Pod); !ok {
		return t.plane.Client.Delete(ctx, holder)
	}
	return t.plane.Client.Status().Patch(ctx, holder, client.RawPatch(types.MergePatchType, []byte(`{"status":{"phase":"Succeeded"}}`)))
}

// timeGrants returns the time from the start of cause until n more grants have been seen.
func (t *tenant) timeGrants(ctx context.Context, n int, cause func() error) (time.Duration, error) {
	before, _, _ := t.counts()
	started := time.Now()
	if err := cause(); err != nil {
		return 0, err
	}
	last, err := t.awaitGrant(ctx, before+n)
	return last.at.Sub(started), err
}

// timeRequest times one request that fits.
func (t *tenant) timeRequest(ctx context.Context) (time.Duration, error) {
	return t.timeGrants(ctx, 1, func() error { return t.ask(ctx) })
}

// timeHandOff frees the seat of the latest holder, and times how long a waiter takes to get it.
func (t *tenant) timeHandOff(ctx context.Context) (time.Duration, error) {
	return t.timeGrants(ctx, 1, func() error { return t.endLatestHolder(ctx) })
}

func (t *tenant) endLatestHolder(ctx context.Context) error {
	granted, _, _ := t.counts()
	latest, err := t.awaitGrant(ctx, granted)
	if err != nil {
		return err
	}
	return t.endHolder(ctx, latest)
}

// check fails unless exactly seats requests hold a seat, and no more ever did at once.
func (t *tenant) check(seats int) error {
	if _, holding, peak := t.counts(); holding != seats || peak > seats {
		return fmt.Errorf("wrong result in %s: %d hold a seat and %d did at once, where %d should", t.namespace, holding, peak, seats)
	}
	return nil
}

// sample calls once -samples times, and returns the times that it gave, in milliseconds.
func (c *cluster) sample(ctx context.Context, once func(context.Context) (time.Duration, error)) (series, error) {
	var times series
	for range c.samples {
		pause(ctx, sampleGap)
		took, err := once(ctx)
		if err != nil {
			return nil, err
		}
		times = append(times, milliseconds(took))
	}
	return times, nil
}

func (c *cluster) recordMedian(ctx context.Context, row figure, once func(context.Context) (time.Duration, error)) error {
	times, err := c.sample(ctx, once)
	if err == nil {
		c.record(row, times.median())
	}
	return err
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
