package cost_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

const podsOnAClaim = 100

func createPodsOn(s *scene.Scene, claim scene.Request) {
	s.CreateAll(scene.Times(podsOnAClaim, func() client.Object { return s.NewPod(scene.OnClaim(claim.Name)) }))
}

func TestAShrinkWritesEachPodOnceAndNoneWhenOneEnds(t *testing.T) {
	s := newScene(t, v1.KindPod)
	pool, history := s.Pool(`{seats: 1000}`), s.Record()
	claim := s.Submit(s.NewClaim(pool.Seats(podsOnAClaim))).Granted()
	createPodsOn(s, claim)
	pods := history.AwaitHolders(podsOnAClaim)

	running := atRest(t, s)
	claim.Edit(fmt.Sprintf(`{seats: %d}`, podsOnAClaim/2)).Granted()
	shrunk := atRest(t, s)
	if writes := shrunk.Since(running); writes["pods"] > podsOnAClaim {
		t.Errorf("the shrink cost %v, want at most one write a pod", writes)
	}
	pool.Counts(podsOnAClaim, 0)

	pods[0].Ends(corev1.PodSucceeded)
	pool.Counts(podsOnAClaim-1, 0)
	if writes := atRest(t, s).Since(shrunk); writes["pods"] > 0 || writes.Total() > 5 {
		t.Errorf("one pod's end cost %v, want at most 5 writes and none to another pod", writes)
	}
}

func TestANewPoolWritesToNoPodThatWaitsOnAnotherPoolsClaim(t *testing.T) {
	s := newScene(t, v1.KindPod)
	history := s.Record()
	createPodsOn(s, s.Submit(s.NewClaim(s.Pool(`{seats: 1}`).Seats(1))).Granted())
	history.AwaitStanding(podsOnAClaim-1, v1.ReasonClaimFull)

	before := atRest(t, s)
	for range 3 {
		s.Submit(s.NewClaim(s.Pool(`{seats: 1}`).Seats(1))).Granted()
	}
	if writes := atRest(t, s).Since(before); writes["pods"]+writes["pods/status"] > 0 {
		t.Errorf("three new pools cost %v, want no write to a pod", writes)
	}
}
