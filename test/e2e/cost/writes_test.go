package cost_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

const (
	burstSize = 1000
	// restWindow is longer than the operator's own delays, so a write that it has put off falls inside.
	restWindow = 1500 * time.Millisecond
)

func newScene(t *testing.T, kind v1.RequestKind) *scene.Scene {
	t.Helper()
	s := scene.New(t, plane)
	s.Kind = kind
	return s
}

func writesSoFar(t *testing.T, s *scene.Scene) controlplane.Writes {
	t.Helper()
	writes, err := plane.Writes(t.Context())
	s.Must(err)
	return writes
}

// atRest waits for a whole window in which nothing is written, and returns the writes until then.
func atRest(t *testing.T, s *scene.Scene) (writes controlplane.Writes) {
	t.Helper()
	s.Eventually(func() error {
		before := writesSoFar(t, s)
		<-time.After(restWindow)
		writes = writesSoFar(t, s)
		return scene.Expect(writes.Since(before).Total() == 0, "still writing: %v", writes.Since(before))
	})
	return writes
}

// burst creates requests that all fit, and checks what each grant costs, creation and events included.
func burst(t *testing.T, s *scene.Scene, requests []client.Object, budget float64) {
	t.Helper()
	history, before := s.Record(), writesSoFar(t, s)
	start := time.Now()
	s.CreateAll(requests)
	history.AwaitHolders(len(requests))
	took := time.Since(start)

	writes := atRest(t, s).Since(before)
	each := float64(writes.Total()) / float64(len(requests))
	t.Logf("%d grants in %v, at %.3f writes each: %v", len(requests), took.Round(time.Millisecond), each, writes)
	if each < 2 || each > budget {
		t.Errorf("%.3f writes a grant, want from 2 to %.1f", each, budget)
	}
}

func TestABurstCostsAtMostTwoPointOneWritesAGrant(t *testing.T) {
	for _, kind := range []v1.RequestKind{v1.KindPod, v1.KindClaim} {
		t.Run(string(kind), func(t *testing.T) {
			s := newScene(t, kind)
			pool := s.Pool(`{seats: 1000}`)
			burst(t, s, s.NewRequests(burstSize, pool.Seats(1)), 2.1)
			pool.Counts(burstSize, 0)
		})
	}
}

func TestALoneRequestIsGrantedWithNoBatchToJoin(t *testing.T) {
	const requests = 21
	s := newScene(t, v1.KindClaim)
	pool, before := s.Pool(`{seats: 1000}`), writesSoFar(t, s)
	events, err := plane.Client.Watch(t.Context(), &v1.SeatClaimList{}, client.InNamespace(s.Namespace))
	s.Must(err)
	defer events.Stop()
	waits := scene.Times(requests, func() time.Duration {
		start := time.Now()
		s.Ask(pool.Seats(1))
		for event := range events.ResultChan() {
			if claim, ok := event.Object.(*v1.SeatClaim); ok && scene.Holding(claim) {
				break
			}
		}
		return time.Since(start)
	})
	pool.Counts(requests, 0)
	writes := writesSoFar(t, s).Since(before)
	slices.Sort(waits)
	t.Logf("from create to grant, median of %d: %v; %v", requests, waits[requests/2], writes)
	if writes.Total() > 4*requests {
		t.Error("want at most four writes each: create, hold, grant and settle")
	}
}

func TestASecondPoolAddsOnlyItsOwnBatchedWrites(t *testing.T) {
	s := newScene(t, v1.KindPod)
	solver, hpc := s.Pool(`{seats: 1000}`), s.Pool(`{seats: 16000}`)
	burst(t, s, s.NewRequests(burstSize, solver.Seats(1).And(hpc.Seats(16))), 2.2)
	hpc.Counts(16*burstSize, 0)
}

