package main

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

const (
	solver = "solver" // never edited, so it is held to one exact count throughout
	tokens = "tokens" // resized, paused and topped up
	served = "served" // shared with desktops
	roomy  = "roomy"  // never full, so nothing may be denied
	desks  = "desks"  // counted by machine, and edited in how it counts

	urgent = "urgent"
)

func namespaces() []string { return []string{"cae", "eda", "lab", "interns"} }

// contract is pools that between them use every rule.
func contract() []*v1.SeatPool {
	pool := func(name string, spec v1.SeatPoolSpec) *v1.SeatPool {
		return &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
	}
	notInterns := v1.LabelRequirement{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []v1.LabelValue{"interns"}}
	return []*v1.SeatPool{
		pool(solver, v1.SeatPoolSpec{
			Seats: 40, PodsPerSeat: 2,
			Allowances: []v1.Allowance{{Namespace: "cae", Seats: 4}, {Namespace: "eda", Subject: "alice", Seats: 2}},
			Limits:     []v1.Limit{{Namespace: "interns", Seats: 10}, {Namespace: v1.Each, Subject: v1.Each, Seats: 6}},
		}),
		pool(tokens, v1.SeatPoolSpec{Seats: 60, Queueing: v1.QueueingBackfill}),
		pool(served, v1.SeatPoolSpec{
			Seats: 30, Server: &v1.LicenseServer{Feature: served, Headroom: 2, StaleAfter: "5s"},
			NamespaceSelector: &v1.NamespaceSelector{MatchExpressions: []v1.LabelRequirement{notInterns}},
		}),
		pool(desks, v1.SeatPoolSpec{
			Seats: 12, CountBy: v1.CountByMachine,
			Allowances: []v1.Allowance{{Namespace: "cae", Subject: "alice", Seats: 1}},
			Limits:     []v1.Limit{{Namespace: "eda", Seats: 5}},
		}),
		pool(roomy, v1.SeatPoolSpec{Seats: v1.MaxSeats}),
	}
}

func (e *experiment) signContract(ctx context.Context) error {
	err := errors.Join(
		e.create(ctx, &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: urgent}, Value: 100}),
		e.create(ctx, &v1.SeatReport{ObjectMeta: metav1.ObjectMeta{Name: served}, Spec: freshReport(0)}),
	)
	for _, name := range namespaces() {
		err = errors.Join(err, e.create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	for _, pool := range contract() {
		err = errors.Join(err, e.create(ctx, pool))
	}
	return err
}

func freshReport(outside int32) v1.SeatReportSpec {
	return v1.SeatReportSpec{ObservedAt: v1.NewInstant(time.Now()), Issued: 28, Outside: outside}
}

// administer plays the licence administrator and the licence server, which is sometimes late.
func (e *experiment) administer(ctx context.Context, random *rand.Rand) {
	for ctx.Err() == nil {
		e.patchSpec(ctx, &v1.SeatReport{ObjectMeta: metav1.ObjectMeta{Name: served}}, freshReport(4+random.Int32N(6)))
		e.patchSpec(ctx, &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: tokens}}, tokenTerms(random, oneOf(random, v1.ModePaused, v1.ModeObserve)))
		pause(ctx, upTo(random, 300*time.Millisecond))
		e.patchSpec(context.WithoutCancel(ctx), &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: tokens}}, tokenTerms(random, v1.ModeEnforce))
		e.patchSpec(ctx, &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: desks}}, deskTerms(random))
		pause(ctx, upTo(random, 5*time.Second))
	}
}

// deskTerms now and then counts bob apart from others on his machine, or new claims each by itself.
func deskTerms(random *rand.Rand) map[string]any {
	limits := []v1.Limit{{Namespace: "eda", Seats: 5}, {Namespace: v1.Each, Subject: "bob", Seats: 2}}
	return map[string]any{
		"limits":  limits[:oneOf(random, 1, 1, 2)],
		"countBy": oneOf(random, v1.CountByMachine, v1.CountByMachine, v1.CountByMachine, v1.CountByRequest),
	}
}

func tokenTerms(random *rand.Rand, mode v1.Mode) v1.SeatPoolSpec {
	starts := time.Now().Add(upTo(random, 2*time.Second))
	return v1.SeatPoolSpec{Seats: 40 + random.Int32N(40), Mode: mode, AddOns: []v1.AddOn{
		{Name: "trial", Seats: 4, Starts: v1.NewInstant(starts), Expires: v1.NewInstant(starts.Add(2 * time.Second))},
	}}
}

// patchSpec tries once. Under faults, an edit that is lost is as good as one that lands.
func (e *experiment) patchSpec(ctx context.Context, object client.Object, spec any) {
	patch, _ := json.Marshal(map[string]any{"spec": spec})
	_ = e.plane.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}

// create tries until the object exists.
func (e *experiment) create(ctx context.Context, object client.Object) error {
	return controlplane.WaitFor(ctx, func(ctx context.Context) error {
		return client.IgnoreAlreadyExists(e.plane.Client.Create(ctx, object))
	})
}

// remove tries until the object is gone.
func (e *experiment) remove(ctx context.Context, object client.Object) error {
	return controlplane.WaitFor(ctx, func(ctx context.Context) error {
		err := client.IgnoreNotFound(e.plane.Client.Delete(ctx, object))
		if err != nil {
			pause(ctx, time.Second) // Every client at once would slow a restart down.
		}
		return err
	})
}

// empty deletes every claim and pod, after which each pool must count all its seats free.
func (e *experiment) empty(ctx context.Context) (err error) {
	for _, namespace := range namespaces() {
		err = errors.Join(err,
			e.plane.Client.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(namespace)),
			e.plane.Client.DeleteAllOf(ctx, &v1.SeatClaim{}, client.InNamespace(namespace)))
	}
	return err
}
