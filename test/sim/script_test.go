package main

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Each test here is a fault that a seed once found, or an order of events too rare to leave to one.
// They are scripts, since a seed means another run once the controller draws one more random number.

// scripted returns a world with no faults, no manager yet, and one pool of so many seats.
func scripted(seats int32) *world {
	w := newWorld(0, settings{detail: steps})
	w.profile = profile{}
	w.setUp()
	w.create(&v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Spec: v1.SeatPoolSpec{Seats: seats, PodsPerSeat: 1}})
	return w
}

func (w *world) addClaim(name string, seats int32) {
	w.create(&v1.SeatClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "cae", Name: name}, Spec: v1.SeatClaimSpec{Pool: "a", Seats: seats}})
}

func (w *world) addImpatientClaim(name string) {
	w.create(&v1.SeatClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: "cae", Name: name},
		Spec:       v1.SeatClaimSpec{Pool: "a", Seats: 1, WhenExhausted: v1.WhenExhaustedFail},
	})
}

func (w *world) plainPod(name, label, value string) *corev1.Pod {
	pod := w.newPod("cae")
	pod.Name, pod.Labels[label], pod.Annotations, pod.Spec.Priority = name, value, nil, nil
	pod.Spec.SchedulingGates, pod.OwnerReferences = pod.Spec.SchedulingGates[:1], nil
	return pod
}

func (w *world) addPod(name, label, value string) {
	w.create(w.plainPod(name, label, value))
}

func (w *world) addImpatientPod(name, claim string) {
	pod := w.plainPod(name, v1.ClaimLabel, claim)
	pod.Annotations = map[string]string{v1.WhenExhaustedAnnotation: string(v1.WhenExhaustedFail)}
	w.create(pod)
}

// mustEndWell checks the grants made so far, and then that the world comes to rest.
func (w *world) mustEndWell(t *testing.T, grants int) {
	t.Helper()
	got := w.checker.Counts().Grants
	if w.endFaults(); w.failed() || got != grants {
		t.Errorf("got %d grants and violations %v, want %d and none:\n%s", got, w.violations, grants, strings.Join(w.trace, "\n"))
	}
}

func TestTheFenceWaitsForAPodWhoseClaimIsGone(t *testing.T) {
	w := scripted(1)
	w.addClaim("mine", 1)
	w.startManager(0)
	w.runFor(time.Second)
	w.addPod("unchangeable", v1.ClaimLabel, "mine")
	w.crashWhilePublishing(t)
	w.refused = refusal{"unchangeable", true}
	w.wipePoolStatus()
	w.deleteClaim()
	w.addClaim("other", 1)
	w.runFor(3 * time.Second)
	w.mustEndWell(t, 2)
}

func TestARequestThatTheFenceCannotChangeKeepsItsSeats(t *testing.T) {
	w := scripted(1)
	w.startManager(0)
	w.runFor(time.Second)
	w.addPod("unchangeable", v1.PoolLabelPrefix+"a", "1")
	w.crashWhilePublishing(t)
	w.refused = refusal{"unchangeable", true}
	w.wipePoolStatus()
	w.addClaim("ahead-by-name", 1)
	w.runFor(2 * time.Second)
	w.mustEndWell(t, 1)
}

func TestASeatFreedBeforeAClaimWasMadeIsNoCauseToDenyIt(t *testing.T) {
	w := scripted(1)
	w.addPod("holder", v1.PoolLabelPrefix+"a", "1")
	w.startManager(0)
	w.runFor(time.Second)
	w.deletePod()
	w.holdUp()
	w.addImpatientClaim("impatient")
	w.runFor(2 * time.Second)
	w.mustEndWell(t, 2)
}

func TestAPodIsNotFailedForAClaimThatTheWatchHasYetToShow(t *testing.T) {
	w := scripted(1)
	w.startManager(0)
	w.runFor(time.Second)
	w.addClaim("mine", 1)
	w.holdUp()
	w.holdUp()
	w.addImpatientPod("impatient", "mine")
	w.runFor(4 * time.Second)
	w.mustEndWell(t, 2)
}

func TestAPodIsNotFailedWhileItsClaimWaitsOnlyForAHold(t *testing.T) {
	w := scripted(1)
	w.startManager(0)
	w.runFor(time.Second)
	w.refused = refusal{name: "stuck"}
	w.addClaim("stuck", 1)
	w.runFor(100 * time.Millisecond)
	w.addClaim("mine", 1)
	w.addImpatientPod("impatient", "mine")
	w.runFor(2 * time.Second)
	_ = w.store.delete(key{reflect.TypeFor[*v1.SeatClaim](), "cae", "stuck"}, "")
	w.runFor(time.Second)
	w.mustEndWell(t, 2)
}

