package ledger_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
	"seatgate.dev/seatgate/internal/scheduler"
)

// do makes some changes, written as in a scenario, and lets the ledger settle.
func (w *world) do(lines ...string) {
	w.now = w.now.Add(time.Second)
	w.apply(lines)
	w.settle(false)
}

// duringACommit makes some changes while the commit that a first change brings on is in flight.
func (w *world) duringACommit(first string, lines ...string) {
	w.apply([]string{first})
	slow := w.ledger.Round()
	w.apply(lines)
	next := w.ledger.Round()
	w.carryOut(&slow, false)
	w.carryOut(&next, false)
	w.do()
}

func TestARequestUnderALimitKeepsSeatsWhileAnEarlierOneIsPostponed(t *testing.T) {
	w := newWorld(t)
	w.do(`pool a {seats: 10, limits: [{namespace: "*", subject: "*", seats: 8}]}`,
		"pool b {seats: 100}", "pool c {seats: 100}", "pod cae/holder {seats: {a: 4}, subject: h}")
	w.duringACommit("pod cae/busy {seats: {a: 1}, subject: h}",
		"pod cae/job-1 {seats: {a: 1}, subject: x}",
		"pod cae/job-2 {seats: {a: 8, b: 1}, subject: y}",
		"pod cae/job-3 {seats: {a: 3, c: 1}, subject: z}")
	if scheduler.Gated(w.pods["cae/job-1"]) || !scheduler.Gated(w.pods["cae/job-3"]) {
		t.Errorf("job-1 should run, and job-2 keep the rest from job-3:\n%s", w.describe())
	}
}

func TestAWaitlistedRequestKeepsItsPlaceInAPostponedLane(t *testing.T) {
	w := newWorld(t)
	w.do("pool a {seats: 5}", "pool b {seats: 100}", "pod cae/old {seats: {a: 4}, deployment: true}")
	w.do("pod cae/job-1 {seats: {a: 2}, subject: x}", "pod cae/job-2 {seats: {a: 2}, subject: y}", "pod cae/job-3 {seats: {a: 2, b: 1}}")
	w.duringACommit("pod cae/busy {seats: {a: 1}}", "delete pod cae/old")
	if scheduler.Gated(w.pods["cae/job-2"]) {
		t.Errorf("job-3 passed job-2:\n%s", w.describe())
	}
}

func TestARequestKeepsItsPlaceWhileAHoldThatDoesNotFitIsCancelled(t *testing.T) {
	w := newWorld(t)
	w.do("pool a {seats: 3}", "pool b {seats: 3}", "pod cae/holder {seats: {b: 1}}")
	w.do("pod cae/job-1 {seats: {a: 1, b: 3}}", "pod cae/job-2 {seats: {b: 1}}")
	// Another manager has seen the holder end, and has got as far as pool a.
	first := w.ledger.Request(v1.RequestRef{Kind: v1.KindPod, Namespace: "cae", Name: "job-1"})
	w.editPool("a", func(pool *v1.SeatPool) {
		seats := []v1.Grant{{Pool: "a", Seats: 1}, {Pool: "b", Seats: 3}}
		pool.Status.Ledger.Holds = []v1.Hold{{RequestRef: first.RequestRef, UID: first.UID, ResourceVersion: first.Version, Seats: seats}}
	})
	w.ledger.Round() // It sends the cancel, which has no answer yet.
	for _, commit := range w.ledger.Round().Commits {
		if holds := commit.Status.Ledger.Holds; commit.Pool.Name == "b" && len(holds) > 0 {
			t.Errorf("%v passed job-1", holds)
		}
	}
}

func TestEachLoweringOfAMarkFollowsAFreshCommit(t *testing.T) {
	w := newWorld(t)
	w.do("pool a {seats: 9, podsPerSeat: 2}", "claim cae/c {pool: a, seats: 1}")
	w.do("pod cae/first {claim: c}", "ungate cae/first")
	w.do()
	// Another manager has grown the claim to 4 and started this pod. Only the pod watch shows it.
	w.setPod("cae", "second", podSpec{Claim: "c"})
	w.editPod("cae", "second", func(pod *corev1.Pod) {
		pod.Spec.SchedulingGates, pod.Annotations[v1.GrantAnnotation] = nil, `{"seats":[{"pool":"a","seats":4}]}`
	})
	if plan := w.ledger.Round(); len(plan.Commits) != 1 || len(plan.Writes) > 0 {
		t.Errorf("want a commit and nothing else, got %+v", plan)
	}
}

