package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// A user asks for seats, uses them and gives them back, over and over. When the load ends it leaves
// what it has, so that the store comes to rest with holders and waiters in it.
type user struct {
	*experiment
	id, serial int
	random     *rand.Rand
}

func (u *user) work(ctx context.Context) {
	for ctx.Err() == nil {
		switch dice := u.random.IntN(100); {
		case dice < 48:
			u.hold(ctx, u.claim(), nil)
		case dice < 58:
			u.hold(ctx, u.claimOnMachine(), nil)
		case dice < 63:
			u.failFast(ctx)
		case dice < 77:
			u.runPod(ctx)
		case dice < 82:
			u.runGroup(ctx)
		case dice < 90:
			u.resize(ctx)
		case dice < 96:
			u.runPodsOnClaim(ctx)
		default:
			u.lease(ctx)
		}
	}
}

// hold makes a request, and once it is granted does something with it. Then it deletes it.
func (u *user) hold(ctx context.Context, request client.Object, meanwhile func()) {
	if u.await(ctx, request, answered, func() error { return u.plane.Client.Create(ctx, request) }) && meanwhile != nil {
		meanwhile()
	}
	pause(ctx, upTo(u.random, 50*time.Millisecond))
	_ = u.remove(ctx, request) // It gives up only when the load ends.
}

// await makes a write and waits for the request to reach a state. It reports whether it did.
func (u *user) await(ctx context.Context, request client.Object, reached func(client.Object) bool, write func() error) bool {
	patience, done := context.WithTimeout(ctx, 8*time.Second)
	defer done()
	defer u.history.watch(request.GetName(), func(now client.Object) {
		if reached(now) {
			done()
		}
	})()
	if write() != nil {
		pause(ctx, time.Second)
		return false
	}
	<-patience.Done()
	return errors.Is(patience.Err(), context.Canceled) && ctx.Err() == nil
}

func answered(request client.Object) bool {
	if pod, ok := request.(*corev1.Pod); ok {
		return len(pod.Spec.SchedulingGates) == 0 || pod.Status.Phase == corev1.PodFailed
	}
	claim, ok := request.(*v1.SeatClaim)
	return ok && (claim.Status.Seats == claim.Spec.Seats || claim.Status.Phase.Final())
}

func expired(request client.Object) bool {
	claim, ok := request.(*v1.SeatClaim)
	return ok && claim.Status.Phase == v1.PhaseExpired
}

func (u *user) name() string {
	u.serial++
	return fmt.Sprintf("u%d-%d", u.id, u.serial)
}

// claim returns a new claim that can be granted, sooner or later.
func (u *user) claim() *v1.SeatClaim {
	claim := &v1.SeatClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: oneOf(u.random, namespaces()...), Name: u.name()},
		Spec: v1.SeatClaimSpec{
			Pool:              oneOf(u.random, solver, solver, tokens, served),
			Seats:             oneOf[int32](u.random, 1, 1, 1, 2),
			Subject:           oneOf(u.random, "", "alice", "bob"),
			PriorityClassName: oneOf(u.random, "", "", "", urgent),
		},
	}
	if claim.Spec.Pool == served && claim.Namespace == "interns" {
		claim.Spec.WhenExhausted = v1.WhenExhaustedFail // It never can.
	}
	if u.random.IntN(4) == 0 {
		claim.Spec.With = []v1.PoolSeats{{Pool: tokens, Seats: 3}}
		if claim.Spec.Pool == tokens {
			claim.Spec.With[0] = v1.PoolSeats{Pool: solver, Seats: 1}
		}
	}
	return claim
}

func (u *user) failFast(ctx context.Context) {
	claim := u.claim()
	claim.Spec.WhenExhausted = v1.WhenExhaustedFail
	if u.random.IntN(3) > 0 {
		claim.Spec.Pool, claim.Spec.With = roomy, nil
	}
	u.hold(ctx, claim, nil)
}

// claimOnMachine returns a claim on one of a few machines, which all users have in common.
func (u *user) claimOnMachine() *v1.SeatClaim {
	claim := u.claim()
	claim.Namespace, claim.Spec.Pool = oneOf(u.random, "cae", "eda"), desks
	claim.Spec.Machine, claim.Spec.LeaseDuration = oneOf(u.random, "desk", "Desk", "laptop"), "1h"
	return claim
}

