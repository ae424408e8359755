package rules_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestAPodWaitsForItsClaimToExistAndBeGranted(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 1}`)
	holder, claim := s.Ask(pool.Seats(1)).Granted(), s.NewClaim(pool.Seats(1))
	pod := s.PodOn(s.Request(claim)).Says(v1.ReasonClaimNotFound, claim.Name)
	s.Create(claim)
	pod.Says(v1.ReasonClaimNotGranted, claim.Name)
	pool.Counts(1, 1)
	holder.Delete()
	pod.Granted()
	pool.Counts(1, 0)
}

func TestAPodCannotRunOnAnotherNamespacesClaim(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	s.Neighbour().PodOn(s.Ask(s.Pool(`{seats: 1}`).Seats(1)).Granted()).Waits(v1.ReasonClaimNotFound)
}

func TestAClaimRunsAsManyPodsAsItsTightestPoolAllowsPastTheQueue(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	loose, tight := s.Pool(`{seats: 1, podsPerSeat: 10}`), s.Pool(`{seats: 2, podsPerSeat: 2}`)
	claim := s.Ask(loose.Seats(1).And(tight.Seats(2))).Granted()
	s.Ask(tight.Seats(1)).Waits(v1.ReasonPoolExhausted)
	s.Kind = v1.KindPod
	history := s.Record()
	pods := scene.Times(5, func() scene.Request { return s.PodOn(claim) })
	pods[4].Says(v1.ReasonClaimFull, claim.Name)
	tight.Counts(2, 1)
	pods[0].Granted().Ends(corev1.PodSucceeded)
	pods[4].Granted()
	history.PeakedAt(4)
}

func TestAPrunedClaimsSeatsStayCountedUntilItsPodHasEnded(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 2}`)
	claim := s.Ask(pool.Seats(2)).Granted()
	pod := s.PodOn(claim).Granted()
	claim.Delete()
	next := s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
	s.PodOn(claim).Waits(v1.ReasonClaimNotFound)
	pool.Counts(2, 1)
	pod.Ends(corev1.PodSucceeded)
	next.Granted()
	pool.Counts(1, 0)
}

func TestAnExpiredClaimsSeatsStayCountedUntilItsPodHasEnded(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 1}`)
	claim := s.NewClaim(pool.Seats(1).Leased("10s"))
	pod := s.PodOn(s.Request(claim))
	s.Create(claim)
	pod.Granted()
	s.Request(claim).Holds(v1.PhaseExpired, 0)
	next := s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
	pod.Ends(corev1.PodFailed)
	next.Granted()
}

func TestAClaimMadeAgainUnderItsPodsDoesNotPayTwice(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 1}`)
	original := s.NewClaim(pool.Seats(1))
	again := original.DeepCopy()
	claim := s.Submit(original).Granted()
	s.PodOn(claim).Granted()
	claim.Delete()
	s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
	s.Submit(again).Granted()
	s.PodOn(claim).Waits(v1.ReasonClaimFull)
	pool.Counts(1, 1)
}

func TestAShrinkingClaimFreesSeatsAsFarAsItsPodsAllow(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 4}`)
	claim := s.Ask(pool.Seats(4)).Granted()
	first, second := s.PodOn(claim).Granted(), s.PodOn(claim).Granted()
	claim.Edit(`{seats: 1}`).Holds(v1.PhaseGranted, 1)
	pool.Counts(2, 0)
	third := s.PodOn(claim).Waits(v1.ReasonClaimFull)
	first.Ends(corev1.PodSucceeded)
	pool.Counts(1, 0)
	third.Waits(v1.ReasonClaimFull)
	second.Ends(corev1.PodSucceeded)
	third.Granted()
}

func TestGrowingAClaimStartsItsWaitingPods(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 4}`)
	claim := s.Ask(pool.Seats(1)).Granted()
	s.PodOn(claim).Granted()
	second := s.PodOn(claim).Waits(v1.ReasonClaimFull)
	claim.Edit(`{seats: 2}`)
	second.Granted()
	claim.Delete()
	s.Ask(pool.Seats(3)).Waits(v1.ReasonPoolExhausted)
	pool.Counts(2, 1)
}

