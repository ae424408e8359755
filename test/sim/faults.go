package main

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "seatgate.dev/seatgate/api/v1"
)

// faults are those that last for a while.
type faults struct {
	// refused is the writes that a policy keeps the managers from making, and refusedWith its HTTP code.
	refused        refusal
	refusedWith    int
	throttledUntil time.Time
	stall          stall
}

// crash kills a manager and starts another in its place. Its calls in flight may still land.
func (w *world) crash() {
	slot := w.random.IntN(len(w.managers))
	w.managers[slot].dead = true
	w.fault(w.managers[slot].name, "crashes")
	w.startManager(slot)
}

func (w *world) breakWatch() {
	m := oneOf(w, w.managers...)
	w.fault(m.name, "relists")
	oneOf(w, m.watchOrder...).relist(len(w.history))
}

// jumpClock moves one manager's clock either way, or lets time pass with nothing running.
func (w *world) jumpClock() {
	w.fault("a clock", "jumps")
	if w.chance(0.5) {
		oneOf(w, w.managers...).setClock(w.upTo(2*w.skew) - w.skew)
		return
	}
	w.now = w.now.Add(oneOf(w, 3*time.Second, 6*time.Second, 30*time.Second, 40*time.Minute, 2*time.Hour, 25*time.Hour))
}

// refuseWrites has a policy refuse writes to one name. At worst, it refuses a cancel and takes a grant.
func (w *world) refuseWrites() {
	w.refuse(oneOf(w, refusal{}, refusal{w.claimName(), w.chance(0.5)}, refusal{name: w.podName()}))
}

// wipeUnderHold loses a ledger while it holds a request that the fence will not be able to change.
func (w *world) wipeUnderHold() {
	for _, pool := range list[*v1.SeatPool](w.store) {
		if holds := pool.Status.Ledger.Holds; len(holds) > 0 {
			w.refuse(refusal{holds[0].Name, true})
			_, _ = update(w.store, "", pool.Name, "", wipe)
		}
	}
}

// ambush may wipe a pool just as a manager sends one of its grants, and returns how long to hold that write up.
func (w *world) ambush(queue string) time.Duration {
	pool, publishing := strings.CutPrefix(queue, publishQueue)
	odds := w.ambushes
	if publishing && w.holdsLaterChoice(pool) {
		odds = max(odds, w.choiceAmbushes)
	}
	if !publishing || !w.chance(odds) {
		return 0
	}
	w.after(0, func() { w.wipeUnderGrant(pool) })
	return w.delay()
}

// wipeUnderGrant loses a pool's holds, and has a rival ask for their seats and all that were free. The
// claims of held pods go too, so that only each pod's annotation says which pools held it.
func (w *world) wipeUnderGrant(name string) {
	w.fault("pool "+name, "is wiped under a grant")
	var lost v1.SeatPoolStatus
	_, _ = update(w.store, "", name, "", func(pool *v1.SeatPool) { lost = pool.Status; wipe(pool) })
	for _, hold := range lost.Ledger.Holds {
		_ = w.store.delete(key{reflect.TypeFor[*v1.SeatClaim](), hold.Namespace, hold.Claim}, "")
		if hold.Kind == v1.KindPod && hold.Claim == "" && w.chance(w.alternatives) {
			w.refuse(refusal{hold.Name, true}) // The fence must then leave a doubtful hold, and cannot know the choice.
		}
	}
	rival := w.newClaim()
	rival.Name, rival.Spec.Pool, rival.Spec.Seats, rival.Spec.With = "rival", name, int32(lost.Available)+1, nil
	w.create(rival)
}

func (w *world) refuse(r refusal) {
	w.refused, w.refusedWith = r, oneOf(w, http.StatusForbidden, http.StatusForbidden, http.StatusNotFound, http.StatusConflict)
	w.note(writes, "a policy refuses %+v with %d", r, w.refusedWith)
}

// refusalError is the policy's answer. An admission webhook may give any code.
func (w *world) refusalError(name string) error {
	code := cmp.Or(w.refusedWith, http.StatusForbidden)
	w.fault(w.writer.name, fmt.Sprint("is refused with ", code))
	return apierrors.NewGenericServerResponse(code, http.MethodPatch, schema.GroupResource{}, name, "denied by a policy", 0, false)
}

// throttle has the API server answer most calls with 429 for a while.
func (w *world) throttle() {
	w.throttledUntil = w.now.Add(oneOf(w, w.delay(), w.upTo(6*time.Second)))
	w.note(writes, "the API server throttles for %s", w.throttledUntil.Sub(w.now))
}

// A stall holds up the status writes of one pool.
type stall struct {
	pool    string
	until   time.Time
	latency time.Duration
}

// stallPool makes one pool's status writes slow, or hang, for a while.
func (w *world) stallPool() {
	w.stall = stall{oneOf(w, w.pools...), w.now.Add(w.upTo(12 * time.Second)), oneOf(w, 300*time.Millisecond, 2*time.Second, time.Hour)}
	w.fault("pool "+w.stall.pool, "stalls")
}

func (w *world) fault(who, what string) {
	w.tally[what]++
	w.note(writes, "%s %s", who, what)
}
