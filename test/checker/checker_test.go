package checker_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/checker"
)

// A pair is two histories that differ in one thing. The good one must pass, and the other must
// break the rule and no other.
type pair struct {
	name string
	rule checker.Rule
	spec v1.SeatPoolSpec
	play func(h *history, bad bool)
}

func check(t *testing.T, pairs []pair) {
	t.Helper()
	for _, p := range pairs {
		t.Run(p.name, func(t *testing.T) {
			for bad, want := range map[bool][]checker.Rule{false: nil, true: {p.rule}} {
				h := newHistory(p.spec)
				p.play(h, bad)
				if !slices.Equal(h.broken, want) {
					t.Errorf("with bad=%t the history broke %v, want %v", bad, h.broken, want)
				}
			}
		})
	}
}

func either[T any](bad bool, ifGood, ifBad T) T {
	if bad {
		return ifBad
	}
	return ifGood
}

func TestCapacity(t *testing.T) {
	two := v1.SeatPoolSpec{Seats: 2}
	check(t, []pair{
		{"claims and pods add up", checker.Oversold, two, func(h *history, bad bool) {
			h.run(1)
			h.grant("cae", "", either[int32](bad, 1, 2))
		}},
		{"a pod holds its seats until it ends", checker.Oversold, two, func(h *history, bad bool) {
			pod := h.run(2).DeepCopy()
			pod.DeletionTimestamp, pod.Status.Phase = &metav1.Time{}, either(bad, corev1.PodFailed, corev1.PodRunning)
			h.write(pod)
			h.grant("cae", "", 1)
		}},
		{"a shrink binds only the holds after it", checker.Oversold, two, func(h *history, bad bool) {
			claim := h.ask("cae", "", 2)
			h.resize(either[int32](bad, 2, 1))
			h.commit(claim)
			h.resize(1)
			h.publish(claim)
		}},
		{"a re-created pool keeps its holders", checker.Oversold, two, func(h *history, bad bool) {
			h.grant("cae", "", 1)
			h.delete(h.pools[solver])
			h.resize(2)
			h.grant("cae", "", either[int32](bad, 1, 2))
		}},
		{"an add-on ends", checker.Oversold, v1.SeatPoolSpec{AddOns: []v1.AddOn{{Seats: 1, Expires: after(time.Hour)}}}, func(h *history, bad bool) {
			h.now = h.now.Add(either(bad, time.Minute, time.Hour))
			h.grant("cae", "", 1)
		}},
		{"an add-on starts", checker.Oversold, v1.SeatPoolSpec{AddOns: []v1.AddOn{{Seats: 1, Starts: after(time.Hour)}}}, func(h *history, bad bool) {
			h.now = h.now.Add(either(bad, time.Hour, time.Minute))
			h.grant("cae", "", 1)
		}},
		{"only Observe lifts the counts", checker.Oversold, two, func(h *history, bad bool) {
			h.edit(func(pool *v1.SeatPool) { pool.Spec.Mode = either(bad, v1.ModeObserve, v1.ModeEnforce) })
			h.grant("cae", "", 3)
		}},
	})
}

func TestLimitsAndAllowances(t *testing.T) {
	limited := v1.SeatPoolSpec{Seats: 20, Limits: []v1.Limit{
		{Namespace: "*", Seats: 5}, {Namespace: "*", Subject: "alice", Seats: 1}, {Namespace: "cae", Subject: "*", Seats: 3},
	}}
	allowed := v1.SeatPoolSpec{Seats: 5, Allowances: []v1.Allowance{{Namespace: "cae", Seats: 1}, {Namespace: "cae", Subject: "alice", Seats: 2}}}
	check(t, []pair{
		{"a namespace's limit", checker.Oversold, limited, func(h *history, bad bool) {
			h.grant("cae", "bob", 3)
			h.grant(either(bad, "eda", "cae"), "", 3)
		}},
		{"the most exact subject limit", checker.Oversold, limited, func(h *history, bad bool) {
			h.grant(either(bad, "cae", "eda"), "alice", 3)
		}},
		{"no subject is one subject", checker.Oversold, limited, func(h *history, bad bool) {
			h.grant("cae", "", 2)
			h.grant("cae", either(bad, "bob", ""), 2)
		}},
		{"a namespace's allowance", checker.Oversold, allowed, func(h *history, bad bool) {
			h.grant(either(bad, "cae", "eda"), "", 3)
		}},
		{"a subject's allowance", checker.Oversold, allowed, func(h *history, bad bool) {
			h.grant("cae", either(bad, "alice", "bob"), 5)
		}},
	})
}

