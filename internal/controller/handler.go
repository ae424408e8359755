package controller

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
	"seatgate.dev/seatgate/internal/scheduler"
)

var errRewound = errors.New("the API server's resource versions went backwards, as after a restore of etcd: restart to count afresh")

// Handlers are the watches that an Engine needs. Pods takes the managed pods that have not ended.
type Handlers struct {
	Pools           *Handler[*v1.SeatPool]
	Claims          *Handler[*v1.SeatClaim]
	Pods            *Handler[*corev1.Pod]
	Reports         *Handler[*v1.SeatReport]
	Namespaces      *Handler[*corev1.Namespace]
	PriorityClasses *Handler[*schedulingv1.PriorityClass]
}

// Handler takes one kind's watch: a list, then events in order, then perhaps another list. The
// Engine keeps parts of the objects, which must not change afterwards.
type Handler[O metav1.Object] struct {
	engine *Engine
	versionTracker
	// read cuts an object down, and returns what enters it in the Ledger.
	read func(O) func()
	// watched is the version of the watch's last event or list.
	watched string
}

func newHandler[O metav1.Object](e *Engine, read func(O) func(), remove func(types.NamespacedName)) *Handler[O] {
	return &Handler[O]{engine: e, read: read, versionTracker: versionTracker{versions: map[types.NamespacedName]string{}, remove: remove}}
}

// Update takes the event of an object that was added or changed.
func (h *Handler[O]) Update(object O) {
	s := h.observe(object)
	h.engine.update(func() {
		h.watched = s.version
		h.fromWatch(s)
	})
}

// Delete takes the event of an object that was deleted, with the version of its deletion.
func (h *Handler[O]) Delete(object O) {
	h.engine.update(func() {
		h.watched = object.GetResourceVersion()
		h.deleted(nameOf(object), h.watched)
	})
}

// Replace takes a list of every object.
func (h *Handler[O]) Replace(objects []O, version string) {
	all := make([]observation, len(objects))
	for i, object := range objects {
		all[i] = h.observe(object)
	}
	h.replaceObserved(all, version)
}

func (h *Handler[O]) replaceObserved(all []observation, version string) {
	h.engine.update(func() {
		h.engine.expectNotBefore(h.watched, version)
		h.watched = version
		h.replace(all, version)
	})
}

func (h *Handler[O]) observe(object O) observation {
	return observation{name: nameOf(object), version: object.GetResourceVersion(), applyToLedger: h.read(object)}
}

func nameOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// expectNotBefore stops the Engine if the store has gone back in time. Its version trackers would ignore
// all that it says from then on.
func (e *Engine) expectNotBefore(known, version string) {
	if known != "" && newer(known, version) {
		e.fatal = errRewound
	}
}

func (e *Engine) synced() bool {
	return e.Pools.watched != "" && e.Claims.watched != "" && e.Pods.watched != "" &&
		e.Reports.watched != "" && e.Namespaces.watched != "" && e.PriorityClasses.watched != ""
}

func (e *Engine) newHandlers() Handlers {
	byName := func(remove func(string)) func(types.NamespacedName) {
		return func(name types.NamespacedName) { remove(name.Name) }
	}
	return Handlers{
		Pools:  newHandler(e, func(pool *v1.SeatPool) func() { return func() { e.ledger.SetPool(pool) } }, byName(e.ledger.DeletePool)),
		Claims: requestHandler(e, v1.KindClaim, ledger.FromClaim),
		Pods:   requestHandler(e, v1.KindPod, func(pod *corev1.Pod) *ledger.Request { return ledger.FromPod(pod, e.config.PrecedeGates...) }),
		Reports: newHandler(e, func(report *v1.SeatReport) func() {
			return func() { e.ledger.SetReport(report) }
		}, byName(e.ledger.DeleteReport)),
		Namespaces: newHandler(e, func(namespace *corev1.Namespace) func() {
			return func() { e.ledger.SetNamespace(namespace.Name, namespace.Labels) }
		}, byName(e.ledger.DeleteNamespace)),
		PriorityClasses: newHandler(e, func(class *schedulingv1.PriorityClass) func() {
			return func() {
				e.ledger.SetPriorityClass(class.Name, scheduler.PriorityClass{Value: class.Value, GlobalDefault: class.GlobalDefault})
			}
		}, byName(e.ledger.DeletePriorityClass)),
	}
}

func requestHandler[O metav1.Object](e *Engine, kind v1.RequestKind, from func(O) *ledger.Request) *Handler[O] {
	read := func(object O) func() {
		r := from(object)
		return func() { e.setRequest(r) }
	}
	return newHandler(e, read, func(name types.NamespacedName) {
		e.removeRequest(v1.RequestRef{Kind: kind, Namespace: name.Namespace, Name: name.Name})
	})
}

func (e *Engine) setRequest(r *ledger.Request) {
	old := e.ledger.Request(r.RequestRef)
	if old != nil && old.UID != r.UID {
		e.removeRequest(r.RequestRef)
		old = nil
	}
	switch e.ledger.SetRequest(r); {
	case old == nil:
		e.recordHolding(r, nil, r.Has)
	case len(r.Has) == 0: // Only the old version says when the seats were granted.
		e.recordHolding(old, old.Has, nil)
	default:
		e.recordHolding(r, old.Has, r.Has)
	}
}

func (e *Engine) removeRequest(ref v1.RequestRef) {
	r := e.ledger.Request(ref)
	if r == nil {
		return
	}
	e.ledger.DeleteRequest(ref)
	e.recordHolding(r, r.Has, nil)
}

func (e *Engine) recordHolding(r *ledger.Request, before, after scheduler.Seats) {
	if len(before)+len(after) > 0 && e.active() {
		e.config.Recorder.Holding(r, before, after)
	}
}
