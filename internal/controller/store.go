package controller

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Target is one version of one object. A write to it fails with a conflict if the object has moved
// on, and with not-found if it is gone. An empty Version would make the write unconditional.
type Target struct {
	Namespace, Name, Version string
}

// Annotations are annotations to set. A nil value removes one.
type Annotations map[string]*string

// Store is what the Engine asks of the API server. Errors are the API's own.
type Store interface {
	// ListClaims visits every claim as of one version, which it returns. The list is consistent:
	// it shows every write that ended before the call.
	ListClaims(ctx context.Context, visit func(*v1.SeatClaim)) (string, error)
	// ListPods does the same for the managed pods that have not ended.
	ListPods(ctx context.Context, visit func(*corev1.Pod)) (string, error)

	WritePoolStatus(ctx context.Context, pool Target, status *v1.SeatPoolStatus) (*v1.SeatPool, error)
	// WritePoolConditions replaces the conditions, on any version, and leaves the rest of the status.
	WritePoolConditions(ctx context.Context, pool string, conditions []metav1.Condition) (*v1.SeatPool, error)

	WriteClaimStatus(ctx context.Context, claim Target, status *v1.SeatClaimStatus) (*v1.SeatClaim, error)
	// BumpClaimVersion writes a nonce to the status, where no cap on annotations and few policies reach.
	BumpClaimVersion(ctx context.Context, claim Target, nonce string) (*v1.SeatClaim, error)
	DeleteClaim(ctx context.Context, claim Target) error

	// UngatePod removes the seat gate and no other, and sets annotations, in one write.
	UngatePod(ctx context.Context, pod Target, annotations Annotations) (*corev1.Pod, error)
	AnnotatePod(ctx context.Context, pod Target, annotations Annotations) (*corev1.Pod, error)
	BumpPodVersion(ctx context.Context, pod Target, nonce string) (*corev1.Pod, error)
	// FailPod ends a pod, with a condition whose reason and message become the pod's own.
	FailPod(ctx context.Context, pod Target, denied corev1.PodCondition) (*corev1.Pod, error)
}
