package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Mark is the JSON value of a running pod's GrantAnnotation. On a pod that runs on a claim it keeps
// the claim's seats counted for as long as the pod runs, whatever becomes of the claim. On a pod
// with seats of its own the labels are what is counted, unless it had several choices.
//
// +kubebuilder:object:generate=false
type Mark struct {
	// Seats is what the pod, or its claim, was granted.
	Seats []PoolSeats `json:"seats"`
	// Subject is who the seats are for.
	Subject string `json:"subject,omitempty"`
	// At is when the pod was let through, or the first of its group.
	At metav1.Time `json:"at"`
}