func TestModesBindPodsOnAClaimToo(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 1}`)
	claim := s.Ask(pool.Seats(1)).Granted()
	pool.Edit(`{mode: Paused}`)
	first, second := s.PodOn(claim), s.PodOn(claim).Waits(v1.ReasonPoolPaused)
	pool.Edit(`{mode: Observe}`)
	first.Granted()
	second.Granted()
	pool.Counts(2, 0)
	pool.Is(v1.ConditionOvercommitted, v1.ReasonUseExceedsCapacity)
}

func TestAPodThatWillNotWaitIsRefusedOnAFullClaim(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 1}`)
	claim := s.Ask(pool.Seats(1)).Granted()
	first, second := s.NewPod(scene.OnClaim(claim.Name)), s.NewPod(scene.OnClaim(claim.Name))
	first.Annotations = map[string]string{v1.WhenExhaustedAnnotation: "Fail"}
	second.Annotations = map[string]string{v1.WhenExhaustedAnnotation: "Fail"}
	pool.Counts(1, 0)
	s.Submit(first).Granted()
	s.Eventually(func() error { // The webhook refuses only once it has seen that grant.
		err := plane.Client.Create(t.Context(), second.DeepCopy(), client.DryRunAll)
		return scene.Expect(strings.Contains(fmt.Sprint(err), v1.ReasonClaimFull), "the answer is %v", err)
	})
}

func TestAHalvedClaimKeepsAllItsTokensCountedUntilAPodEnds(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	solver, hpc := s.Pool(`{seats: 2}`), s.Pool(`{seats: 32}`)
	claim := s.Ask(solver.Seats(2).And(hpc.Seats(32))).Granted()
	first := s.PodOn(claim).Granted()
	s.PodOn(claim).Granted()
	next := s.Ask(hpc.Seats(16)).Waits(v1.ReasonPoolExhausted)
	claim.Edit(fmt.Sprintf(`{seats: 1, with: [{pool: %s, seats: 16}]}`, hpc.Name)).Granted()
	s.Ask(hpc.Seats(1)).Waits(v1.ReasonPoolExhausted)
	hpc.Counts(32, 2)
	solver.Counts(2, 0)
	next.Holds(v1.PhasePending, 0)

	first.Ends(corev1.PodSucceeded)
	next.Granted()
	hpc.Counts(32, 1)
	solver.Counts(1, 0)
}

func TestLoweringPodsPerSeatCountsThePodsThatAlreadyRun(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 3, podsPerSeat: 3}`)
	claim := s.Ask(pool.Seats(1)).Granted()
	pods := scene.Times(3, func() scene.Request { return s.PodOn(claim).Granted() })
	pool.Counts(1, 0)
	pool.Edit(`{podsPerSeat: 1}`)
	pool.Counts(3, 0)
	next := s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
	pods[0].Ends(corev1.PodSucceeded)
	next.Granted()
	pool.Counts(3, 0)
}

func TestAPodOnAGrantedClaimIsReplacedWhileTheReportIsStale(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 5, server: {feature: solver, staleAfter: 1h}}`)
	report := &v1.SeatReport{ObjectMeta: metav1.ObjectMeta{Name: pool.Name}, Spec: v1.SeatReportSpec{ObservedAt: in(0), Issued: 5}}
	s.Create(report)
	claim := s.Ask(pool.Seats(1)).Granted()
	pod := s.PodOn(claim).Granted()
	s.Patch(report, fmt.Sprintf(`spec: {observedAt: %q}`, in(-day)))
	pool.Is(v1.ConditionReportStale, v1.ReasonReportTooOld)
	pod.Delete()
	s.PodOn(claim).Granted()
	s.Ask(pool.Seats(1)).Waits(v1.ReasonReportStale)
	pool.Counts(1, 1)
}

func TestAPodOnAClaimListsItsClaimsPools(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	solver, hpc := s.Pool(`{seats: 1}`), s.Pool(`{seats: 16}`)
	claim := s.Ask(solver.Seats(1).And(hpc.Seats(16))).Granted()
	pod := s.NewPod(scene.OnClaim(claim.Name))
	pod.Annotations = map[string]string{v1.ClaimPoolsAnnotation: "copied-from-another-pod"}
	s.Create(pod)
	if got, want := pod.Annotations[v1.ClaimPoolsAnnotation], solver.Name+","+hpc.Name; got != want {
		t.Errorf("admitted with the pools %q, want %q", got, want)
	}
	s.Request(pod).Granted()
}
