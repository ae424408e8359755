package rules_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestEachFreedSeatGoesToTheNextInLine(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool, history := s.Pool(`{seats: 1}`), s.Record()
		line := scene.Times(5, func() scene.Request { return s.Ask(pool.Seats(1)) })
		line[4].Says(v1.ReasonPoolExhausted, pool.Name)
		pool.Is(v1.ConditionExhausted, v1.ReasonNoSeatsAvailable)
		pool.Is(v1.ConditionReady, v1.ReasonServing)
		for i, next := range line {
			next.Granted()
			pool.Counts(1, int64(4-i))
			next.Delete()
		}
		pool.Counts(0, 0)
		pool.IsNot(v1.ConditionExhausted, v1.ReasonSeatsAvailable)
		history.PeakedAt(1)
	})
}

func TestClaimsAndPodsShareOneQueue(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 1}`)
	first := s.Ask(pool.Seats(1)).Granted()
	pod := s.Submit(s.NewPodFor(pool.Seats(1)))
	claim := s.Ask(pool.Seats(1))
	pool.Counts(1, 2)
	first.Delete()
	pod.Granted()
	pool.Counts(1, 1)
	pod.Delete()
	claim.Granted()
}

func TestPriorityGoesFirstAndEvictsNobody(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		low, high := s.PriorityClass(s.NextName(), -10), s.PriorityClass(s.NextName(), 10)
		pool := s.Pool(`{seats: 1}`)
		holder := s.Ask(pool.Seats(1).At(low)).Granted()
		last, second, first := s.Ask(pool.Seats(1).At(low)), s.Ask(pool.Seats(1)), s.Ask(pool.Seats(1).At(high))
		first.Waits(v1.ReasonPoolExhausted)
		pool.Counts(1, 3)
		for _, next := range []scene.Request{holder, first, second, last} {
			next.Granted().Delete()
		}
	})
}

func TestAClaimWaitsForItsPriorityClassAndHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool, class := s.Pool(`{seats: 2}`), s.NextName()
	early := s.Ask(pool.Seats(2).At(class).OrFail()).Says(v1.ReasonPriorityClassNotFound, class).Holds(v1.PhasePending, 0)
	other := s.Ask(pool.Seats(1)).Granted()
	pool.Counts(1, 0)
	other.Delete()
	pool.Counts(0, 0)
	s.PriorityClass(class, 1)
	early.Granted()
}

func TestALargeRequestDoesNotStarve(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool := s.Pool(`{seats: 10}`)
		one := func() scene.Request { return s.Ask(pool.Seats(1)) }
		holders := scene.Times(5, one)
		pool.Counts(5, 0)
		large := s.Ask(pool.Seats(8)).Waits(v1.ReasonPoolExhausted)
		pool.Is(v1.ConditionExhausted, v1.ReasonTooFewSeats)
		for _, holder := range holders[:3] {
			one().Says(v1.ReasonQueued, pool.Name)
			holder.Delete()
		}
		large.Granted()
		pool.Counts(10, 3)
	})
}

func TestBackfillLetsWhatFitsGoAhead(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool := s.Pool(`{seats: 10}`)
		s.Ask(pool.Seats(5)).Granted()
		large := s.Ask(pool.Seats(8))
		small := s.Ask(pool.Seats(1)).Waits(v1.ReasonQueued)
		pool.Edit(`{queueing: Backfill}`)
		small.Granted()
		large.Waits(v1.ReasonPoolExhausted)
	})
}

func TestAnImpossibleRequestBlocksNobodyAndRecoversWhenThePoolGrows(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool := s.Pool(`{seats: 10}`)
		impossible := s.Ask(pool.Seats(11)).Says(v1.ReasonExceedsCapacity, pool.Name)
		s.Ask(pool.Seats(10)).Granted().Delete()
		pool.Edit(`{seats: 11}`)
		impossible.Granted()
	})
}

func TestARequestForSeveralPoolsGetsAllOrNothingAndKeepsItsPlaceInEach(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		solver, hpc := s.Pool(`{seats: 1}`), s.Pool(`{seats: 16}`)
		holder := s.Ask(hpc.Seats(1)).Granted()
		both := s.Ask(solver.Seats(1).And(hpc.Seats(16))).Says(v1.ReasonPoolExhausted, hpc.Name)
		s.Ask(solver.Seats(1)).Waits(v1.ReasonQueued)
		solver.Counts(0, 2)
		holder.Delete()
		both.Granted()
		solver.Counts(1, 1)
		hpc.Counts(16, 0)
	})
}

func TestARequestThatWaitsOnAMissingOrPausedPoolHoldsNobodyUpInItsOthers(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		open, other := s.Pool(`{seats: 1}`), s.PoolNamed(s.NextName())
		both := s.Ask(open.Seats(1).And(other.Seats(1))).Says(v1.ReasonPoolNotFound, other.Name)
		s.Ask(open.Seats(1)).Granted().Delete()
		other.Create(`{seats: 1, mode: Paused}`)
		both.Says(v1.ReasonPoolPaused, other.Name)
		s.Ask(open.Seats(1)).Granted().Delete()
		other.Edit(`{mode: Enforce}`)
		both.Granted()
	})
}

func TestTwoHundredRequestsThatNameTwoPoolsInOppositeOrdersAllFinish(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	a, b, history := s.Pool(`{seats: 12}`), s.Pool(`{seats: 10}`), s.Record()
	var claims []client.Object
	for range 100 {
		claims = append(claims, s.NewClaim(a.Seats(1).And(b.Seats(1))), s.NewClaim(b.Seats(1).And(a.Seats(1))))
	}
	s.CreateAll(claims)
	b.Counts(10, 190)
	var finished []scene.Request
	for len(finished) < len(claims) {
		s.Eventually(func() error {
			for _, holder := range history.Holders() {
				if !slices.Contains(finished, holder) {
					holder.Delete()
					finished = append(finished, holder)
					return nil
				}
			}
			return fmt.Errorf("stuck after %d requests", len(finished))
		})
	}
	a.Counts(0, 0)
	b.Counts(0, 0)
	history.PeakedAt(10)
}

func TestNamesMadeInOneSecondQueueInNaturalOrder(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool, history := s.Pool(`{seats: 1, mode: Paused}`), s.Record()
		runs := askInOneSecond(s, pool.Seats(1), "run-8", "run-9", "run-10")
		pool.Counts(0, 3)
		pool.Edit(`{mode: Enforce}`)
		for _, next := range runs {
			s.Request(next).Granted().Delete()
		}
		history.PeakedAt(1)
	})
}

// askInOneSecond makes named requests, and makes them again until they have the same creation time.
func askInOneSecond(s *scene.Scene, need scene.Need, names ...string) []client.Object {
	requests := make([]client.Object, len(names))
	s.Eventually(func() error {
		for i, name := range names {
			requests[i] = s.NewRequest(need)
			requests[i].SetName(name)
		}
		s.CreateAll(requests)
		first := requests[0].GetCreationTimestamp().Time
		if !slices.ContainsFunc(requests, func(r client.Object) bool { return !r.GetCreationTimestamp().Time.Equal(first) }) {
			return nil
		}
		for _, request := range requests {
			s.Delete(request)
		}
		return errors.New("the requests were made in different seconds")
	})
	return requests
}
