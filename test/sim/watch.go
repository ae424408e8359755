package main

import (
	"reflect"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"seatgate.dev/seatgate/internal/controller"
)

// A watch carries one kind to one manager, in order and at its own pace.
type watch struct {
	manager *manager
	kind    kind
	pending []message
	update  func(change)
	replace func(objects []client.Object, version string)
}

type message struct {
	// since is the time of the oldest write that the manager learns of by it.
	since   time.Time
	deliver func()
}

func startWatch[T client.Object](m *manager, handler *controller.Handler[T]) {
	s := &watch{manager: m, kind: reflect.TypeFor[T]()}
	s.update = func(c change) {
		if c.deleted || ended(c.object) {
			handler.Delete(c.object.(T))
		} else {
			handler.Update(c.object.(T))
		}
	}
	s.replace = func(objects []client.Object, version string) { handler.Replace(typed[T](objects), version) }
	m.watches[s.kind], m.watchOrder = s, append(m.watchOrder, s)
	// A first list may be served from a cache that is behind.
	s.relist(max(1, len(m.world.history)-oneOf(m.world, 0, 0, 3, 10)))
}

// ended reports whether an object is a pod that the manager's field selector leaves out.
func ended(object client.Object) bool {
	pod, ok := object.(*corev1.Pod)
	return ok && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed)
}

// relist drops what was on its way, and sends a snapshot as of a revision and all that came after.
func (s *watch) relist(revision int) {
	w := s.manager.world
	since := w.now
	if len(s.pending) > 0 {
		since, s.pending = s.pending[0].since, s.pending[:1] // Its delivery is scheduled.
	}
	past := newStore(nil, nil)
	for _, c := range w.history[:revision] {
		past.apply(c)
	}
	objects := slices.DeleteFunc(past.list(s.kind), ended)
	snapshot := message{since, func() {
		w.note(steps, "%s is given every %s as of %d", s.manager.name, s.kind.Elem().Name(), revision)
		s.replace(objects, strconv.Itoa(revision))
	}}
	if len(s.pending) > 0 {
		s.pending[0] = snapshot
	} else {
		s.send(snapshot)
	}
	for _, c := range w.history[revision:] {
		if keyOf(c.object).kind == s.kind {
			s.offer(c)
		}
	}
}

// stall delivers nothing for a while, unless something is on its way already.
func (s *watch) stall(d time.Duration) {
	if len(s.pending) == 0 {
		s.pending = []message{{s.manager.world.now, func() {}}}
		s.manager.after(d, s.deliver)
	}
}

func watchOf[T client.Object](m *manager) *watch { return m.watches[reflect.TypeFor[T]()] }

func (s *watch) offer(c change) {
	s.send(message{c.at, func() {
		s.manager.world.note(steps, "%s sees revision %s", s.manager.name, c.object.GetResourceVersion())
		s.update(c)
	}})
}

func (s *watch) send(m message) {
	if s.pending = append(s.pending, m); len(s.pending) == 1 {
		s.manager.after(s.manager.world.latencyOn(s.kind.Elem().Name()), s.deliver)
	}
}

// deliver hands over the next message. A backlog drains faster than it builds up.
func (s *watch) deliver() {
	w, next := s.manager.world, s.pending[0]
	s.pending = s.pending[1:]
	next.deliver()
	if len(s.pending) > 0 {
		s.manager.after(min(w.latency(), w.latency()), s.deliver)
	}
}
