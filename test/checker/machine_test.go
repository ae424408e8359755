package checker_test

import (
	"testing"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/checker"
)

func onMachine(name string) func(*v1.SeatClaim) {
	return func(claim *v1.SeatClaim) { claim.Spec.Machine, claim.Spec.LeaseDuration = name, "1h" }
}

// serveOn grants a claim, with its solver seats counted on a machine.
func (h *history) serveOn(machine string, claim *v1.SeatClaim) *v1.SeatClaim {
	given := grants(asked(claim))
	given[0].Machine = machine
	h.holdGrants(v1.KindClaim, claim, given)
	return h.editClaim(claim, func(claim *v1.SeatClaim) { claim.Status = v1.SeatClaimStatus{Phase: v1.PhaseGranted, Granted: given} })
}

func (h *history) grantOn(machine, subject string, seats int32, options ...func(*v1.SeatClaim)) *v1.SeatClaim {
	return h.serveOn(machine, h.ask("cae", subject, seats, append(options, onMachine(machine))...))
}

func byMachine(seats int32) v1.SeatPoolSpec {
	return v1.SeatPoolSpec{Seats: seats, CountBy: v1.CountByMachine}
}

func TestWhatAMachineUses(t *testing.T) {
	apart := func(name string, rule func(*v1.SeatPool)) pair {
		return pair{name, checker.Miscounted, byMachine(9), func(h *history, bad bool) {
			h.grantOn("desk", "alice", 1)
			h.grantOn("desk", "bob", 1)
			h.grantOn("desk", "", 1)
			h.edit(rule)
			h.rest(either[int64](bad, 2, 1), 0)
		}}
	}
	check(t, []pair{
		{"another machine takes other seats", checker.Oversold, byMachine(1), func(h *history, bad bool) {
			h.grantOn("desk", "alice", 1)
			h.grantOn(either(bad, "desk", "laptop"), "bob", 1)
		}},
		{"it uses the most, not the sum", checker.Miscounted, byMachine(5), func(h *history, bad bool) {
			h.grantOn("desk", "", 2)
			h.grantOn("desk", "", 3)
			h.rest(either[int64](bad, 3, 5), 0)
		}},
		{"a claim takes seats of its own in another pool", checker.Oversold, byMachine(1), func(h *history, bad bool) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: either[int32](bad, 2, 1)})
			h.grantOn("desk", "", 1, withTokens(1))
			h.grantOn("desk", "", 1, withTokens(1))
		}},
		{"an edit of either spec moves no seat", checker.Miscounted, byMachine(2), func(h *history, bad bool) {
			h.grantOn("desk", "", 1)
			h.editClaim(h.grantOn("desk", "", 1), onMachine("laptop"))
			h.edit(func(pool *v1.SeatPool) { pool.Spec.CountBy = v1.CountByRequest })
			h.rest(either[int64](bad, 1, 2), 0)
		}},
		apart("a subject with an allowance is counted apart", func(pool *v1.SeatPool) {
			pool.Spec.Allowances = []v1.Allowance{{Namespace: "cae", Subject: "alice", Seats: 1}}
		}),
		apart("so is one under a limit", func(pool *v1.SeatPool) { pool.Spec.Limits = []v1.Limit{{Namespace: "*", Subject: "bob", Seats: 1}} }),
		{"such a rule binds only the holds after it", checker.Oversold, byMachine(1), func(h *history, bad bool) {
			limit := func(pool *v1.SeatPool) { pool.Spec.Limits = []v1.Limit{{Namespace: "*", Subject: "*", Seats: 1}} }
			h.grantOn("desk", "alice", 1)
			if bad {
				h.edit(limit)
			}
			claim, given := h.ask("cae", "bob", 1, onMachine("desk")), []v1.Grant{{Pool: solver, Seats: 1, Machine: "desk"}}
			h.holdGrants(v1.KindClaim, claim, given)
			h.edit(limit)
			h.editClaim(claim, func(claim *v1.SeatClaim) { claim.Status.Granted = given })
		}},
	})
}

func TestWhereAClaimIsCounted(t *testing.T) {
	check(t, []pair{
		{"on its machine, in lower case", checker.Forbidden, byMachine(1), func(h *history, bad bool) {
			h.serveOn(either(bad, "desk", "Desk"), h.ask("cae", "", 1, onMachine("Desk")))
		}},
		{"only if the pool counts by machine", checker.Forbidden, v1.SeatPoolSpec{Seats: 1}, func(h *history, bad bool) {
			h.serveOn(either(bad, "", "desk"), h.ask("cae", "", 1, onMachine("desk")))
		}},
		{"only if it has a lease", checker.Forbidden, byMachine(1), func(h *history, bad bool) {
			h.serveOn(either(bad, "", "desk"), h.ask("cae", "", 1, func(claim *v1.SeatClaim) { claim.Spec.Machine = "desk" }))
		}},
		{"it grows where it was first counted", checker.Forbidden, byMachine(2), func(h *history, bad bool) {
			claim := h.editClaim(h.grantOn("desk", "", 1), onMachine("laptop"))
			h.serveOn(either(bad, "desk", "laptop"), h.scale(claim, 2))
		}},
		{"no pod starts on a machine's seats", checker.TooManyPods, byMachine(2), func(h *history, bad bool) {
			h.runOn(h.grantOn(either(bad, "", "desk"), "", 1))
		}},
		{"so such a pod waits", checker.Stuck, byMachine(1), func(h *history, bad bool) {
			h.podOn(h.grantOn(either(bad, "desk", ""), "", 1))
			h.rest(1, 0)
		}},
	})
}

func TestMachinesInTheQueue(t *testing.T) {
	check(t, []pair{
		{"a claim needs only what its machine lacks", checker.Stuck, byMachine(3), func(h *history, bad bool) {
			h.grantOn("desk", "", 2)
			h.ask("cae", "", 3, onMachine(either(bad, "laptop", "desk")))
			h.rest(2, 1)
		}},
		{"and queues for that", checker.OutOfOrder, byMachine(3), func(h *history, bad bool) {
			h.grantOn("desk", "", 2)
			h.ask("eda", "", 2)
			h.grantOn("desk", "", either[int32](bad, 2, 3))
		}},
		{"one that can join is not denied", checker.WronglyDenied, byMachine(1), func(h *history, bad bool) {
			h.grantOn("desk", "", 1)
			h.answer(h.ask("cae", "", 1, failFast, onMachine(either(bad, "laptop", "desk"))), v1.PhaseDenied)
		}},
		{"a hold gives its machine no credit", checker.OutOfOrder, byMachine(3), func(h *history, bad bool) {
			h.holdGrants(v1.KindClaim, h.ask("cae", "", 1, onMachine("desk")), []v1.Grant{{Pool: solver, Seats: 1, Machine: "desk"}})
			h.grantOn("desk", "", either[int32](bad, 2, 3))
		}},
	})
	checkKeeping(t, []keeping{{"a machine is standing while one of its claims waits to grow", byMachine(10), func(h *history, kept bool) (*v1.SeatClaim, []int64) {
		h.grantOn("desk", "", 6)
		h.scale(h.grantOn("desk", "", 1), either[int32](kept, 11, 1))
		h.ask("cae", "", 6)
		return h.ask("eda", "", 1), []int64{6, either[int64](kept, 3, 2)}
	}}})
}
