package checker_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/checker"
)

func TestOrder(t *testing.T) {
	one := v1.SeatPoolSpec{Seats: 1}
	check(t, []pair{
		{"the older request is first", checker.OutOfOrder, one, func(h *history, bad bool) {
			older, newer := h.ask("eda", "", 1), h.ask("cae", "", 1)
			h.serve(either(bad, older, newer))
		}},
		{"priority is before age", checker.OutOfOrder, one, func(h *history, bad bool) {
			h.addClass("urgent", 100, false)
			older, urgent := h.ask("eda", "", 1), h.ask("cae", "", 1, ofClass("urgent"))
			h.serve(either(bad, urgent, older))
		}},
		{"a claim has the lowest default priority", checker.OutOfOrder, one, func(h *history, bad bool) {
			h.addClass("usual", 50, false)
			h.addClass("default", 200, true)
			h.addClass("other-default", either[int32](bad, 100, 10), true)
			h.ask("eda", "", 1, ofClass("usual"))
			h.grant("cae", "", 1)
		}},
		{"so has one that names a system class", checker.OutOfOrder, one, func(h *history, bad bool) {
			class := either(bad, "critical", "system-cluster-critical")
			h.addClass(class, 2_000_000_000, false)
			h.ask("eda", "", 1)
			h.grant("cae", "", 1, ofClass(class))
		}},
		{"names are in natural order", checker.OutOfOrder, one, func(h *history, bad bool) {
			tenth, ninth := h.ask("cae", "", 1, named("run-10")), h.ask("eda", "", 1, named("run-9"))
			h.serve(either(bad, ninth, tenth))
		}},
		{"a claim is before a pod", checker.OutOfOrder, one, func(h *history, bad bool) {
			claim := h.ask("cae", "", 1, named("run"))
			pod := h.gatedPod(v1.PoolLabelPrefix+solver, "1", func(pod *corev1.Pod) { pod.Name, pod.CreationTimestamp = claim.Name, claim.CreationTimestamp })
			if bad {
				h.start(pod, ofSolver(1))
			} else {
				h.serve(claim)
			}
		}},
	})
}

func TestDoubtAboutOrder(t *testing.T) {
	one := v1.SeatPoolSpec{Seats: 1}
	check(t, []pair{
		{"an earlier request may be unknown within the lag", checker.OutOfOrder, one, func(h *history, bad bool) {
			h.ask("eda", "", 1)
			h.lag = either(bad, 2*time.Second, time.Second)
			h.grant("cae", "", 1)
		}},
		{"but not if it is of the same kind and asks for the same", checker.OutOfOrder, one, func(h *history, bad bool) {
			h.lag = time.Hour
			h.ask(either(bad, "eda", "cae"), "", 1)
			h.grant("cae", "", 1)
		}},
		{"one whose grant came to nothing may be passed", checker.OutOfOrder, one, func(h *history, bad bool) {
			refused := h.ask("cae", "", 1)
			if !bad {
				h.commit(refused)
			}
			h.editClaim(refused, func(claim *v1.SeatClaim) { claim.Status.Nonce = "cancelled" })
			h.grant("cae", "", 1)
		}},
		{"so may one that names a slow pool", checker.OutOfOrder, one, func(h *history, bad bool) {
			h.addPool(tokens, one)
			h.ask("eda", "", 1, withTokens(1))
			h.slow = either(bad, []string{tokens}, nil)
			h.grant("cae", "", 1)
		}},
		{"a held pod gives its re-created claim no credit", checker.OutOfOrder, one, func(h *history, bad bool) {
			claim := h.grant("cae", "", 1)
			pod := h.podOn(claim)
			if h.hold(v1.KindPod, pod, asked(claim)); !bad {
				h.mark(pod, ofSolver(1))
			}
			h.delete(claim)
			h.ask("eda", "", 1)
			h.commit(h.ask("cae", "", 1, func(again *v1.SeatClaim) { again.Name = claim.Name }))
		}},
		{"a hold is judged only where it is first stored", checker.OutOfOrder, one, func(h *history, bad bool) {
			h.addPool(tokens, one)
			h.addClass("urgent", 100, false)
			claim := h.ask("cae", "", 1, withTokens(1))
			if !bad {
				h.hold(v1.KindClaim, claim, asked(claim)[:1])
			}
			h.ask("eda", "", 1, onlyTokens, ofClass("urgent"))
			h.serve(claim)
		}},
	})
}