func TestAStreamOfDenialsSharesAFewLists(t *testing.T) {
	w := scripted(1)
	w.addPod("holder", v1.PoolLabelPrefix+"a", "1")
	w.startManager(0)
	w.runFor(time.Second)
	before := w.tally["recount"]
	for i := range 50 {
		w.addImpatientClaim(fmt.Sprint("retry-", i))
		w.runFor(20 * time.Millisecond)
	}
	if lists := w.tally["recount"] - before; lists < 1 || lists > 5 {
		t.Errorf("50 denials in a second took %d recounts, want 1 to 5", lists)
	}
	w.mustEndWell(t, 1)
}

func TestAPodStartsOnAClaimThatWaitsToGrow(t *testing.T) {
	w := scripted(2)
	w.addPod("holder", v1.PoolLabelPrefix+"a", "1")
	w.addClaim("mine", 1)
	w.startManager(0)
	w.runFor(time.Second)
	editOne(w, func(claim *v1.SeatClaim) { claim.Spec.Seats = 2 })
	w.addPod("worker", v1.ClaimLabel, "mine")
	w.runFor(time.Second)
	w.mustEndWell(t, 3)
}

func TestAClaimWhosePodNeedsAMarkIsDenied(t *testing.T) {
	w := scripted(0)
	w.startManager(0)
	w.runFor(time.Second)
	w.addImpatientClaim("impatient")
	editOne(w, func(claim *v1.SeatClaim) { claim.Spec.Seats = 2 })
	w.addPod("lifted", v1.ClaimLabel, "impatient")
	w.liftGate()
	w.runFor(3 * time.Second)
	if claim := list[*v1.SeatClaim](w.store)[0]; claim.Status.Phase != v1.PhaseDenied {
		t.Errorf("the claim is %s after %d writes, want Denied", claim.Status.Phase, w.store.revision)
	}
	w.mustEndWell(t, 0)
}

func TestAPodThatCannotBeMarkedCountsAsAllThatItsDeniedClaimAsksFor(t *testing.T) {
	w := scripted(1)
	w.addPod("holder", v1.PoolLabelPrefix+"a", "1")
	w.startManager(0)
	w.runFor(time.Second)
	w.addImpatientClaim("denied")
	w.runFor(3 * time.Second)
	_ = w.store.delete(key{reflect.TypeFor[*corev1.Pod](), "cae", "holder"}, "")
	w.refuse(refusal{name: "lifted"})
	w.addPod("lifted", v1.ClaimLabel, "denied")
	w.liftGate()
	w.runFor(time.Second)
	w.addImpatientClaim("next")
	w.runFor(3 * time.Second)
	w.mustEndWell(t, 1)
}

func TestASeatKeptOnAnAllowanceSurvivesItsOwnersLaterGrants(t *testing.T) {
	w := scripted(2)
	editOne(w, func(pool *v1.SeatPool) { pool.Spec.Allowances = []v1.Allowance{{Namespace: "cae", Seats: 1}} })
	w.create(&v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: "b"}, Spec: v1.SeatPoolSpec{Seats: 3, PodsPerSeat: 1}})
	w.addPod("holder", v1.PoolLabelPrefix+"b", "3")
	w.startManager(0)
	w.runFor(time.Second)
	first := w.plainPod("job-1", v1.PoolLabelPrefix+"a", "1")
	first.Labels[v1.PoolLabelPrefix+"b"] = "1"
	w.create(first)
	w.addPod("job-2", v1.PoolLabelPrefix+"a", "1")
	w.addPod("job-3", v1.PoolLabelPrefix+"a", "1")
	w.crash() // So that one round finds them all.
	w.runFor(time.Second)
	w.mustEndWell(t, 2)
}

// crashWhilePublishing replaces the manager once it has sent a publish, which lands a second later.
func (w *world) crashWhilePublishing(t *testing.T) {
	t.Helper()
	w.runUntilPublishing(t)
	w.holdUp()
	w.crash()
}

func (w *world) runUntilPublishing(t *testing.T) {
	t.Helper()
	for !strings.Contains(w.trace[len(w.trace)-1], "queue publish") {
		if len(w.upcoming) == 0 {
			t.Fatal("the manager published nothing")
		}
		w.runFor(w.upcoming[len(w.upcoming)-1].at.Sub(w.now))
	}
}

// holdUp delays by a second all that is on its way.
func (w *world) holdUp() {
	for i := range w.upcoming {
		w.upcoming[i].at = w.upcoming[i].at.Add(time.Second)
	}
}
