package faults_test

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// A fault befalls the nth write to a scene's pools and requests. The write is answered with an error.
type fault struct {
	lands bool // The write takes effect all the same.
	fatal bool // No later write gets through, and the manager is killed.
}

// A tripwire is a proxy's middleware that causes one fault each time it is set.
type tripwire struct {
	fault

	mu        sync.Mutex
	namespace string
	countdown int
}

func (w *tripwire) set(namespace string, nth int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.namespace, w.countdown = namespace, nth
}

func (w *tripwire) tripped() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.countdown <= 0
}

// pass counts a write and says whether it lands, and whether its sender is told that it failed.
func (w *tripwire) pass(r *http.Request) (lands, fails bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.namespace == "" || r.Method == http.MethodGet || !strings.Contains(r.URL.Path, w.namespace) || strings.Contains(r.URL.Path, "/events") {
		return true, false
	}
	w.countdown--
	if w.countdown == 0 {
		return w.lands, true
	}
	dead := w.countdown < 0 && w.fatal
	return !dead, dead
}

func (w *tripwire) middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		lands, fails := w.pass(r)
		if !fails {
			next.ServeHTTP(answer, r)
			return
		}
		if lands {
			deliver(next, r)
		}
		controlplane.Refuse(answer, apierrors.NewInternalError(errors.New("the answer was lost")))
	})
}

// A handover is three seats about to pass from one holder to a claim on two pools, a pod and a pod
// on that claim. One more claim must be left waiting.
type handover struct {
	s           *scene.Scene
	solver, hpc scene.Pool
	holder      scene.Request
	heirs       []scene.Request
	last        scene.Request
}

func newHandover(t *testing.T) handover {
	t.Helper()
	s := scene.New(t, plane)
	h := handover{s: s, solver: s.Pool(`{seats: 3}`), hpc: s.Pool(`{seats: 16}`)}
	h.holder = s.Ask(h.solver.Seats(3)).Granted()
	claim := s.Ask(h.solver.Seats(2).And(h.hpc.Seats(16)))
	h.heirs = []scene.Request{claim, s.Submit(s.NewPodFor(h.solver.Seats(1))), s.PodOn(claim)}
	h.last = s.Ask(h.solver.Seats(1)).Waits(v1.ReasonPoolExhausted)
	h.solver.Counts(3, 3)
	return h
}

func (h handover) done() bool {
	for _, heir := range h.heirs {
		object := heir.Object()
		if h.s.Reload(object) != nil || !scene.Holding(object) {
			return false
		}
	}
	return len(h.solver.Status().Ledger.Holds)+len(h.hpc.Status().Ledger.Holds) == 0
}

func (h handover) check() {
	for _, heir := range h.heirs {
		heir.Granted()
	}
	h.solver.Counts(3, 1)
	h.hpc.Counts(16, 0)
	h.last.Waits(v1.ReasonPoolExhausted).Holds(v1.PhasePending, 0)
}

// atEachWrite repeats a handover, with the fault one write later each time, until there is no such write.
func atEachWrite(t *testing.T, f fault) {
	t.Helper()
	s, wire := scene.New(t, plane), &tripwire{fault: f}
	options := controlplane.ManagerOptions{Server: plane.NewProxy(wire.middleware)}
	manager := s.StartManager(options)
	for nth := 1; ; nth++ {
		h := newHandover(t)
		wire.set(h.s.Namespace, nth)
		h.holder.Delete()
		s.Eventually(func() error { return scene.Expect(wire.tripped() || h.done(), "stuck before write %d", nth) })
		tripped := wire.tripped()
		if tripped && f.fatal {
			manager.Kill()
			wire.set("", 0)
			manager = s.StartManager(options)
		}
		wire.set("", 0)
		h.check()
		if !tripped {
			t.Logf("the fault befell each of %d writes", nth-1)
			s.Must(scene.Expect(nth > 5, "a handover takes at least five writes"))
			return
		}
	}
}

func TestAManagerKilledBeforeAnyWriteLeavesTheSameHolders(t *testing.T) {
	atEachWrite(t, fault{fatal: true})
}

func TestAManagerKilledAfterAnyWriteLeavesTheSameHolders(t *testing.T) {
	atEachWrite(t, fault{fatal: true, lands: true})
}

func TestNothingIsLeftHalfHeldWhicheverWriteFails(t *testing.T) {
	atEachWrite(t, fault{})
}

func TestNothingIsGrantedTwiceWhicheverAnswerIsLost(t *testing.T) {
	atEachWrite(t, fault{lands: true})
}