func TestReports(t *testing.T) {
	served := v1.SeatPoolSpec{Seats: 10, Server: &v1.LicenseServer{Headroom: 1, StaleAfter: "5m"}}
	check(t, []pair{
		{"headroom and outside use", checker.Oversold, served, func(h *history, bad bool) {
			h.report(10, 4)
			h.grant("cae", "", either[int32](bad, 5, 6))
		}},
		{"what the server issued", checker.Oversold, served, func(h *history, bad bool) {
			h.report(either[int32](bad, 10, 9), 0)
			h.grant("cae", "", 9)
		}},
		{"an older report counts only within the lag", checker.Oversold, served, func(h *history, bad bool) {
			h.report(10, 0)
			h.report(10, 9)
			h.lag = either(bad, 2*time.Second, time.Second)
			h.grant("cae", "", 1)
		}},
		{"a stale report", checker.Forbidden, served, func(h *history, bad bool) {
			h.report(10, 0)
			h.now = h.now.Add(either(bad, 4*time.Minute, 5*time.Minute))
			h.grant("cae", "", 1)
		}},
		{"a report from the future", checker.Forbidden, served, func(h *history, bad bool) {
			h.reportAt(h.now.Add(either(bad, 4*time.Minute, 6*time.Minute)), 10, 0)
			h.grant("cae", "", 1)
		}},
		{"a stale report stops only new seats", checker.Forbidden, served, func(h *history, bad bool) {
			h.report(10, 0)
			claim := h.grant("cae", "", 1)
			h.now = h.now.Add(time.Hour)
			if h.runOn(claim); bad {
				h.serve(h.scale(claim, 2))
			}
		}},
		{"a stale pool has nothing available", checker.Miscounted, served, func(h *history, bad bool) {
			h.edit(func(pool *v1.SeatPool) {
				pool.Status = v1.SeatPoolStatus{Capacity: 10, Available: either[int64](bad, 0, 9), Conditions: h.ready(false)}
			})
			h.note(h.checker.AtRest(h.now))
		}},
		{"a stale pool is not Ready", checker.Miscounted, served, func(h *history, bad bool) {
			h.edit(func(pool *v1.SeatPool) { pool.Status = v1.SeatPoolStatus{Capacity: 10, Conditions: h.ready(bad)} })
			h.note(h.checker.AtRest(h.now))
		}},
		{"no report", checker.Forbidden, served, func(h *history, bad bool) {
			if !bad {
				h.report(10, 0)
			}
			h.grant("cae", "", 1)
		}},
	})
}

func TestWhatMayBeGranted(t *testing.T) {
	two := v1.SeatPoolSpec{Seats: 2}
	selective := v1.SeatPoolSpec{Seats: 2, NamespaceSelector: &v1.NamespaceSelector{MatchLabels: map[string]v1.LabelValue{"licensed": "yes"}}}
	check(t, []pair{
		{"a pause binds only the holds after it", checker.Forbidden, two, func(h *history, bad bool) {
			claim := h.ask("cae", "", 1)
			h.edit(func(pool *v1.SeatPool) { pool.Spec.Mode = either(bad, v1.ModeEnforce, v1.ModePaused) })
			h.commit(claim)
			h.edit(func(pool *v1.SeatPool) { pool.Spec.Mode = v1.ModePaused })
			h.publish(claim)
		}},
		{"the namespace selector", checker.Forbidden, selective, func(h *history, bad bool) {
			h.write(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "cae", Labels: map[string]string{"licensed": "yes"}}})
			h.grant(either(bad, "cae", "eda"), "", 1)
		}},
		{"all pools or none", checker.Forbidden, two, func(h *history, bad bool) {
			h.addPool(tokens, two)
			claim := h.ask("cae", "", 1, withTokens(1))
			h.commit(claim)
			h.answer(claim, v1.PhaseGranted, asked(claim)[:either(bad, 2, 1)]...)
		}},
		{"a final phase is final", checker.Forbidden, two, func(h *history, bad bool) {
			claim := h.answer(h.ask("cae", "", 3, failFast), v1.PhaseDenied)
			h.answer(claim, either(bad, v1.PhaseDenied, v1.PhasePending))
		}},
		{"a hold is for one version", checker.Protocol, two, func(h *history, bad bool) {
			claim := h.ask("cae", "", 1)
			h.commit(claim)
			if bad {
				claim = h.scale(claim, 2)
			}
			h.publish(claim)
		}},
		{"a hold stays until that version is gone", checker.Protocol, two, func(h *history, bad bool) {
			claim := h.ask("cae", "", 1)
			h.commit(claim)
			if !bad {
				h.delete(claim)
			}
			h.edit(func(pool *v1.SeatPool) { pool.Status.Ledger.Holds = nil })
		}},
	})
}