// A keeping is two histories. In one a request keeps the seats that a later one asks for, and in the
// other it does not. Each is checked at a grant of the later one, and at rest without that grant.
type keeping struct {
	name string
	spec v1.SeatPoolSpec
	// play returns the later request, and the counts for history.rest.
	play func(h *history, kept bool) (*v1.SeatClaim, []int64)
}

func checkKeeping(t *testing.T, cases []keeping) {
	t.Helper()
	for _, k := range cases {
		check(t, []pair{
			{k.name + ", at a grant", checker.OutOfOrder, k.spec, func(h *history, bad bool) {
				later, _ := k.play(h, bad)
				h.serve(later)
			}},
			{k.name + ", at rest", checker.Stuck, k.spec, func(h *history, bad bool) {
				_, counts := k.play(h, !bad)
				h.rest(counts...)
			}},
		})
	}
}

func TestWhatIsKept(t *testing.T) {
	three := v1.SeatPoolSpec{Seats: 3}
	limited := v1.SeatPoolSpec{Seats: 9, Limits: []v1.Limit{{Namespace: "*", Seats: 4}, {Namespace: "*", Subject: "*", Seats: 3}}}
	allowed := v1.SeatPoolSpec{Seats: 6, Allowances: []v1.Allowance{{Namespace: "cae", Seats: 2}, {Namespace: "cae", Subject: "alice", Seats: 1}}}
	checkKeeping(t, []keeping{
		{"the shared seats, unless the pool is Backfill", three, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.edit(func(pool *v1.SeatPool) { pool.Spec.Queueing = either(kept, v1.QueueingBackfill, v1.QueueingOrdered) })
			h.grant("cae", "", 2)
			h.ask("cae", "", 3)
			return h.ask("eda", "", 1), []int64{2, 2}
		}},
		{"seats for a claim that grows", three, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.grant("eda", "", 1)
			h.scale(h.grant("cae", "", 1), either[int32](kept, 4, 3))
			return h.ask("eda", "", 1), []int64{2, 2}
		}},
		{"its own allowance and no other", allowed, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.grant("eda", "", 3)
			h.ask("cae", "bob", 3)
			return h.ask("cae", either(kept, "alice", "bob"), 1), []int64{3, 2}
		}},
		{"the room under its subject's limit", limited, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.grant("cae", "bob", 2)
			h.ask("cae", "bob", 2)
			return h.ask("cae", either(kept, "alice", "bob"), 1), []int64{2, 2}
		}},
		{"the room under its namespace's limit", limited, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.grant("cae", "alice", 3)
			h.ask("cae", "bob", 2)
			return h.ask(either(kept, "eda", "cae"), "", 1), []int64{3, 2}
		}},
		{"seats in a smaller pool, and none in a larger", three, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: either[int32](kept, 4, 2)})
			h.grant("cae", "", 3)
			h.ask("cae", "", 1, withTokens(2))
			return h.ask("eda", "", 1, onlyTokens), []int64{3, 1, 0, 2}
		}},
		{"no more than it needs of the smaller pool", three, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: 2})
			h.grant("cae", "", 3)
			h.ask("cae", "", 1, withTokens(1))
			return h.ask("eda", "", either[int32](kept, 1, 2), onlyTokens), []int64{3, 1, 0, 2}
		}},
		{"nothing if it is not next", three, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: 2})
			h.grant("cae", "", 3)
			h.ask("cae", "", either[int32](kept, 1, 4))
			h.ask("cae", "", 1, withTokens(2))
			return h.ask("eda", "", 1, onlyTokens), []int64{3, 2, 0, 2}
		}},
		{"nothing if it is short in a Backfill pool too", three, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: 4, Queueing: v1.QueueingBackfill})
			h.grant("cae", "", 2, withTokens(2))
			h.ask("cae", "", 3, withTokens(either[int32](kept, 3, 2)))
			return h.ask("eda", "", 1), []int64{2, 2, 2, 1}
		}},
		{"nothing if one of its pools is paused", three, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: 4, Mode: either(kept, v1.ModePaused, v1.ModeEnforce)})
			h.grant("cae", "", 2)
			h.ask("cae", "", 3, withTokens(1))
			return h.ask("eda", "", 1), []int64{2, 2, 0, 1}
		}},
	})
}

