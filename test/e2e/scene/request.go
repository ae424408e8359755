package scene

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Request is a claim or a pod that has been created.
type Request struct {
	Name string
	kind v1.RequestKind
	s    *Scene
}

// Ask creates a claim or a pod, as the scene's Kind says.
func (s *Scene) Ask(need Need) Request {
	s.t.Helper()
	return s.Submit(s.NewRequest(need))
}

// PodOn creates a pod that runs on a claim.
func (s *Scene) PodOn(claim Request) Request {
	s.t.Helper()
	return s.Submit(s.NewPod(OnClaim(claim.Name)))
}

// Submit creates a claim or a pod.
func (s *Scene) Submit(object client.Object) Request {
	s.t.Helper()
	s.Create(object)
	return s.Request(object)
}

// Request refers to a claim or a pod of the scene's namespace.
func (s *Scene) Request(object client.Object) Request {
	if _, ok := object.(*corev1.Pod); ok {
		return Request{Name: object.GetName(), kind: v1.KindPod, s: s}
	}
	return Request{Name: object.GetName(), kind: v1.KindClaim, s: s}
}

// Object returns an empty claim or pod with the request's name.
func (r Request) Object() client.Object {
	name := metav1.ObjectMeta{Namespace: r.s.Namespace, Name: r.Name}
	if r.kind == v1.KindPod {
		return &corev1.Pod{ObjectMeta: name}
	}
	return &v1.SeatClaim{ObjectMeta: name}
}

// Claim reads a request that is a claim.
func (r Request) Claim() *v1.SeatClaim {
	r.s.t.Helper()
	claim := &v1.SeatClaim{ObjectMeta: metav1.ObjectMeta{Namespace: r.s.Namespace, Name: r.Name}}
	r.s.Must(r.s.Reload(claim))
	return claim
}

// Pod reads a request that is a pod.
func (r Request) Pod() *corev1.Pod {
	r.s.t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: r.s.Namespace, Name: r.Name}}
	r.s.Must(r.s.Reload(pod))
	return pod
}

// Granted waits until the request holds all that it asks for.
func (r Request) Granted() Request {
	r.s.t.Helper()
	return r.Says(v1.ReasonGranted)
}

// Waits waits until the request says that it is held back for a reason.
func (r Request) Waits(reason string) Request {
	r.s.t.Helper()
	return r.Says(reason)
}

// Says waits until the request gives a reason, with each of the parts in its message.
func (r Request) Says(want string, parts ...string) Request {
	r.s.t.Helper()
	r.s.Eventually(func() error {
		object := r.Object()
		if err := r.s.Reload(object); err != nil {
			return err
		}
		reason, message := Standing(object)
		lacking := slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(message, part) })
		return Expect(reason == want && !lacking, "%s %s: want %s %q, got %q: %s", r.kind, r.Name, want, parts, reason, message)
	})
	return r
}

// Holds waits until a claim is in a phase with that many seats of its first pool.
func (r Request) Holds(phase v1.ClaimPhase, seats int32) Request {
	r.s.t.Helper()
	r.s.Eventually(func() error {
		got := r.Claim().Status
		return Expect(got.Phase == phase && got.Seats == seats && (seats == 0) == (len(got.Granted) == 0),
			"claim %s: want %s with %d seats, got %+v", r.Name, phase, seats, got)
	})
	return r
}

// Edit merges YAML into the request's spec.
func (r Request) Edit(spec string) Request {
	r.s.t.Helper()
	r.s.Patch(r.Object(), "spec: "+spec)
	return r
}

// EditStatus merges YAML into the request's status.
func (r Request) EditStatus(status string) {
	r.s.t.Helper()
	r.s.Must(r.s.Plane.Client.Status().Patch(r.s.t.Context(), r.Object(), r.s.MergePatch("status: "+status)))
}

// Delete deletes the request.
func (r Request) Delete() {
	r.s.t.Helper()
	r.s.Delete(r.Object())
}

// Ends gives a pod a final phase, as its kubelet would.
func (r Request) Ends(phase corev1.PodPhase) {
	r.s.t.Helper()
	r.EditStatus("{phase: " + string(phase) + "}")
}

// Standing is what a claim or a pod says of itself: Granted, why it waits, or nothing yet.
func Standing(object client.Object) (reason, message string) {
	switch request := object.(type) {
	case *corev1.Pod:
		if Gates(request) == 0 {
			return v1.ReasonGranted, ""
		}
		reason, message, _ = strings.Cut(request.Annotations[v1.WaitingAnnotation], ": ")
	case *v1.SeatClaim:
		ready := meta.FindStatusCondition(request.Status.Conditions, v1.ConditionReady)
		current := ready != nil && request.Status.ObservedGeneration == request.Generation
		if current && (ready.Status == metav1.ConditionTrue) == (ready.Reason == v1.ReasonGranted) {
			return ready.Reason, ready.Message
		}
	}
	return reason, message
}

// Gates is how many times a pod has Seatgate's scheduling gate.
func Gates(pod *corev1.Pod) int {
	return len(slices.DeleteFunc(slices.Clone(pod.Spec.SchedulingGates), func(gate corev1.PodSchedulingGate) bool {
		return gate.Name != v1.SchedulingGate
	}))
}

// Holding reports whether a claim or a pod holds seats.
func Holding(object client.Object) bool {
	switch request := object.(type) {
	case *corev1.Pod:
		return Gates(request) == 0 && request.Status.Phase != corev1.PodSucceeded && request.Status.Phase != corev1.PodFailed
	case *v1.SeatClaim:
		return len(request.Status.Granted) > 0
	}
	return false
}

// Decided waits until the request gives any reason, and returns it.
func (r Request) Decided() (reason string) {
	r.s.t.Helper()
	r.s.Eventually(func() error {
		object := r.Object()
		r.s.Must(r.s.Reload(object))
		reason, _ = Standing(object)
		return Expect(reason != "", "%s %s has no answer", r.kind, r.Name)
	})
	return reason
}