func TestPodsOnClaims(t *testing.T) {
	shared := v1.SeatPoolSpec{Seats: 2, PodsPerSeat: 2}
	check(t, []pair{
		{"pods per seat", checker.TooManyPods, shared, func(h *history, bad bool) {
			claim := h.grant("cae", "", 1)
			for range either(bad, 2, 3) {
				h.runOn(claim)
			}
		}},
		{"a mark is what the claim held", checker.TooManyPods, shared, func(h *history, bad bool) {
			h.start(h.podOn(h.grant("cae", "", 1)), ofSolver(either[int32](bad, 1, 2)))
		}},
		{"a mark outlives its claim", checker.Oversold, shared, func(h *history, bad bool) {
			claim := h.grant("cae", "", 2)
			pod := h.runOn(claim)
			h.delete(claim)
			if !bad {
				h.delete(pod)
			}
			h.grant("eda", "", 1)
		}},
		{"a re-created claim pays once, unless for another subject", checker.Oversold, shared, func(h *history, bad bool) {
			claim := h.grant("cae", "", 2)
			h.runOn(claim)
			h.delete(claim)
			claim = &v1.SeatClaim{ObjectMeta: claim.ObjectMeta, Spec: claim.Spec}
			claim.Spec.Subject = either(bad, "", "bob")
			h.write(claim)
			h.commit(claim)
			h.publish(claim)
		}},
		{"a deleted claim takes a pod only within the lag", checker.TooManyPods, shared, func(h *history, bad bool) {
			claim := h.grant("cae", "", 2)
			h.delete(claim)
			h.lag = either(bad, 2*time.Second, 0)
			h.runOn(claim)
		}},
		{"such a pod may refill an overcommitted pool, but not seats given to another", checker.Oversold, shared, func(h *history, bad bool) {
			claim := h.grant("cae", "", 2)
			h.resize(1)
			h.delete(claim)
			if bad {
				h.grant("eda", "", 1)
			}
			h.lag = time.Minute
			h.runOn(claim)
		}},
		{"a pod is held only in the pools that it lists", checker.Protocol, shared, func(h *history, bad bool) {
			claim := h.grant("cae", "", 1)
			h.start(h.gatedPod(v1.ClaimLabel, claim.Name, listing(either(bad, asked(claim), nil))), ofSolver(1))
		}},
	})
}

func TestParts(t *testing.T) {
	two := v1.SeatPoolSpec{Seats: 2}
	// halved is a claim of 2 seats and 32 tokens that runs two pods, and has been shrunk to 1 and 16.
	halved := func(h *history) (*v1.SeatClaim, []*corev1.Pod) {
		h.addPool(tokens, v1.SeatPoolSpec{Seats: 32})
		claim := h.grant("cae", "", 2, withTokens(32))
		pods := []*corev1.Pod{h.runOn(claim), h.runOn(claim)}
		claim = h.editClaim(h.scale(claim, 1), withTokens(16))
		for _, pod := range pods {
			h.mark(pod, asked(claim)...)
		}
		return h.publish(claim), pods
	}
	check(t, []pair{
		{"a halved claim's tokens count until a pod ends", checker.Oversold, two, func(h *history, bad bool) {
			if _, pods := halved(h); !bad {
				h.delete(pods[0])
			}
			h.grant("eda", "", 16, onlyTokens)
		}},
		{"a new pod waits until the parts are within the ask", checker.TooManyPods, two, func(h *history, bad bool) {
			claim, pods := halved(h)
			for _, pod := range pods[:either(bad, 2, 1)] {
				h.delete(pod)
			}
			h.runOn(claim)
		}},
		{"a lowered mark does not raise the pod's part", checker.TooManyPods, two, func(h *history, bad bool) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: 32})
			claim := h.grant("cae", "", 2, withTokens(32))
			pod := h.runOn(claim)
			h.scale(claim, 1)
			h.mark(pod, ofSolver(1), ofTokens(either[int32](bad, 16, 32)))
		}},
		{"a mark is not lowered below the ask", checker.TooManyPods, v1.SeatPoolSpec{Seats: 3}, func(h *history, bad bool) {
			claim := h.grant("cae", "", 3)
			pod := h.runOn(claim)
			h.scale(claim, 2)
			h.mark(pod, ofSolver(either[int32](bad, 2, 1)))
		}},
		{"an edit of podsPerSeat binds only the holds after it", checker.Oversold, v1.SeatPoolSpec{Seats: 2, PodsPerSeat: 2}, func(h *history, bad bool) {
			claim := h.grant("cae", "", 1)
			h.runOn(claim)
			h.runOn(claim)
			rival := h.ask("eda", "", 1)
			h.edit(func(pool *v1.SeatPool) { pool.Spec.PodsPerSeat = either[int32](bad, 2, 1) })
			h.commit(rival)
			h.edit(func(pool *v1.SeatPool) { pool.Spec.PodsPerSeat = 1 })
			h.publish(rival)
		}},
	})
}

