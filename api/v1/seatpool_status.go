package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// SeatPoolStatus is what the operator last counted. The counts are true within a second.
type SeatPoolStatus struct {
	// observedGeneration is the generation that this status describes, or -1 before the first.
	// +kubebuilder:default=-1
	// +kubebuilder:validation:Minimum=-1
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`

	// capacity is the permanent seats plus the add-ons in force, and at most what the licence
	// server has issued.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Capacity int64 `json:"capacity"`

	// used is the seats held in this cluster, grants in flight included.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Used int64 `json:"used"`

	// outside is the seats that the licence server has given to others.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Outside int64 `json:"outside"`

	// available is capacity less headroom, outside and used, and never below 0. It is 0 while
	// a stale report stops grants.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Available int64 `json:"available"`

	// waiting is the number of claims and pods that wait for seats of this pool.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Waiting int64 `json:"waiting"`

	// conditions are Ready, Exhausted, Overcommitted, Expiring and, with spec.server, ReportStale.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="self.all(c, c.lastTransitionTime < timestamp('2200-01-01T00:00:00Z'))",message="lastTransitionTime must be an RFC 3339 time before 2200"
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// ledger is the operator's record of the grants in flight. Do not edit or restore it.
	// +optional
	Ledger Ledger `json:"ledger,omitzero"`
}

// Ledger is the record of the grants in flight.
type Ledger struct {
	// stamp is a random value that every write of the ledger changes. A manager that finds a stamp
	// it does not know recounts before it grants.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Stamp string `json:"stamp,omitempty"`

	// holds are the grants that are committed here and not yet seen on their claim or pod.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1024
	// +optional
	Holds []Hold `json:"holds"`
}

// Hold keeps seats for one version of one request until that version is gone. It never changes.
type Hold struct {
	RequestRef `json:",inline"`

	// uid is the UID of the request.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +required
	UID types.UID `json:"uid"`

	// resourceVersion is the version of the request that was decided on. The grant is published
	// on that version or not at all.
	// +kubebuilder:validation:MaxLength=64
	// +required
	ResourceVersion string `json:"resourceVersion"`

	// subject is who the seats are for.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Subject string `json:"subject,omitempty"`

	// claim is the claim that the pod runs on, if any.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Claim string `json:"claim,omitempty"`

	// seats is the request's total in every pool that it names.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	// +required
	Seats []Grant `json:"seats"`

	// doubtful marks seats that an earlier ledger of this pool may have granted, to a request that
	// could not be changed to rule that out. They are counted and never published.
	// +optional
	Doubtful bool `json:"doubtful,omitempty"`
}