// pod returns a new pod with seats of its own. One in three has alternatives.
func (u *user) pod() *corev1.Pod {
	like := u.claim()
	pod := controlplane.NewPod(like.Namespace, like.Name, map[string]string{})
	pod.Spec.PriorityClassName = like.Spec.PriorityClassName
	pod.Annotations = map[string]string{v1.SubjectAnnotation: like.Spec.Subject}
	if like.Spec.WhenExhausted != "" {
		pod.Annotations[v1.WhenExhaustedAnnotation] = string(like.Spec.WhenExhausted)
	}
	for _, need := range append(like.Spec.With, v1.PoolSeats{Pool: like.Spec.Pool, Seats: like.Spec.Seats}) {
		pod.Labels[v1.PoolLabelPrefix+need.Pool] = strconv.Itoa(int(need.Seats))
	}
	if u.random.IntN(3) == 0 { // No labels ask for these counts, so no choice repeats.
		pod.Annotations[v1.OrAnnotation] = oneOf(u.random, "tokens=4", "served=3; tokens=4,solver=1", "solver=3; roomy=1")
	}
	return pod
}

// runGroup makes two pods of a group at once, and a third when those run. The first ends before the others.
func (u *user) runGroup(ctx context.Context) {
	template := u.pod()
	template.Labels["run"], template.Annotations[v1.GroupByAnnotation] = template.Name, "run"
	first, second, third := template.DeepCopy(), template.DeepCopy(), template.DeepCopy()
	second.Name, third.Name = u.name(), u.name()
	_ = u.plane.Client.Create(ctx, first)
	u.hold(ctx, second, func() {
		u.await(ctx, third, answered, func() error { return errors.Join(u.plane.Client.Create(ctx, third), u.remove(ctx, first)) })
	})
	_ = errors.Join(u.remove(ctx, first), u.remove(ctx, third))
}

func (u *user) runPod(ctx context.Context) {
	pod := u.pod()
	u.hold(ctx, pod, func() {
		if u.random.IntN(4) == 0 {
			_ = u.plane.Client.Status().Patch(ctx, pod, mergePatch(`{"status":{"phase":"Succeeded"}}`))
		}
	})
}

func (u *user) resize(ctx context.Context) {
	claim := u.claim()
	claim.Spec.Pool, claim.Spec.With = tokens, nil
	u.hold(ctx, claim, func() {
		for _, seats := range []int{3, 1} {
			u.await(ctx, claim, answered, func() error { return u.scale(ctx, claim, seats) })
		}
	})
}

func (u *user) scale(ctx context.Context, claim *v1.SeatClaim, seats int) error {
	return u.plane.Client.Patch(ctx, claim, mergePatch(`{"spec":{"seats":%d}}`, seats))
}

// runPodsOnClaim offers a claim more pods than it may run, and shrinks it or deletes it under them.
func (u *user) runPodsOnClaim(ctx context.Context) {
	claim := u.claim()
	claim.Spec.Pool, claim.Spec.Seats, claim.Spec.With = oneOf(u.random, solver, tokens), 2, nil
	var pods []*corev1.Pod
	u.hold(ctx, claim, func() {
		for i := range 3 {
			pod := controlplane.NewPod(claim.Namespace, u.name(), map[string]string{v1.ClaimLabel: claim.Name})
			pods = append(pods, pod)
			if create := func() error { return u.plane.Client.Create(ctx, pod) }; i < 2 {
				u.await(ctx, pod, answered, create)
			} else if create() == nil {
				_ = u.scale(ctx, claim, 1)
			}
		}
	})
	for _, pod := range pods {
		_ = u.remove(ctx, pod)
	}
}

// lease renews a claim at once, to race its publish. Now and then it leaves the claim to expire.
func (u *user) lease(ctx context.Context) {
	claim := u.claim()
	claim.Spec.LeaseDuration = "5s"
	renew := func() error {
		return u.plane.Client.Patch(ctx, claim, mergePatch(`{"metadata":{"annotations":{%q:%q}}}`, v1.RenewedAtAnnotation, u.name()))
	}
	u.await(ctx, claim, answered, func() error { return errors.Join(u.plane.Client.Create(ctx, claim), renew()) })
	if u.random.IntN(8) == 0 {
		u.await(ctx, claim, expired, renew)
	}
	_ = u.remove(ctx, claim)
}

func mergePatch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}