func TestGatesLiftedByHand(t *testing.T) {
	two := v1.SeatPoolSpec{Seats: 2}
	check(t, []pair{
		{"an administrator may exceed the pool", checker.Oversold, two, func(h *history, bad bool) {
			pod := h.gatedPod(v1.PoolLabelPrefix+solver, "3")
			h.hold(v1.KindPod, pod, []v1.PoolSeats{ofSolver(3)})
			if bad {
				h.mark(pod, ofSolver(3))
			} else {
				h.lift(pod, true)
			}
		}},
		{"the pod counts once the manager knows of it", checker.Oversold, two, func(h *history, bad bool) {
			claim := h.ask("cae", "", 1)
			h.lift(h.gatedPod(v1.PoolLabelPrefix+solver, "2"), true)
			h.lag = either(bad, time.Second, 0)
			h.serve(claim)
		}},
		{"a pod with no mark counts as all that its claim asks for", checker.Oversold, two, func(h *history, bad bool) {
			h.lift(h.podOn(h.ask("cae", "", either[int32](bad, 1, 2))), true)
			h.grant("eda", "", 1)
		}},
		{"it is marked with its share of a claim that waits", checker.Oversold, two, func(h *history, bad bool) {
			h.mark(h.lift(h.podOn(h.ask("cae", "", 3)), true), ofSolver(either[int32](bad, 1, 3)))
		}},
		{"it does not stay without a mark", checker.Miscounted, two, func(h *history, bad bool) {
			if pod := h.lift(h.podOn(h.grant("cae", "", 1)), true); !bad {
				h.mark(pod, ofSolver(1))
			}
			h.rest(1, 0)
		}},
	})
}

