package scene

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// Need is what a claim, or a pod, asks for.
type Need v1.SeatClaimSpec

// And adds the seats of another pool.
func (n Need) And(other Need) Need {
	n.With = append(slices.Clone(n.With), v1.PoolSeats{Pool: other.Pool, Seats: other.Seats})
	return n
}

// For names the subject.
func (n Need) For(subject string) Need {
	n.Subject = subject
	return n
}

// At names the PriorityClass.
func (n Need) At(class string) Need {
	n.PriorityClassName = class
	return n
}

// OrFail asks never to wait.
func (n Need) OrFail() Need {
	n.WhenExhausted = v1.WhenExhaustedFail
	return n
}

// Leased gives a claim a lease.
func (n Need) Leased(duration v1.Duration) Need {
	n.LeaseDuration = duration
	return n
}

// Labels are the labels by which a pod asks for the seats.
func (n Need) Labels() map[string]string {
	labels := map[string]string{}
	for _, part := range append([]v1.PoolSeats{{Pool: n.Pool, Seats: n.Seats}}, n.With...) {
		labels[v1.PoolLabelPrefix+part.Pool] = strconv.Itoa(int(part.Seats))
	}
	return labels
}

// OnClaim are the labels by which a pod runs on a claim.
func OnClaim(name string) map[string]string { return map[string]string{v1.ClaimLabel: name} }

// NewRequest returns a claim or a pod, as the scene's Kind says, and does not create it.
func (s *Scene) NewRequest(need Need) client.Object {
	if s.Kind == v1.KindPod {
		return s.NewPodFor(need)
	}
	return s.NewClaim(need)
}

// NewRequests returns n of NewRequest.
func (s *Scene) NewRequests(n int, need Need) []client.Object {
	return Times(n, func() client.Object { return s.NewRequest(need) })
}

// Times collects n results of next.
func Times[T any](n int, next func() T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = next()
	}
	return all
}

// NewClaim returns a claim and does not create it.
func (s *Scene) NewClaim(need Need) *v1.SeatClaim {
	return &v1.SeatClaim{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.NextName()}, Spec: v1.SeatClaimSpec(need)}
}

// NewPod returns a pod with labels and does not create it.
func (s *Scene) NewPod(labels map[string]string) *corev1.Pod {
	return controlplane.NewPod(s.Namespace, s.NextName(), labels)
}

// NewPodFor returns a pod that asks for seats of its own, and does not create it.
func (s *Scene) NewPodFor(need Need) *corev1.Pod {
	pod := s.NewPod(need.Labels())
	pod.Spec.PriorityClassName = need.PriorityClassName
	if need.Subject != "" {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1.SubjectAnnotation, need.Subject)
	}
	if need.WhenExhausted != "" {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1.WhenExhaustedAnnotation, string(need.WhenExhausted))
	}
	return pod
}
