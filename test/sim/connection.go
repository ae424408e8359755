package main

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/controller"
)

// A connection is the controller's Store, on a simulated store.
type connection struct {
	store *store
	// carry makes a call: now, later or never.
	carry func(about refusal, call func() error) error
}

// A refusal names writes to the claims or pods of one name: all of them, or those that only add a note:
// a nonce or an annotation.
type refusal struct {
	name      string
	onlyNotes bool
}

func (r refusal) covers(call refusal) bool {
	return r.name != "" && r.name == call.name && (call.onlyNotes || !r.onlyNotes)
}

// carry decides a call's fate. The caller cannot tell the last three apart.
func (w *world) carry(about refusal, call func() error) error {
	caller, timeout := w.writer, apierrors.NewTimeoutError("no answer", 0)
	switch {
	case w.refused.covers(about):
		return w.refusalError(about.name)
	case w.now.Before(w.throttledUntil) && w.chance(0.8):
		w.fault(caller.name, "is throttled")
		return apierrors.NewTooManyRequests("slow down", oneOf(w, 1, 1, 3))
	case !w.chance(w.failureRate):
		return call()
	}
	switch w.random.IntN(3) {
	case 0:
		w.fault(caller.name, "loses a call")
	case 1:
		w.fault(caller.name, "loses an answer")
		_ = call()
	default:
		w.fault(caller.name, "times out early")
		w.after(w.delay(), func() { w.as(caller, func() { _ = call() }) })
	}
	return timeout
}

func (w *world) as(who writer, do func()) {
	w.writer = who
	do()
	w.writer = writer{}
}

func visitAll[T client.Object](c connection, visit func(T)) (version string, err error) {
	var objects []T
	if err := c.carry(refusal{}, func() error { objects, version = list[T](c.store), c.store.version(); return nil }); err != nil {
		return "", err
	}
	for _, object := range objects {
		if !ended(object) {
			visit(object)
		}
	}
	return version, nil
}

func write[T client.Object](c connection, target controller.Target, onlyNotes bool, edit func(T)) (none T, err error) {
	var written T
	err = c.carry(refusal{target.Name, onlyNotes}, func() (err error) {
		written, err = update(c.store, target.Namespace, target.Name, target.Version, edit)
		return err
	})
	if err != nil {
		return none, err
	}
	return written, nil
}

func annotate(object *metav1.ObjectMeta, annotations controller.Annotations) {
	for key, value := range annotations {
		if value == nil {
			delete(object.Annotations, key)
		} else {
			metav1.SetMetaDataAnnotation(object, key, *value)
		}
	}
}

// toTheSecond keeps only what JSON keeps of the times in some conditions.
func toTheSecond(conditions []metav1.Condition) {
	for i := range conditions {
		conditions[i].LastTransitionTime = conditions[i].LastTransitionTime.Rfc3339Copy()
	}
}

func (c connection) ListClaims(_ context.Context, visit func(*v1.SeatClaim)) (string, error) {
	return visitAll(c, visit)
}

func (c connection) ListPods(_ context.Context, visit func(*corev1.Pod)) (string, error) {
	return visitAll(c, visit)
}

func (c connection) WritePoolStatus(_ context.Context, target controller.Target, status *v1.SeatPoolStatus) (*v1.SeatPool, error) {
	status = status.DeepCopy()
	toTheSecond(status.Conditions)
	return write(c, target, false, func(pool *v1.SeatPool) { pool.Status = *status })
}

func (c connection) WriteClaimStatus(_ context.Context, target controller.Target, status *v1.SeatClaimStatus) (*v1.SeatClaim, error) {
	status = status.DeepCopy()
	toTheSecond(status.Conditions)
	return write(c, target, false, func(claim *v1.SeatClaim) {
		status.Nonce = cmp.Or(status.Nonce, claim.Status.Nonce) // A merge patch keeps what it does not name.
		status.GrantedAt = cmp.Or(status.GrantedAt, claim.Status.GrantedAt)
		status.Renewal = cmp.Or(status.Renewal, claim.Status.Renewal)
		claim.Status = *status
	})
}

func (c connection) BumpClaimVersion(_ context.Context, target controller.Target, nonce string) (*v1.SeatClaim, error) {
	return write(c, target, true, func(claim *v1.SeatClaim) { claim.Status.Nonce = nonce })
}

func (c connection) DeleteClaim(_ context.Context, target controller.Target) error {
	return c.carry(refusal{name: target.Name}, func() error {
		return c.store.delete(key{reflect.TypeFor[*v1.SeatClaim](), target.Namespace, target.Name}, target.Version)
	})
}

func (c connection) UngatePod(_ context.Context, target controller.Target, annotations controller.Annotations) (*corev1.Pod, error) {
	return write(c, target, false, func(pod *corev1.Pod) {
		annotate(&pod.ObjectMeta, annotations)
		pod.Spec.SchedulingGates = slices.DeleteFunc(pod.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) bool { return gate.Name == v1.SchedulingGate })
	})
}

func (c connection) AnnotatePod(_ context.Context, target controller.Target, annotations controller.Annotations) (*corev1.Pod, error) {
	return write(c, target, true, func(pod *corev1.Pod) { annotate(&pod.ObjectMeta, annotations) })
}

func (c connection) BumpPodVersion(_ context.Context, target controller.Target, nonce string) (*corev1.Pod, error) {
	return write(c, target, true, func(pod *corev1.Pod) { pod.Status.Message = v1.NoncePrefix + nonce })
}

func (c connection) FailPod(_ context.Context, target controller.Target, denied corev1.PodCondition) (*corev1.Pod, error) {
	return write(c, target, false, func(pod *corev1.Pod) {
		pod.Status.Phase, pod.Status.Reason, pod.Status.Message = corev1.PodFailed, denied.Reason, denied.Message
		denied.LastTransitionTime = denied.LastTransitionTime.Rfc3339Copy()
		others := slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == denied.Type })
		pod.Status.Conditions = slices.Insert(others, 0, denied)
	})
}

func (c connection) WritePoolConditions(_ context.Context, name string, conditions []metav1.Condition) (*v1.SeatPool, error) {
	conditions = slices.Clone(conditions)
	toTheSecond(conditions)
	return write(c, controller.Target{Name: name}, false, func(pool *v1.SeatPool) { pool.Status.Conditions = conditions })
}
