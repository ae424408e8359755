package rules_test

import (
	"fmt"
	"testing"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestASubjectGetsItsAllowanceAtOncePastTheQueue(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool := s.Pool(fmt.Sprintf(`{seats: 5, allowances: [{namespace: %s, subject: release, seats: 2}]}`, s.Namespace))
		others := scene.Times(5, func() scene.Request { return s.Ask(pool.Seats(1).For("other")) })
		others[3].Waits(v1.ReasonPoolExhausted)
		pool.Counts(3, 2)
		s.Ask(pool.Seats(1).For("release")).Granted()
		s.Ask(pool.Seats(1).For("release")).Granted()
		s.Ask(pool.Seats(1).For("release")).Waits(v1.ReasonPoolExhausted)
		pool.Counts(5, 3)
	})
}

func TestAClaimDrawsItsSubjectsAllowanceThenItsNamespacesThenTheSharedSeats(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(fmt.Sprintf(`{seats: 10, allowances: [{namespace: %[1]s, subject: release, seats: 2}, {namespace: %[1]s, seats: 3}]}`, s.Namespace))
	if got := s.Ask(pool.Seats(6).For("release")).Granted().Claim().Status.Granted; got[0].FromAllowance != 5 {
		t.Errorf("granted = %+v, want 5 from allowances", got)
	}
	// The same subject's name in another namespace is somebody else.
	other := s.Neighbour()
	other.Ask(pool.Seats(6).For("release")).Waits(v1.ReasonExceedsCapacity)
	other.Ask(pool.Seats(4).For("release")).Granted()
	pool.Counts(10, 1)
}

func TestAllowancesBeyondTheCapacityAreAcceptedAndGrantNoMoreThanIt(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		other := s.Neighbour()
		pool := s.Pool(fmt.Sprintf(`{seats: 3, allowances: [{namespace: %s, seats: 2}, {namespace: %s, seats: 2}]}`, s.Namespace, other.Namespace))
		pool.Is(v1.ConditionOvercommitted, v1.ReasonAllowancesExceedCapacity)
		s.Ask(pool.Seats(2)).Granted()
		other.Ask(pool.Seats(1)).Granted()
		other.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
		pool.Counts(3, 1)
	})
}

func TestANamespaceAtItsLimitHoldsNobodyUp(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		other := s.Neighbour()
		pool := s.Pool(fmt.Sprintf(`{seats: 5, limits: [{namespace: "*", seats: 2}, {namespace: %s, seats: 3}]}`, other.Namespace))
		holder := s.Ask(pool.Seats(2)).Granted()
		limited := s.Ask(pool.Seats(1)).Says(v1.ReasonLimitReached, pool.Name, "2")
		other.Ask(pool.Seats(3)).Granted()
		holder.Delete()
		limited.Granted()
	})
}

func TestASubjectsLimitAndItsNamespacesBothApply(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool := s.Pool(`{seats: 10, limits: [{namespace: "*", seats: 3}, {namespace: "*", subject: "*", seats: 2}]}`)
		s.Ask(pool.Seats(2).For("mesh")).Granted()
		mesh := s.Ask(pool.Seats(1).For("mesh")).Says(v1.ReasonLimitReached, "mesh")
		s.Ask(pool.Seats(1).For("solve")).Granted()
		solve := s.Ask(pool.Seats(1).For("solve")).Waits(v1.ReasonLimitReached)
		pool.Edit(`{limits: null}`)
		mesh.Granted()
		solve.Granted()
	})
}

func TestRelabellingANamespaceWakesItsWaiters(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool := s.Pool(`{seats: 5, mode: Observe, namespaceSelector: {matchLabels: {site: munich}}}`)
		request := s.Ask(pool.Seats(1)).Says(v1.ReasonNamespaceNotAllowed, pool.Name)
		s.LabelNamespace("site", "munich")
		request.Granted()
		s.LabelNamespace("site", "lyon")
		s.Eventually(func() error {
			next := s.Ask(pool.Seats(1))
			defer next.Delete()
			return scene.Expect(next.Decided() == v1.ReasonNamespaceNotAllowed, "the namespace is still allowed")
		})
		request.Granted()
	})
}

func TestAPoolWithAnUnreadableSelectorStopsNoOtherPool(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	broken, sound := s.Pool(`{seats: 5, namespaceSelector: {matchLabels: {"not a key": a}}}`), s.Pool(`{seats: 1}`)
	broken.IsNot(v1.ConditionReady, v1.ReasonInvalidSelector)
	request := s.Ask(broken.Seats(1)).Waits(v1.ReasonNamespaceNotAllowed)
	s.Ask(sound.Seats(1)).Granted()
	broken.Edit(`{namespaceSelector: null}`)
	request.Granted()
}

func TestRequestsWithNoSubjectShareOneSubjectsLimitInEachNamespace(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool := s.Pool(`{seats: 10, limits: [{namespace: "*", subject: "*", seats: 2}]}`)
		nameless := scene.Times(3, func() scene.Request { return s.Ask(pool.Seats(1)) })
		nameless[2].Says(v1.ReasonLimitReached, pool.Name)
		s.Ask(pool.Seats(2).For("mesh")).Granted()
		s.Neighbour().Ask(pool.Seats(2)).Granted()
		pool.Counts(6, 1)
		nameless[0].Delete()
		nameless[2].Granted()
	})
}

func TestUseOverALimitShowsInEveryMode(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 10, mode: Observe, limits: [{namespace: "*", seats: 2}]}`)
	excess := s.Ask(pool.Seats(3)).Granted()
	for _, mode := range []string{"Observe", "Enforce", "Paused"} {
		pool.Edit("{mode: " + mode + "}")
		pool.Is(v1.ConditionOvercommitted, v1.ReasonUseExceedsLimit)
	}
	excess.Delete()
	pool.IsNot(v1.ConditionOvercommitted, v1.ReasonWithinCapacity)
}
