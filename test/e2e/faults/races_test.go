package faults_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestTwoManagersRacingForTheLastSeatAlwaysHaveOneWinner(t *testing.T) {
	const lanes, racesPerLane = 10, 50
	s := scene.New(t, plane)
	a, b := s.StartManager(controlplane.ManagerOptions{}), s.StartManager(controlplane.ManagerOptions{})
	t.Run("pools", func(t *testing.T) {
		for lane := range lanes {
			t.Run(fmt.Sprint(lane), func(t *testing.T) {
				t.Parallel()
				raceForTheLastSeat(t, scene.New(t, plane), racesPerLane)
			})
		}
	})
	conflicts := s.Metrics(a).Sum("seatgate_conflicts_total") + s.Metrics(b).Sum("seatgate_conflicts_total")
	t.Logf("%d races, %.0f conflicts", lanes*racesPerLane, conflicts)
	if conflicts == 0 {
		t.Error("no conflict was counted, so the managers never raced")
	}
}

func raceForTheLastSeat(t *testing.T, s *scene.Scene, races int) {
	t.Helper()
	pool, history := s.Pool(`{seats: 5}`), s.Record()
	s.Ask(pool.Seats(4)).Granted()
	for race := range races {
		rivals := s.NewRequests(2, pool.Seats(1).OrFail())
		s.CreateAll(rivals)
		answers := []string{s.Request(rivals[0]).Decided(), s.Request(rivals[1]).Decided()}
		if slices.Sort(answers); !slices.Equal(answers, []string{v1.ReasonGranted, v1.ReasonPoolExhausted}) {
			t.Fatalf("race %d ended %v", race, answers)
		}
		s.Delete(rivals[0])
		s.Delete(rivals[1])
	}
	pool.Counts(4, 0)
	history.PeakedAt(2)
}

func TestContentionNeverReachesTheUser(t *testing.T) {
	s := scene.New(t, plane)
	manager := s.StartManager(controlplane.ManagerOptions{Server: plane.NewProxy(controlplane.ConflictingPoolWrites(0.5))})
	pool := s.Pool(`{seats: 1000}`)
	pools, claims := pool.Record(), s.Record()
	s.CreateAll(s.NewRequests(50, pool.Seats(1)))
	s.CreateAll(s.NewRequests(50, pool.Seats(1).OrFail()))
	pool.Counts(100, 0)
	claims.AwaitHolders(100)

	for _, version := range pools.Versions() {
		if p, _ := version.(*v1.SeatPool); meta.IsStatusConditionTrue(p.Status.Conditions, v1.ConditionExhausted) {
			t.Errorf("the pool was Exhausted: %+v", p.Status)
		}
	}
	for _, version := range claims.Versions() {
		if reason, message := scene.Standing(version); reason != "" && reason != v1.ReasonGranted {
			t.Errorf("%s said %s: %s", version.GetName(), reason, message)
		}
	}
	if s.Metrics(manager).Sum("seatgate_conflicts_total") == 0 {
		t.Error("no conflict was counted")
	}
}

// A delay keeps back the pool writes that name a request, and lets them land when it is released.
type delay struct {
	request  string
	released chan struct{}
	kept     atomic.Bool
	answer   atomic.Int32 // The status code of the first of them.
}

func (d *delay) middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !controlplane.IsPoolStatusWrite(r) || !bytes.Contains(readBody(r), []byte(d.request)) {
			next.ServeHTTP(w, r)
			return
		}
		d.kept.Store(true)
		<-d.released
		answer := deliver(next, r)
		d.answer.CompareAndSwap(0, int32(answer.Code))
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
}

// readBody returns a request's body and leaves it there to be read again.
func readBody(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body
}

// deliver passes a request on even if its sender has gone, and keeps the answer.
func deliver(next http.Handler, r *http.Request) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	next.ServeHTTP(answer, r.WithContext(context.WithoutCancel(r.Context())))
	return answer
}

func TestAWriterPausedAfterDecidingGetsAConflictAndDecidesAgain(t *testing.T) {
	s := scene.New(t, plane)
	class, history := s.PriorityClass(s.NextName(), 10), s.Record()
	pool := s.PoolNamed(s.NextName())
	early := s.NewClaim(pool.Seats(1))
	pause := &delay{request: early.Name, released: make(chan struct{})}
	resume := sync.OnceFunc(func() { close(pause.released) })
	defer resume()

	s.StartManager(controlplane.ManagerOptions{Server: plane.NewProxy(pause.middleware)})
	pool.Create(`{seats: 1}`)
	pool.Counts(0, 0)
	s.Create(early)
	s.Eventually(func() error { return scene.Expect(pause.kept.Load(), "the first manager has not decided") })

	urgent := s.Ask(pool.Seats(1).At(class))
	rival := s.StartManager(controlplane.ManagerOptions{})
	urgent.Granted()
	rival.Kill()

	resume()
	s.Eventually(func() error {
		return scene.Expect(pause.answer.Load() == http.StatusConflict, "the paused write was answered %d", pause.answer.Load())
	})
	s.Request(early).Waits(v1.ReasonPoolExhausted)
	s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
	urgent.Delete()
	s.Request(early).Granted()
	history.PeakedAt(1)
}