func TestAnAdmissionOnAKeptAllowanceDoesNotMakeAPoolExhausted(t *testing.T) {
	w := newWorld(t)
	w.do("pool a {seats: 5, allowances: [{namespace: cae, seats: 1}]}", "pool b {seats: 9}", "pod x/holder {seats: {b: 9}}")
	w.apply([]string{"pod cae/job-1 {seats: {a: 1, b: 1}}", "pod cae/job-2 {seats: {a: 3}}"})
	if commit := w.ledger.Round().Commits[0]; commit.Pool.Name != "a" || !meta.IsStatusConditionFalse(commit.Status.Conditions, v1.ConditionExhausted) {
		t.Errorf("pool %s says %+v", commit.Pool.Name, commit.Status.Conditions)
	}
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

func TestADenialThatAPodWithNoMarkMayCauseWaitsForARecount(t *testing.T) {
	w := newWorld(t)
	w.do("pool solver {seats: 2}", "claim cae/team {pool: solver, seats: 3}", "pod cae/lifted {claim: team}")
	w.apply([]string{"ungate cae/lifted", "claim cae/hasty {pool: solver, whenExhausted: Fail}"})
	w.carryOut(new(w.ledger.Round()), false)
	mark := w.ledger.Round().Writes[0]
	w.ledger.Written(mark, errors.New("timed out"))
	if plan := w.ledger.Round(); mark.Purpose != ledger.Mark || plan.Recount == nil {
		t.Errorf("want a recount, got %+v", plan)
	}
}

func TestAdmissionRefusesNoPodForSeatsThatAShrinkIsAboutToFree(t *testing.T) {
	w, elsewhere := newWorld(t), newWorld(t)
	elsewhere.setPod("cae", "new", podSpec{Seats: map[string]int32{"solver": 1}, Fail: true})
	refusal := func() string {
		return w.ledger.Refusal(scheduler.FromPod(elsewhere.pods["cae/new"])).Reason().Code
	}
	w.do("pool solver {seats: 4}", "claim cae/four {pool: solver, seats: 4}")
	before := refusal()
	w.change("claim cae/four {pool: solver, seats: 1}")
	if after := refusal(); before != "PoolExhausted" || after != "" {
		t.Errorf("the refusal is %q before the shrink and %q during it", before, after)
	}
}

// failWritesTo runs rounds for a second, in which every write to one request fails.
func (w *world) failWritesTo(name string) {
	for range 10 {
		w.now = w.now.Add(100 * time.Millisecond)
		w.ledger.SetTime(w.now)
		plan := w.ledger.Round()
		plan.Writes = slices.DeleteFunc(plan.Writes, func(write ledger.Write) bool {
			if write.Request.Name == name {
				w.ledger.Written(write, errors.New("timed out"))
			}
			return write.Request.Name == name
		})
		w.carryOut(&plan, false)
	}
}

func TestAStuckHoldNeitherStopsNorSplitsItsGroup(t *testing.T) {
	for seats, want := range map[int]string{2: "running with a=1", 1: "gated, PoolExhausted"} {
		w := newWorld(t)
		w.do(fmt.Sprintf("pool a {seats: %d}", seats), "pool b {seats: 9}")
		w.apply([]string{"pod cae/g1 {seats: {a: 1}, or: b=1, group: g}", "pod cae/g2 {seats: {a: 1}, or: b=1, group: g}"})
		w.failWritesTo("g1")
		if got := lookOfPod(w.pods["cae/g2"]).summary; !strings.HasPrefix(got, want) {
			t.Errorf("with %d seats the second pod is %s, want %s", seats, got, want)
		}
	}
}
