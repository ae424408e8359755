package rules_test

import (
	"fmt"
	"testing"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// monthOldClaim makes a granted claim, and dates its grant a month back.
func monthOldClaim(t *testing.T, s *scene.Scene, need scene.Need) scene.Request {
	t.Helper()
	request := s.Submit(s.NewClaim(need)).Granted()
	claim := request.Claim()
	claim.Status.GrantedAt = v1.NewInstant(time.Now().Add(-30 * day))
	s.Must(plane.Client.Status().Update(t.Context(), claim))
	return request
}

// turnOver ends each holder, with another small request always waiting to take its seat.
func turnOver(s *scene.Scene, holders []scene.Request, small scene.Need) {
	for _, holder := range holders {
		s.Ask(small).Decided()
		holder.Delete()
	}
}

func TestARequestThatAMonthOldClaimBlocksKeepsNoSeats(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(t *testing.T, s *scene.Scene) {
		pool := s.Pool(`{seats: 10}`)
		old := monthOldClaim(t, s, pool.Seats(4))
		large := s.Ask(pool.Seats(7)).Waits(v1.ReasonPoolExhausted)
		s.Ask(pool.Seats(1)).Granted()
		large.Says(v1.ReasonPoolExhausted, "keeps no seats")
		old.Delete()
		large.Granted()
		pool.Counts(8, 0)
	})
}

func TestAResizeDoesNotMakeAClaimYounger(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	old := monthOldClaim(t, s, s.Pool(`{seats: 2}`).Seats(1))
	before := old.Claim().Status.GrantedAt
	old.Edit(`{seats: 3}`).Waits(v1.ReasonExceedsCapacity)
	if after := old.Edit(`{seats: 2}`).Holds(v1.PhaseGranted, 2).Claim().Status.GrantedAt; after != before {
		t.Errorf("grantedAt went from %s to %s", before, after)
	}
}

func TestARequestThatAMonthOldClaimBlocksKeepsNoRoomUnderItsLimit(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(t *testing.T, s *scene.Scene) {
		pool := s.Pool(`{seats: 10, limits: [{namespace: "*", seats: 4}]}`)
		old := monthOldClaim(t, s, pool.Seats(2))
		large := s.Ask(pool.Seats(3)).Waits(v1.ReasonLimitReached)
		s.Ask(pool.Seats(1)).Granted()
		large.Says(v1.ReasonLimitReached, "keeps no seats")
		old.Delete()
		large.Granted()
	})
}

func TestARequestKeepsTokensOnlyOnceItHasItsRareSeat(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		hpc, rare := s.Pool(`{seats: 64}`), s.Pool(`{seats: 1}`)
		holder := s.Ask(rare.Seats(1)).Granted()
		both := s.Ask(rare.Seats(1).And(hpc.Seats(64))).Says(v1.ReasonPoolExhausted, rare.Name)
		small := s.Ask(hpc.Seats(1)).Granted()

		holder.Delete()
		rare.Counts(0, 1)
		// They go before the grant, since they could take the seats if a commit for it took over a second.
		s.Ask(hpc.Seats(1)).Waits(v1.ReasonQueued).Delete()
		s.Ask(rare.Seats(1)).Waits(v1.ReasonQueued).Delete()
		small.Delete()
		both.Granted()
		hpc.Counts(64, 0)
		rare.Counts(1, 0)
	})
}

func TestALargeRequestIsNotStarvedThroughItsOwnAllowance(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		high := s.PriorityClass(s.NextName(), 10)
		pool := s.Pool(fmt.Sprintf(`{seats: 10, allowances: [{namespace: %s, seats: 4}]}`, s.Namespace))
		holders := scene.Times(4, func() scene.Request { return s.Ask(pool.Seats(1)).Granted() })
		large := s.Ask(pool.Seats(8).At(high)).Waits(v1.ReasonPoolExhausted)
		turnOver(s, holders, pool.Seats(1))
		large.Granted()
		pool.Counts(10, 2)
	})
}

func TestTheFirstRequestAtALimitIsNextAndHoldsUpNoOtherNamespace(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		high := s.PriorityClass(s.NextName(), 10)
		pool := s.Pool(fmt.Sprintf(`{seats: 10, limits: [{namespace: %s, seats: 4}]}`, s.Namespace))
		holders := scene.Times(4, func() scene.Request { return s.Ask(pool.Seats(1)).Granted() })
		large := s.Ask(pool.Seats(2).At(high)).Waits(v1.ReasonLimitReached)
		s.Neighbour().Ask(pool.Seats(6)).Granted()
		turnOver(s, holders[:2], pool.Seats(1))
		large.Granted()
		pool.Counts(10, 2)
	})
}

func TestAGrowingClaimIsNotStarvedBySmallRequests(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool := s.Pool(`{seats: 5}`)
		growing := s.Submit(s.NewClaim(pool.Seats(1).At(s.PriorityClass(s.NextName(), 10)))).Granted()
		holders := scene.Times(4, func() scene.Request { return s.Ask(pool.Seats(1)).Granted() })
		growing.Edit(`{seats: 4}`).Waits(v1.ReasonPoolExhausted)
		turnOver(s, holders[:3], pool.Seats(1))
		growing.Granted().Holds(v1.PhaseGranted, 4)
		pool.Counts(5, 3)
	})
}
