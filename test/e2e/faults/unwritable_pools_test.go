package faults_test

import (
	"bytes"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// notReady waits until a pool is not Ready for a reason, and returns the message. The rest of such a
// pool's status may be out of date.
func notReady(s *scene.Scene, pool scene.Pool, reason string) (message string) {
	s.Eventually(func() error {
		object := &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: pool.Name}}
		s.Must(s.Reload(object))
		ready := meta.FindStatusCondition(object.Status.Conditions, v1.ConditionReady)
		if ready == nil || ready.Status != metav1.ConditionFalse || ready.Reason != reason {
			return fmt.Errorf("pool %s: want Ready=False (%s), got %v", pool.Name, reason, ready)
		}
		message = ready.Message
		return nil
	})
	return message
}

func TestAPoolGrantsWhileEveryWriteOfALinkedPoolHangs(t *testing.T) {
	for name, link := range map[string]struct {
		inA, inB int32
		then     string
	}{
		"the claim on both can never be granted": {inA: 11, inB: 1, then: v1.ReasonExceedsCapacity},
		"the claim on both fits":                 {inA: 1, inB: 1, then: v1.ReasonGranted},
		"the claim on both would keep all of B":  {inA: 10, inB: 2, then: v1.ReasonPoolExhausted},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t, plane)
			obstacle, _ := startObstructed(t, s)
			a, b := s.Pool(`{seats: 10}`), s.Pool(`{seats: 2}`)
			s.Ask(a.Seats(1)).Granted()
			a.Counts(1, 0)
			obstacle.hang(to(a.Name))
			both := s.Ask(a.Seats(link.inA).And(b.Seats(link.inB)))
			obstacle.awaitWrite(s)

			for range 3 {
				s.Ask(b.Seats(1)).Granted().Delete()
				if n := obstacle.abandoned.Load(); n > 1 {
					t.Fatalf("B granted only after %d of A's writes had timed out", n)
				}
			}
			both.Holds(v1.PhasePending, 0)
			obstacle.remove()
			both.Waits(link.then)
		})
	}
}

func TestAPoolThatIsEditedFasterThanItCanBeWrittenSaysSo(t *testing.T) {
	s := scene.New(t, plane)
	pool := s.PoolNamed(s.NextName())
	var editing atomic.Bool
	var seats atomic.Int32
	s.StartManager(controlplane.ManagerOptions{Server: plane.NewProxy(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if editing.Load() && controlplane.IsPoolStatusWrite(r) && to(pool.Name)(r) {
				edit := s.MergePatch(fmt.Sprintf(`spec: {seats: %d}`, 1+seats.Add(1)))
				_ = plane.Client.Patch(r.Context(), &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: pool.Name}}, edit) // It fails only as the test ends.
			}
			next.ServeHTTP(w, r)
		})
	})})
	pool.Create(`{seats: 1}`)
	pool.Counts(0, 0)
	editing.Store(true)
	claim := s.Ask(pool.Seats(1))
	notReady(s, pool, v1.ReasonWriteConflict)
	claim.Holds(v1.PhasePending, 0)

	editing.Store(false)
	claim.Granted()
	pool.Is(v1.ConditionReady, v1.ReasonServing)
}

func TestAPoolWhoseLedgerIsRefusedSaysSo(t *testing.T) {
	s := scene.New(t, plane)
	obstacle, _ := startObstructed(t, s)
	pool := s.Pool(`{seats: 1}`)
	obstacle.refuse(func(r *http.Request) bool {
		return to(pool.Name)(r) && bytes.Contains(readBody(r), []byte(`"holds"`))
	}, forbidden())
	claim := s.Ask(pool.Seats(1))
	notReady(s, pool, v1.ReasonWriteFailed)
	claim.Holds(v1.PhasePending, 0)

	obstacle.remove()
	claim.Granted()
	pool.Is(v1.ConditionReady, v1.ReasonServing)
}
