package upgrade_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func claim(s *scene.Scene, name string) scene.Request {
	return s.Request(&v1.SeatClaim{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

func pod(s *scene.Scene, name string) scene.Request {
	return s.Request(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

// recounted edits a pool to no effect, so that its next status is the new manager's and not the restored one.
func recounted(s *scene.Scene, name string) scene.Pool {
	pool := s.PoolNamed(name)
	pool.Edit(`{limits: [{namespace: nobody, seats: 1}]}`)
	return pool
}

func TestHoldersKeepTheirSeatsAndWaitersTheirPlaces(t *testing.T) {
	s := restore(t, "queue.yaml")
	s.StartManager(controlplane.ManagerOptions{})
	solver := recounted(s, "solver")
	solver.Counts(5, 2)
	claim(s, "a-granted").Granted().Holds(v1.PhaseGranted, 2)
	claim(s, "b-leased").Granted().Holds(v1.PhaseGranted, 1).Delete()
	pod(s, "e-waiting").Waits(v1.ReasonQueued)
	solver.Counts(4, 2)
	pod(s, "c-running").Ends(corev1.PodSucceeded)
	claim(s, "d-waiting").Granted()
	pod(s, "e-waiting").Granted()
	solver.Counts(5, 0)

	if got := recounted(s, "served").Counts(1, 1); got.Capacity != 4 || got.Outside != 3 || got.Available != 0 {
		t.Errorf("want the report's 4 seats, 3 of them outside, got %+v", got)
	}
	claim(s, "f-granted").Delete()
	claim(s, "g-waiting").Granted()
}

func TestPodsOnClaimsAreCountedFromTheirMarks(t *testing.T) {
	s := restore(t, "pods_on_claims.yaml")
	s.StartManager(controlplane.ManagerOptions{})
	solver := recounted(s, "solver")
	solver.Counts(4, 0)
	third := pod(s, "team-3").Waits(v1.ReasonClaimFull)
	pod(s, "team-1").Ends(corev1.PodSucceeded)
	third.Granted()
	solver.Counts(4, 0)
	pod(s, "deleted-1").Ends(corev1.PodSucceeded)
	solver.Counts(2, 0)

	later := s.NewClaim(solver.Seats(1))
	later.Name = "later"
	s.Create(later)
	pod(s, "later-1").Granted()
	solver.Counts(3, 0)
}

func TestResizesThatWereUnderWayAreFinished(t *testing.T) {
	s := restore(t, "resizing.yaml")
	s.StartManager(controlplane.ManagerOptions{})
	recounted(s, "growing").Counts(3, 1)
	claim(s, "neighbour").Delete()
	claim(s, "growing").Granted().Holds(v1.PhaseGranted, 3)

	for name, pods := range map[string]int64{"shrunk": 3, "shrinking": 2} {
		claim(s, name).Granted().Holds(v1.PhaseGranted, 1)
		pool := recounted(s, name)
		pool.Counts(pods, 0)
		pod(s, name+"-1").Ends(corev1.PodSucceeded)
		pool.Counts(pods-1, 0)
	}

	// These two pods started on 32 tokens, but the earlier release lowered their marks to 16 and left no
	// record of that. So they count as they did there, and the upgrade does not overcommit the pool.
	claim(s, "halved").Granted().Holds(v1.PhaseGranted, 1)
	solver, hpc := recounted(s, "solver"), recounted(s, "hpc")
	solver.Counts(2, 0)
	hpc.Counts(16, 0)
	pod(s, "halved-1").Ends(corev1.PodSucceeded)
	solver.Counts(1, 0)
	hpc.Counts(16, 0)
}

func TestHoldsInFlightArePublishedBeforeAnyNewGrant(t *testing.T) {
	s := restore(t, "holds.yaml")
	solver := s.PoolNamed("solver")
	// It would get a seat if a hold were dropped and its request decided again.
	urgent := s.Ask(solver.Seats(1).At(s.PriorityClass("urgent", 10)))
	s.StartManager(controlplane.ManagerOptions{})
	pod(s, "c-held").Granted()
	pod(s, "d-held").Granted()
	for _, name := range []string{"a-published", "b-held", "f-half-held"} {
		if nonce := claim(s, name).Granted().Claim().Status.Nonce; nonce != "" {
			t.Errorf("the grant to %s was cancelled first", name)
		}
	}
	urgent.Waits(v1.ReasonPoolExhausted)
	solver.Counts(4, 2)
	s.PoolNamed("stored").Counts(1, 0)
	s.PoolNamed("missed").Counts(16, 0)
}