func TestStandingHolders(t *testing.T) {
	// behind is a history in which a holder of 6 seats out of 10 is followed by requests for 6 and for 1.
	behind := func(name string, hold func(h *history, standing bool)) keeping {
		return keeping{name, v1.SeatPoolSpec{Seats: 10}, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			hold(h, !kept)
			h.ask("cae", "", 6)
			return h.ask("eda", "", 1), []int64{6, 2}
		}}
	}
	checkKeeping(t, []keeping{
		behind("a Deployment's pod", func(h *history, standing bool) { h.run(6, either(standing, ofJob, ofDeployment)) }),
		behind("until it terminates", func(h *history, standing bool) {
			pod := h.run(6, ofDeployment).DeepCopy()
			pod.DeletionTimestamp = either(standing, &metav1.Time{}, nil)
			h.write(pod)
		}),
		behind("a claim that runs one and has no lease", func(h *history, standing bool) {
			h.runOn(h.grant("cae", "", 6, either(standing, leased, plain)), ofDeployment)
		}),
		behind("such a pod whose claim is gone", func(h *history, standing bool) {
			claim := h.grant("cae", "", 6)
			h.runOn(claim, either(standing, ofJob, ofDeployment))
			h.delete(claim)
		}),
		behind("a claim that is over a day old", func(h *history, standing bool) {
			h.grant("cae", "", 6)
			h.now = h.now.Add(either(standing, 23*time.Hour, 25*time.Hour))
		}),
	})
	checkKeeping(t, []keeping{{"a claim that waits to grow", v1.SeatPoolSpec{Seats: 10}, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
		h.scale(h.grant("cae", "", 6), either[int32](kept, 11, 6))
		h.ask("cae", "", 6)
		return h.ask("eda", "", 1), []int64{6, either[int64](kept, 3, 2)}
	}}})
}

func TestStarvation(t *testing.T) {
	// overtake replaces a holder with a later one, which the check of order is made to excuse.
	overtake := func(h *history, holder *v1.SeatClaim) {
		h.note(h.checker.Starving(h.now))
		h.delete(holder)
		h.lag = time.Hour
		h.grant("eda", "", 1)
		h.note(h.checker.Starving(h.now))
	}
	two := v1.SeatPoolSpec{Seats: 2}
	check(t, []pair{
		{"a request outlives all that it waited for", checker.Starved, two, func(h *history, bad bool) {
			holders := []*v1.SeatClaim{h.grant("eda", "", 1), h.grant("eda", "", 1)}
			h.ask("cae", "", 2)
			for _, holder := range holders[:either(bad, 1, 2)] {
				overtake(h, holder)
			}
		}},
		{"Backfill promises nothing", checker.Starved, two, func(h *history, bad bool) {
			h.edit(func(pool *v1.SeatPool) { pool.Spec.Queueing = either(bad, v1.QueueingBackfill, v1.QueueingOrdered) })
			holder := h.grant("eda", "", 1)
			h.ask("cae", "", 2)
			overtake(h, holder)
		}},
		{"nor is a request promised what standing holders have", checker.Starved, v1.SeatPoolSpec{Seats: 3}, func(h *history, bad bool) {
			h.run(1, ofDeployment)
			holder := h.grant("eda", "", 1)
			h.ask("cae", "", either[int32](bad, 3, 2))
			overtake(h, holder)
		}},
	})
}
