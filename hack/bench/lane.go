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

// sampleGap lets the writes that trail one sample end before the next begins.
const sampleGap = 25 * time.Millisecond

// A lane is a namespace whose requests, of one seat each, go to one pool.
type lane struct {
	*rig
	*observer
	system          system
	namespace, pool string
	asked           atomic.Int64
}

// openLane makes a namespace and a pool of that name. One request, which is not timed, takes a seat
// and so shows that the system serves the pool. spare more seats are free.
func (r *rig) openLane(ctx context.Context, s system, name string, spare int) (*lane, error) {
	if err := r.createNamespace(ctx, name); err != nil {
		return nil, err
	}
	l, err := r.watchLane(ctx, s, name, name)
	if err != nil {
		return nil, err
	}
	// Right after a start, a system's webhooks may not answer yet.
	if err := controlplane.WaitFor(ctx, func(ctx context.Context) error { return l.resize(ctx, 1+spare) }); err != nil {
		return nil, err
	}
	if err := controlplane.WaitFor(ctx, l.ask); err != nil {
		return nil, err
	}
	_, err = l.await(ctx, 1)
	return l, err
}

func (r *rig) watchLane(ctx context.Context, s system, namespace, pool string) (*lane, error) {
	var list client.ObjectList = &corev1.PodList{}
	if _, ok := s.request(pool, 0).(*v1.SeatClaim); ok {
		list = &v1.SeatClaimList{}
	}
	o, err := observe(ctx, r.plane.Client, namespace, list)
	return &lane{rig: r, observer: o, system: s, namespace: namespace, pool: pool}, err
}

func (r *rig) createNamespace(ctx context.Context, name string) error {
	return r.plane.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

func (l *lane) resize(ctx context.Context, seats int) error {
	return l.system.setSeats(ctx, l.plane, l.pool, int32(seats))
}

func requestName(i int) string { return fmt.Sprintf("request-%07d", i) }

func (l *lane) object(name string, i int) client.Object {
	request := l.system.request(l.pool, i)
	request.SetNamespace(l.namespace)
	request.SetName(name)
	return request
}

func (l *lane) ask(ctx context.Context) error {
	i := int(l.asked.Add(1))
	return l.plane.Client.Create(ctx, l.object(requestName(i), i))
}

func (l *lane) askMany(ctx context.Context, n int) error {
	return l.inParallel(ctx, n, func(ctx context.Context, _ int) error { return l.ask(ctx) })
}

// free ends a holder in the usual way of its kind: a pod succeeds, and a claim is deleted.
func (l *lane) free(ctx context.Context, name string) error {
	holder := l.object(name, 0)
	if _, ok := holder.(*corev1.Pod); !ok {
		return l.plane.Client.Delete(ctx, holder)
	}
	return l.plane.Client.Status().Patch(ctx, holder, client.RawPatch(types.MergePatchType, []byte(`{"status":{"phase":"Succeeded"}}`)))
}

// timeGrants returns the time from the start of cause until n more grants have been seen.
func (l *lane) timeGrants(ctx context.Context, n int, cause func() error) (time.Duration, error) {
	before, _, _ := l.counts()
	started := time.Now()
	if err := cause(); err != nil {
		return 0, err
	}
	last, err := l.await(ctx, before+n)
	return last.at.Sub(started), err
}

// timeRequest times one request that fits.
func (l *lane) timeRequest(ctx context.Context) (time.Duration, error) {
	return l.timeGrants(ctx, 1, func() error { return l.ask(ctx) })
}

// timeHandOff frees the seat of the latest holder, and times its passage to a waiter.
func (l *lane) timeHandOff(ctx context.Context) (time.Duration, error) {
	return l.timeGrants(ctx, 1, func() error { return l.freeLatest(ctx) })
}

func (l *lane) freeLatest(ctx context.Context) error {
	granted, _, _ := l.counts()
	latest, err := l.await(ctx, granted)
	if err != nil {
		return err
	}
	return l.free(ctx, latest.name)
}

// check fails unless exactly seats requests hold a seat, and no more ever did at once.
func (l *lane) check(seats int) error {
	if _, holding, peak := l.counts(); holding != seats || peak > seats {
		return fmt.Errorf("wrong result in %s: %d hold a seat and %d did at once, where %d should", l.namespace, holding, peak, seats)
	}
	return nil
}

// sample returns the times of some calls of once, in milliseconds.
func (r *rig) sample(ctx context.Context, once func(context.Context) (time.Duration, error)) (series, error) {
	var times series
	for range r.samples {
		pause(ctx, sampleGap)
		took, err := once(ctx)
		if err != nil {
			return nil, err
		}
		times = append(times, milliseconds(took))
	}
	return times, nil
}

func (r *rig) recordMedian(ctx context.Context, row figure, once func(context.Context) (time.Duration, error)) error {
	times, err := r.sample(ctx, once)
	if err == nil {
		r.record(row, times.median())
	}
	return err
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