func TestEndings(t *testing.T) {
	recorded := func(claim *v1.SeatClaim) { claim.Status.Renewal = &v1.Renewal{ID: "first", SeenAt: after(0)} }
	two := v1.SeatPoolSpec{Seats: 2}
	check(t, []pair{
		{"a hold that comes to nothing is no cause to deny", checker.WronglyDenied, two, func(h *history, bad bool) {
			rival := h.ask("eda", "", 2, failFast)
			h.commit(rival)
			if !bad {
				rival = h.publish(rival)
			}
			claim := h.ask("cae", "", 1, failFast)
			h.delete(rival)
			h.answer(claim, v1.PhaseDenied)
		}},
		{"nor is a seat that was freed before the claim was made", checker.WronglyDenied, two, func(h *history, bad bool) {
			holder := h.grant("eda", "", 2)
			if h.lag = time.Minute; bad {
				h.delete(holder)
			}
			claim := h.ask("cae", "", 1, failFast)
			h.resize(2)
			h.answer(claim, v1.PhaseDenied)
		}},
		{"a claim that would wait is not denied", checker.WronglyDenied, two, func(h *history, bad bool) {
			h.answer(h.ask("cae", "", 3, either(bad, failFast, leased)), v1.PhaseDenied)
		}},
		{"a pod is failed only if it is short", checker.WronglyDenied, two, func(h *history, bad bool) {
			pod := h.gatedPod(v1.PoolLabelPrefix+"solver", either(bad, "3", "2")).DeepCopy()
			pod.Annotations = map[string]string{v1.WhenExhaustedAnnotation: string(v1.WhenExhaustedFail)}
			pod.Status.Phase = corev1.PodFailed
			h.write(pod)
		}},
		{"a lease runs its time", checker.SeatLost, two, func(h *history, bad bool) {
			claim := h.grant("cae", "", 1, leased)
			h.now = h.now.Add(either(bad, time.Minute, 30*time.Second))
			h.answer(claim, v1.PhaseExpired)
		}},
		{"a lease ends", checker.SeatLost, two, func(h *history, bad bool) {
			h.grant("cae", "", 1, leased)
			h.note(h.checker.Overdue(start, h.now.Add(either(bad, 20*time.Second, time.Minute))))
		}},
		{"a lease that goes unrenewed is recorded", checker.SeatLost, two, func(h *history, bad bool) {
			h.editClaim(h.grant("cae", "", 1, leased), either(bad, recorded, plain))
			h.note(h.checker.Overdue(start, h.now.Add(40*time.Second)))
		}},
		{"a restart does not begin a recorded lease again", checker.SeatLost, two, func(h *history, bad bool) {
			h.editClaim(h.grant("cae", "", 1, leased), either(bad, plain, recorded))
			h.note(h.checker.Overdue(h.now.Add(time.Hour), h.now.Add(time.Hour+time.Second)))
		}},
		{"a holder keeps what it asks for", checker.SeatLost, two, func(h *history, bad bool) {
			claim := h.scale(h.grant("cae", "", 2), either[int32](bad, 1, 2))
			h.answer(claim, v1.PhaseGranted, ofSolver(1))
		}},
	})
}

func TestAtRest(t *testing.T) {
	three := v1.SeatPoolSpec{Seats: 3}
	check(t, []pair{
		{"the counts are true", checker.Miscounted, three, func(h *history, bad bool) {
			h.grant("cae", "", 2)
			h.rest(either[int64](bad, 2, 3), 0)
		}},
		{"no hold is left", checker.SeatLost, three, func(h *history, bad bool) {
			claim := h.grant("cae", "", 2)
			h.rest(2, 0)
			if bad {
				h.commit(claim)
			}
			h.note(h.checker.AtRest(h.now))
		}},
		{"what fits is granted", checker.Stuck, three, func(h *history, bad bool) {
			h.grant("cae", "", 2)
			h.ask("cae", "", either[int32](bad, 2, 1))
			h.rest(2, 1)
		}},
		{"only a possible request holds others up", checker.Stuck, three, func(h *history, bad bool) {
			h.grant("cae", "", 2)
			h.ask("cae", "", either[int32](bad, 3, 4))
			h.ask("cae", "", 1)
			h.rest(2, 2)
		}},
		{"Backfill holds nobody up", checker.Stuck, three, func(h *history, bad bool) {
			h.edit(func(pool *v1.SeatPool) { pool.Spec.Queueing = either(bad, v1.QueueingOrdered, v1.QueueingBackfill) })
			h.grant("cae", "", 2)
			h.ask("cae", "", 3)
			h.ask("cae", "", 1)
			h.rest(2, 2)
		}},
		{"a Fail claim does not wait", checker.Stuck, three, func(h *history, bad bool) {
			h.ask("cae", "", 4, either(bad, leased, failFast))
			h.rest(0, either[int64](bad, 1, 0))
		}},
		{"a claim with room runs its pod", checker.Stuck, three, func(h *history, bad bool) {
			claim := h.grant("cae", "", either[int32](bad, 1, 2))
			h.runOn(claim)
			h.gatedPod(v1.ClaimLabel, claim.Name)
			h.rest(int64(claim.Spec.Seats), 0)
		}},
		{"a shrink is carried out", checker.SeatLost, three, func(h *history, bad bool) {
			if claim := h.scale(h.grant("cae", "", 2), 1); !bad {
				h.publish(claim)
			}
			h.rest(either[int64](bad, 1, 2), 0)
		}},
		{"and lowers the marks", checker.SeatLost, three, func(h *history, bad bool) {
			claim := h.grant("cae", "", 2)
			pod := h.runOn(claim)
			if h.publish(h.scale(claim, 1)); !bad {
				h.mark(pod, ofSolver(1))
			}
			h.rest(either[int64](bad, 1, 2), 0)
		}},
	})
}
