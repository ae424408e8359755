package rules_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestAGrantedClaimListsItsSeatsInEachPool(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	solver, hpc := s.Pool(`{seats: 4}`), s.Pool(`{seats: 40}`)
	claim := s.Ask(solver.Seats(2).And(hpc.Seats(16))).Granted().Holds(v1.PhaseGranted, 2).Claim()
	if diff := cmp.Diff([]v1.Grant{{Pool: solver.Name, Seats: 2}, {Pool: hpc.Name, Seats: 16}}, claim.Status.Granted); diff != "" {
		t.Error(diff)
	}
	if got := hpc.Counts(16, 0); got.Capacity != 40 || got.Available != 24 || len(claim.Finalizers) != 0 {
		t.Errorf("pool status = %+v, claim finalizers = %v", got, claim.Finalizers)
	}
}

func TestAClaimThatWillNotWaitIsDeniedForGood(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.PoolNamed(s.NextName())
	holder := s.Ask(pool.Seats(1).OrFail()).Waits(v1.ReasonPoolNotFound).Holds(v1.PhasePending, 0)
	pool.Create(`{seats: 1}`)
	holder.Granted()
	denied := s.Ask(pool.Seats(1).OrFail()).Says(v1.ReasonPoolExhausted).Holds(v1.PhaseDenied, 0)
	wantStalled(t, denied)
	pool.Counts(1, 0)
	holder.Delete()
	denied.Edit(`{whenExhausted: Wait}`)
	s.Ask(pool.Seats(1)).Granted()
	denied.Holds(v1.PhaseDenied, 0)
}

func TestAClaimEditedPastTheCapacityKeepsWhatItHasAndSaysWhy(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 10}`)
	claim := s.Ask(pool.Seats(1)).Granted()
	claim.Edit(`{seats: 50}`).Says(v1.ReasonExceedsCapacity, pool.Name).Holds(v1.PhaseGranted, 1)
	pool.Counts(1, 1)
	claim.Edit(`{seats: 1}`).Granted()
	pool.Counts(1, 0)
}

func TestAGrowingClaimWaitsEvenWithFailAndKeepsItsPlace(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 5}`)
	growing, other := s.Ask(pool.Seats(1).OrFail()).Granted(), s.Ask(pool.Seats(2)).Granted()
	growing.Edit(`{seats: 4}`).Waits(v1.ReasonPoolExhausted).Holds(v1.PhaseGranted, 1)
	later := s.Ask(pool.Seats(1)).Waits(v1.ReasonQueued)
	other.Delete()
	growing.Granted().Holds(v1.PhaseGranted, 4)
	later.Granted()
	pool.Counts(5, 0)
}

func TestAClaimCanShrinkInOnePoolWhileItWaitsToGrowInAnother(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	a, b := s.Pool(`{seats: 3}`), s.Pool(`{seats: 3}`)
	claim, other := s.Ask(a.Seats(3).And(b.Seats(1))).Granted(), s.Ask(b.Seats(2)).Granted()
	claim.Edit(fmt.Sprintf(`{seats: 1, with: [{pool: %s, seats: 3}]}`, b.Name)).Waits(v1.ReasonPoolExhausted)
	s.Ask(a.Seats(2)).Granted()
	other.Delete()
	claim.Granted().Holds(v1.PhaseGranted, 1)
	b.Counts(3, 0)
}

func TestALeaseThatIsNotRenewedEndsForGoodAndFreesItsSeats(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 2}`)
	kept, abandoned := s.Ask(pool.Seats(1).Leased("10s")), s.Ask(pool.Seats(1).Leased("10s"))
	next := s.Ask(pool.Seats(1))
	renewals := time.NewTicker(time.Second)
	defer renewals.Stop()
	s.Eventually(func() error {
		<-renewals.C
		renew(s, kept)
		return scene.Expect(abandoned.Claim().Status.Phase == v1.PhaseExpired, "the abandoned lease has not expired")
	})
	abandoned.Says(v1.ReasonLeaseExpired).Holds(v1.PhaseExpired, 0)
	wantStalled(t, abandoned)
	next.Granted()
	kept.Holds(v1.PhaseGranted, 1).Delete()

	renew(s, abandoned)
	s.Ask(pool.Seats(1)).Granted()
	abandoned.Holds(v1.PhaseExpired, 0)
}

func TestAWaitingClaimsLeaseRunsToo(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 0}`)
	onMissingPool := s.Ask(s.PoolNamed(s.NextName()).Seats(1).Leased("5s"))
	s.Ask(pool.Seats(1).Leased("5s")).Says(v1.ReasonLeaseExpired).Holds(v1.PhaseExpired, 0)
	onMissingPool.Holds(v1.PhaseExpired, 0)
	pool.Counts(0, 0)
}

func TestALeaseIsTimedOnTheOperatorsClockNotItsHolders(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 2}`)
	slow, fast := s.NewClaim(pool.Seats(1).Leased("1h")), s.NewClaim(pool.Seats(1).Leased("5s"))
	slow.Annotations = map[string]string{v1.RenewedAtAnnotation: string(in(-day))}
	fast.Annotations = map[string]string{v1.RenewedAtAnnotation: string(in(day))}
	s.Create(slow)
	s.Submit(fast).Holds(v1.PhaseExpired, 0)
	s.Request(slow).Granted()
}

func renew(s *scene.Scene, claim scene.Request) {
	s.Patch(claim.Object(), fmt.Sprintf(`metadata: {annotations: {%s: %q}}`, v1.RenewedAtAnnotation, time.Now().Format(time.RFC3339Nano)))
}

func wantStalled(t *testing.T, claim scene.Request) {
	t.Helper()
	if conditions := claim.Claim().Status.Conditions; !meta.IsStatusConditionTrue(conditions, v1.ConditionStalled) {
		t.Errorf("not Stalled: %v", conditions)
	}
}
