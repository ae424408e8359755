package controller

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

// +kubebuilder:rbac:groups=seatgate.dev,resources=seatpools;seatreports,verbs=get;list;watch
// +kubebuilder:rbac:groups=seatgate.dev,resources=seatpools/status,verbs=patch;update
// +kubebuilder:rbac:groups=seatgate.dev,resources=seatclaims,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups=seatgate.dev,resources=seatclaims/status,verbs=patch
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch;patch
// +kubebuilder:rbac:groups="",resources=pods/status,verbs=patch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch
// +kubebuilder:rbac:groups=scheduling.k8s.io,resources=priorityclasses,verbs=list;watch

// ListClaims implements Store.
func (s *APIStore) ListClaims(ctx context.Context, visit func(*v1.SeatClaim)) (string, error) {
	return s.claims.list(ctx, visit)
}

// ListPods implements Store.
func (s *APIStore) ListPods(ctx context.Context, visit func(*corev1.Pod)) (string, error) {
	return s.pods.list(ctx, visit)
}

// WritePoolStatus implements Store.
func (s *APIStore) WritePoolStatus(ctx context.Context, pool Target, status *v1.SeatPoolStatus) (*v1.SeatPool, error) {
	return apply(ctx, s.pools, pool, patch[none, v1.SeatPoolStatus]{Status: status})
}

// conditionsOnly is a pool's status with only its conditions.
type conditionsOnly struct {
	Conditions []metav1.Condition `json:"conditions"`
}

// WritePoolConditions implements Store.
func (s *APIStore) WritePoolConditions(ctx context.Context, pool string, conditions []metav1.Condition) (*v1.SeatPool, error) {
	return apply(ctx, s.pools, Target{Name: pool}, patch[none, conditionsOnly]{Status: &conditionsOnly{conditions}})
}

// WriteClaimStatus implements Store.
func (s *APIStore) WriteClaimStatus(ctx context.Context, claim Target, status *v1.SeatClaimStatus) (*v1.SeatClaim, error) {
	return apply(ctx, s.claims, claim, patch[none, v1.SeatClaimStatus]{Status: status})
}

// nonceOnly is a claim's status with only its nonce.
type nonceOnly struct {
	Nonce string `json:"nonce"`
}

// BumpClaimVersion implements Store.
func (s *APIStore) BumpClaimVersion(ctx context.Context, claim Target, nonce string) (*v1.SeatClaim, error) {
	return apply(ctx, s.claims, claim, patch[none, nonceOnly]{Status: &nonceOnly{nonce}})
}

// DeleteClaim implements Store.
func (s *APIStore) DeleteClaim(ctx context.Context, claim Target) error {
	options := &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{ResourceVersion: &claim.Version}}
	return s.claims.on(s.claims.rest.Delete(), claim).Body(options).Do(ctx).Error()
}

// gateEdits is a pod spec in a strategic merge patch, which matches gates by name.
type gateEdits struct {
	SchedulingGates []gateEdit `json:"schedulingGates"`
}

type gateEdit struct {
	Name      string `json:"name"`
	Directive string `json:"$patch"`
}

// UngatePod implements Store.
func (s *APIStore) UngatePod(ctx context.Context, pod Target, annotations Annotations) (*corev1.Pod, error) {
	lift := &gateEdits{[]gateEdit{{Name: v1.SchedulingGate, Directive: "delete"}}}
	return apply(ctx, s.pods, pod, patch[gateEdits, none]{Metadata: patchMetadata{Annotations: annotations}, Spec: lift})
}

// AnnotatePod implements Store.
func (s *APIStore) AnnotatePod(ctx context.Context, pod Target, annotations Annotations) (*corev1.Pod, error) {
	return apply(ctx, s.pods, pod, patch[none, none]{Metadata: patchMetadata{Annotations: annotations}})
}

// BumpPodVersion implements Store.
func (s *APIStore) BumpPodVersion(ctx context.Context, pod Target, nonce string) (*corev1.Pod, error) {
	return apply(ctx, s.pods, pod, patch[none, corev1.PodStatus]{Status: &corev1.PodStatus{Message: v1.NoncePrefix + nonce}})
}

// FailPod implements Store.
func (s *APIStore) FailPod(ctx context.Context, pod Target, denied corev1.PodCondition) (*corev1.Pod, error) {
	status := &corev1.PodStatus{Phase: corev1.PodFailed, Reason: denied.Reason, Message: denied.Message, Conditions: []corev1.PodCondition{denied}}
	return apply(ctx, s.pods, pod, patch[none, corev1.PodStatus]{Status: status})
}
