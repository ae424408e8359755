package ledger_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"seatgate.dev/seatgate/internal/scheduler"
)

// do makes some changes, written as in a scenario, and lets the ledger settle.
func (w *world) do(lines ...string) {
	w.now = w.now.Add(time.Second)
	w.apply(lines)
	w.settle(false)
}

func TestADrainOnOnePoolDoesNotDelayAnotherThatSharesRequestsWithIt(t *testing.T) {
	w := newWorld(t)
	w.do("pool a {seats: 5000}", "pool b {seats: 100}")
	for i := range 1000 {
		w.setPod("cae", fmt.Sprint("a-", i), podSpec{Seats: map[string]int32{"a": 1}})
	}
	w.setPod("cae", "both", podSpec{Seats: map[string]int32{"a": 1, "b": 1}})
	w.setPod("cae", "impossible", podSpec{Seats: map[string]int32{"a": 1, "b": 1000}})
	w.setPod("cae", "only-b", podSpec{Seats: map[string]int32{"b": 1}})
	for range 2 {
		plan := w.ledger.Round()
		w.carryOut(&plan, false)
	}
	if scheduler.Gated(w.pods["cae/only-b"]) || !scheduler.Gated(w.pods["cae/both"]) {
		t.Error("after two rounds, the pod on b alone should run, and the one on both should still wait its turn on a")
	}
}

func TestADenialWaitsForARecountThatBeganAfterThePodAsked(t *testing.T) {
	w := newWorld(t)
	w.do("pool solver {seats: 1}", "claim cae/holder {pool: solver}", "pod cae/late {seats: {solver: 1}, fail: true, otherGate: true}")
	w.do("pool unrelated {seats: 1}") // A new pool brings on a recount.
	w.do()
	w.editPod("cae", "late", func(pod *corev1.Pod) { pod.Spec.SchedulingGates = pod.Spec.SchedulingGates[:1] })
	if plan := w.ledger.Round(); plan.Recount == nil || len(plan.Commits)+len(plan.Writes) > 0 {
		t.Errorf("want a recount and nothing else, got %+v", plan)
	}
}

func TestAdmissionRefusesNoPodForSeatsThatAShrinkIsAboutToFree(t *testing.T) {
	w, elsewhere := newWorld(t), newWorld(t)
	elsewhere.setPod("cae", "new", podSpec{Seats: map[string]int32{"solver": 1}, Fail: true})
	refusal := func() string {
		reason, _ := w.ledger.Refusal(scheduler.FromPod(elsewhere.pods["cae/new"]))
		return reason.Code
	}
	w.do("pool solver {seats: 4}", "claim cae/four {pool: solver, seats: 4}")
	before := refusal()
	w.change("claim cae/four {pool: solver, seats: 1}")
	if after := refusal(); before != "PoolExhausted" || after != "" {
		t.Errorf("the refusal is %q before the shrink and %q during it", before, after)
	}
}