func TestGroupsMachinesAndAlternativesCostNoMoreWrites(t *testing.T) {
	t.Run("groups of four", func(t *testing.T) {
		s := newScene(t, v1.KindPod)
		pool := s.Pool(`{seats: 250}`)
		burst(t, s, inFours(func(run string) client.Object { return scene.InRun(s.NewPodFor(pool.Seats(1)), run) }), 2.1)
		pool.Counts(250, 0)
	})
	t.Run("machines with four claims", func(t *testing.T) {
		s := newScene(t, v1.KindClaim)
		pool := s.Pool(`{seats: 250, countBy: Machine}`)
		burst(t, s, inFours(func(machine string) client.Object { return s.NewClaim(pool.Seats(1).On(machine)) }), 2.1)
		pool.Counts(250, 0)
	})
	t.Run("alternatives", func(t *testing.T) {
		s := newScene(t, v1.KindPod)
		a, b := s.Pool(`{seats: 500}`), s.Pool(`{seats: 500}`)
		burst(t, s, scene.Times(burstSize, func() client.Object { return scene.Or(s.NewPodFor(a.Seats(1)), b.Seats(1)) }), 2.1)
		b.Counts(500, 0)
	})
}

// inFours makes a burst in which each four requests in a row are given the same name.
func inFours(request func(name string) client.Object) (requests []client.Object) {
	for i := range burstSize {
		requests = append(requests, request(strconv.Itoa(i/4)))
	}
	return requests
}

func TestPodsOnAClaimCostNoMoreThanPodsWithTheirOwnSeats(t *testing.T) {
	s := newScene(t, v1.KindPod)
	pool := s.Pool(`{seats: 1000}`)
	claim := s.Submit(s.NewClaim(pool.Seats(burstSize))).Granted()
	burst(t, s, scene.Times(burstSize, func() client.Object { return s.NewPod(scene.OnClaim(claim.Name)) }), 2.1)
	pool.Counts(burstSize, 0)
}

func TestTwoHundredClaimsAppliedBeforeTheirPoolAreServedInOrderAndThenNothingIsWritten(t *testing.T) {
	s := newScene(t, v1.KindClaim)
	pool, history := s.PoolNamed(s.NextName()), s.Record()
	line := scene.Times(200, func() scene.Request { return s.Ask(pool.Seats(1)) })
	history.AwaitStanding(200, v1.ReasonPoolNotFound)

	pool.Create(`{seats: 25}`)
	history.AwaitStanding(175, v1.ReasonPoolExhausted)[0].Holds(v1.PhasePending, 0)
	pool.Counts(25, 175)
	pool.Is(v1.ConditionExhausted, v1.ReasonNoSeatsAvailable)
	pool.Is(v1.ConditionReady, v1.ReasonServing)
	if got := history.AwaitHolders(25); !slices.Equal(got, line[:25]) {
		t.Errorf("granted %v, want the first 25", got)
	}

	for _, holder := range line[:5] {
		holder.Delete()
	}
	pool.Counts(25, 170)
	s.Eventually(func() error {
		return scene.Expect(slices.Equal(history.Holders(), line[5:30]), "granted %v, want the 6th to the 30th", history.Holders())
	})
	history.PeakedAt(25)

	if before, after := atRest(t, s), atRest(t, s); after.Since(before).Total() != 0 {
		t.Errorf("written at rest: %v", after.Since(before))
	}
}

// The freed seat is kept for the first waiter, which changes the true reason of all the others.
func TestOneFreedSeatDoesNotRewriteAThousandWaiters(t *testing.T) {
	for _, kind := range []v1.RequestKind{v1.KindPod, v1.KindClaim} {
		t.Run(string(kind), func(t *testing.T) {
			s := newScene(t, kind)
			pool, history := s.Pool(`{seats: 2}`), s.Record()
			first, second := s.Ask(pool.Seats(1)).Granted(), s.Ask(pool.Seats(1)).Granted()
			head, next := s.Ask(pool.Seats(2)), s.Ask(pool.Seats(1))
			s.CreateAll(s.NewRequests(burstSize-2, pool.Seats(1)))
			history.AwaitStanding(burstSize, v1.ReasonPoolExhausted)

			before := atRest(t, s)
			first.Delete()
			next.Waits(v1.ReasonQueued)
			second.Delete()
			head.Granted()
			next.Waits(v1.ReasonPoolExhausted)
			writes := atRest(t, s).Since(before)
			t.Logf("two freed seats cost %d writes: %v", writes.Total(), writes)
			if writes.Total() > 2*80 {
				t.Error("want at most 80 a seat")
			}
		})
	}
}
