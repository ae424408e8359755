package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SeatClaim asks for seats, and holds them from its grant until it is deleted or its lease ends.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=scl;claim;claims,categories=seats
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.seats,statuspath=.status.seats
// +kubebuilder:selectablefield:JSONPath=`.spec.pool`
// +kubebuilder:printcolumn:name=Pool,type=string,JSONPath=`.spec.pool`
// +kubebuilder:printcolumn:name=Seats,type=integer,JSONPath=`.spec.seats`
// +kubebuilder:printcolumn:name=Granted,type=integer,JSONPath=`.status.seats`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Subject,type=string,JSONPath=`.spec.subject`,priority=1
// +kubebuilder:printcolumn:name=Machine,type=string,JSONPath=`.spec.machine`,priority=1
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must have 1 to 63 characters, to fit a label value"
type SeatClaim struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what the claim asks for.
	// +required
	Spec SeatClaimSpec `json:"spec"`

	// status is the answer, and the record of the grant.
	// +kubebuilder:default={}
	// +optional
	Status SeatClaimStatus `json:"status,omitzero"`
}

// SeatClaimList is a list of SeatClaims.
//
// +kubebuilder:object:root=true
type SeatClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SeatClaim `json:"items"`
}

// SeatClaimSpec is what a claim asks for.
//
// +kubebuilder:validation:XValidation:rule="!has(self.with) || self.with.all(w, w.pool != self.pool)",message="must not name spec.pool again",fieldPath=".with"
// +kubebuilder:validation:XValidation:rule="(has(self.with) ? size(self.with) : 0) == (has(oldSelf.with) ? size(oldSelf.with) : 0) && (!has(self.with) || self.with.all(w, oldSelf.with.exists(o, o.pool == w.pool)))",message="the pool names are immutable",fieldPath=".with"
// +kubebuilder:validation:XValidation:rule=`(has(self.subject) ? self.subject : "") == (has(oldSelf.subject) ? oldSelf.subject : "")`,message="is immutable",fieldPath=".subject"
// +kubebuilder:validation:XValidation:rule="has(self.leaseDuration) == has(oldSelf.leaseDuration) && (!has(self.leaseDuration) || duration(self.leaseDuration) == duration(oldSelf.leaseDuration))",message="is immutable",fieldPath=".leaseDuration"
type SeatClaimSpec struct {
	// pool is the SeatPool to draw on. It need not exist yet. Immutable.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	// +required
	Pool PoolName `json:"pool"`

	// seats is how many seats to take from pool, from 1 to 10,000,000. A smaller count frees seats
	// as far as the claim's running pods allow. A larger one keeps what it has and waits for the rest.
	// +kubebuilder:default=1
	// +kubebuilder:validation:XValidation:rule="self >= 1 && self <= 10000000",message="must be from 1 to 10000000"
	// +optional
	Seats int32 `json:"seats,omitempty"`

	// with are seats in up to 7 more pools. The claim gets all of its seats or none. The counts can
	// be edited; the pool names cannot.
	// +listType=map
	// +listMapKey=pool
	// +kubebuilder:validation:MaxItems=7
	// +optional
	With []PoolSeats `json:"with,omitempty"`

	// subject is who the seats are for: a free-form name within the namespace, which a pool's
	// allowances and limits can refer to. Immutable.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Subject string `json:"subject,omitempty"`

	// machine is the host that uses the seats, when that is no pod. Its checkouts on a licence
	// server are then not counted as outside use. In a pool with countBy: Machine, the leased claims of
	// one machine share their seats.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Machine string `json:"machine,omitempty"`

	// priorityClassName names the PriorityClass that gives the claim its place in the queue.
	// Absent, the claim has the cluster's default priority, as a pod would. So it has with a class of
	// Kubernetes' own, whose name starts with "system-".
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// whenExhausted says what to do if the seats cannot be had now. Wait joins the queue. Fail makes
	// the claim Denied, which is final. Either way it waits for a pool or a PriorityClass that does
	// not exist yet.
	// +kubebuilder:default=Wait
	// +optional
	WhenExhausted WhenExhausted `json:"whenExhausted,omitempty"`

	// leaseDuration, from 5s to 720h, makes the claim expire unless its seatgate.dev/renewed-at
	// annotation changes that often. It runs while the claim waits, too. Immutable.
	// +optional
	LeaseDuration Duration `json:"leaseDuration,omitempty"`
}

// WhenExhausted says what a request does if its seats cannot be had now.
//
// +kubebuilder:validation:Enum=Wait;Fail
type WhenExhausted string

// The answers to exhaustion.
const (
	WhenExhaustedWait WhenExhausted = "Wait"
	WhenExhaustedFail WhenExhausted = "Fail"
)

// ClaimPhase is where a claim stands.
//
// +kubebuilder:validation:Enum=Pending;Granted;Denied;Expired
type ClaimPhase string

// The phases of a claim.
const (
	PhasePending ClaimPhase = "Pending"
	PhaseGranted ClaimPhase = "Granted"
	PhaseDenied  ClaimPhase = "Denied"
	PhaseExpired ClaimPhase = "Expired"
)

// Final reports whether a claim in this phase can never hold seats again.
func (p ClaimPhase) Final() bool {
	return p == PhaseDenied || p == PhaseExpired
}

// SeatClaimStatus is the answer to a claim.
type SeatClaimStatus struct {
	// observedGeneration is the generation that this status describes, or -1 before the first.
	// +kubebuilder:default=-1
	// +kubebuilder:validation:Minimum=-1
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`

	// phase is Pending, Granted, Denied or Expired. The last two are final.
	// +kubebuilder:default=Pending
	// +optional
	Phase ClaimPhase `json:"phase,omitempty"`

	// seats is how many seats of spec.pool the claim holds.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10000000
	// +optional
	Seats int32 `json:"seats"`

	// granted is what the claim holds in each pool. It is the record that use is counted from.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Granted []Grant `json:"granted"`

	// grantedAt is when the claim was first given seats. A resize does not change it.
	// +optional
	GrantedAt Instant `json:"grantedAt,omitempty"`

	// conditions are Ready, whose reason and message say why the claim waits, and Stalled once it
	// is Denied or Expired.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="self.all(c, c.lastTransitionTime < timestamp('2200-01-01T00:00:00Z'))",message="lastTransitionTime must be an RFC 3339 time before 2200"
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// renewal records a lease that has gone unrenewed for a while, so that a restart of the operator
	// does not start the lease again.
	// +optional
	Renewal *Renewal `json:"renewal,omitempty"`

	// nonce is a random value that Seatgate writes to cancel a grant that it had begun. You can ignore it.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Nonce string `json:"nonce,omitempty"`
}

// Renewal is when the operator saw one renewal of a lease.
type Renewal struct {
	// id is a hash that tells this renewal from later ones.
	// +kubebuilder:validation:MaxLength=64
	// +required
	ID string `json:"id"`

	// seenAt is when the operator first saw it.
	// +required
	SeenAt Instant `json:"seenAt"`
}

// Grant is what a claim holds in one pool.
type Grant struct {
	// pool is the name of the SeatPool.
	// +required
	Pool PoolName `json:"pool"`

	// seats is how many seats are held.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000000
	// +required
	Seats int32 `json:"seats"`

	// fromAllowance is how many of them came from an allowance when they were granted. It is for
	// information and is never counted from.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10000000
	// +optional
	FromAllowance int32 `json:"fromAllowance,omitempty"`

	// machine is set if the pool counted by machine when the claim was first granted. The seats are
	// shared with the other grants that have the same one, whatever the claim or the pool says later.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Machine string `json:"machine,omitempty"`
}
