package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SeatPool is a number of licence seats and the rules for sharing them.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=sp;pool;pools,categories=seats
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Capacity,type=integer,JSONPath=`.status.capacity`
// +kubebuilder:printcolumn:name=Used,type=integer,JSONPath=`.status.used`
// +kubebuilder:printcolumn:name=Outside,type=integer,JSONPath=`.status.outside`,priority=1
// +kubebuilder:printcolumn:name=Available,type=integer,JSONPath=`.status.available`
// +kubebuilder:printcolumn:name=Waiting,type=integer,JSONPath=`.status.waiting`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Exhausted,type=string,JSONPath=`.status.conditions[?(@.type=="Exhausted")].status`
// +kubebuilder:printcolumn:name=Mode,type=string,JSONPath=`.spec.mode`,priority=1
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must have 1 to 63 characters, to fit a label key"
type SeatPool struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the licence contract: how many seats there are and who may have them.
	// +required
	Spec SeatPoolSpec `json:"spec"`

	// status is what the operator last counted.
	// +kubebuilder:default={}
	// +optional
	Status SeatPoolStatus `json:"status,omitzero"`
}

// SeatPoolList is a list of SeatPools.
//
// +kubebuilder:object:root=true
type SeatPoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SeatPool `json:"items"`
}

// SeatPoolSpec is the licence contract.
type SeatPoolSpec struct {
	// seats is the number of permanent seats, from 0 to 10,000,000. Lowering it evicts nobody.
	// +kubebuilder:validation:XValidation:rule="self >= 0 && self <= 10000000",message="must be from 0 to 10000000"
	// +required
	Seats int32 `json:"seats"`

	// addOns are dated seats on top of the permanent ones. At most 256.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:XValidation:rule="self.map(a, a.seats).sum() <= 1000000000",message="the seats must add up to at most 1000000000"
	// +optional
	AddOns []AddOn `json:"addOns,omitempty"`

	// namespaceSelector says which namespaces may ask, in every mode. Absent or empty, all may.
	// +optional
	NamespaceSelector *NamespaceSelector `json:"namespaceSelector,omitempty"`

	// allowances set seats aside from the total for a namespace, or for a subject in it. A subject
	// draws its own allowance, then its namespace's, then the shared seats. At most 1,000.
	// +listType=map
	// +listMapKey=namespace
	// +listMapKey=subject
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:XValidation:rule="self.map(a, a.seats).sum() <= 1000000000",message="the seats must add up to at most 1000000000"
	// +optional
	Allowances []Allowance `json:"allowances,omitempty"`

	// limits are the most that a namespace, or a subject in it, may hold. A namespace limit and a
	// subject limit both apply. Of several of one sort the most exact wins, by namespace first.
	// At most 1,000.
	// +listType=map
	// +listMapKey=namespace
	// +listMapKey=subject
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	Limits []Limit `json:"limits,omitempty"`

	// queueing says who gets a free seat. Ordered keeps seats for the first request that is short
	// of them, so that a large request cannot starve. Backfill lets any request that fits go ahead.
	// +kubebuilder:default=Ordered
	// +optional
	Queueing Queueing `json:"queueing,omitempty"`

	// mode says whether the counts bind. Enforce holds requests to them. Observe counts, reports the
	// excess and stops nobody. Paused grants nothing new.
	// +kubebuilder:default=Enforce
	// +optional
	Mode Mode `json:"mode,omitempty"`

	// podsPerSeat is how many pods of one claim may share a seat, from 1 to 10,000.
	// +kubebuilder:default=1
	// +kubebuilder:validation:XValidation:rule="self >= 1 && self <= 10000",message="must be from 1 to 10000"
	// +optional
	PodsPerSeat int32 `json:"podsPerSeat,omitempty"`

	// countBy says what takes a seat. With Request, each claim, pod or group does. With Machine, the
	// leased claims of one namespace and machine use the most that any of them holds. An edit applies
	// to new claims.
	// +kubebuilder:default=Request
	// +optional
	CountBy CountBy `json:"countBy,omitempty"`

	// server ties the pool to a licence server that others draw on too. The pool then grants only
	// while it has a fresh SeatReport, and leaves room for the outside use in it.
	// +optional
	Server *LicenseServer `json:"server,omitempty"`
}

// Queueing says who gets a free seat.
//
// +kubebuilder:validation:Enum=Ordered;Backfill
type Queueing string

// The ways to queue.
const (
	QueueingOrdered  Queueing = "Ordered"
	QueueingBackfill Queueing = "Backfill"
)

// Mode says whether a pool's counts bind.
//
// +kubebuilder:validation:Enum=Enforce;Observe;Paused
type Mode string

// The modes of a pool.
const (
	ModeEnforce Mode = "Enforce"
	ModeObserve Mode = "Observe"
	ModePaused  Mode = "Paused"
)

// CountBy says what takes a seat.
//
// +kubebuilder:validation:Enum=Request;Machine
type CountBy string

// The ways to count.
const (
	CountByRequest CountBy = "Request"
	CountByMachine CountBy = "Machine"
)

// The entries of a pool's lists are atomic. That keeps its managed fields small, which the API server
// reads and writes at every commit.

// AddOn is a number of seats that are good for a time.
//
// +structType=atomic
// +kubebuilder:validation:XValidation:rule="!has(self.starts) || !has(self.expires) || timestamp(size(self.starts) == 10 ? self.starts + 'T00:00:00Z' : self.starts) < timestamp(size(self.expires) == 10 ? self.expires + 'T00:00:00Z' : self.expires)",message="must be later than starts",fieldPath=".expires"
type AddOn struct {
	// name tells this add-on from the others, such as a purchase order's number.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +required
	Name string `json:"name"`

	// seats is how many seats it adds, from 1 to 10,000,000.
	// +kubebuilder:validation:XValidation:rule="self >= 1 && self <= 10000000",message="must be from 1 to 10000000"
	// +required
	Seats int32 `json:"seats"`

	// starts is the first instant at which the seats count: an RFC 3339 time, or a date, which
	// means 00:00 UTC. Absent, they count from now.
	// +optional
	Starts Instant `json:"starts,omitempty"`

	// expires is the first instant at which the seats no longer count, written like starts.
	// Absent, they never expire. Expiry evicts nobody.
	// +optional
	Expires Instant `json:"expires,omitempty"`
}

// Allowance sets seats aside.
//
// +structType=atomic
type Allowance struct {
	// namespace is the namespace that the seats are for.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +required
	Namespace string `json:"namespace"`

	// subject is the one subject that the seats are for. Empty, they are for the whole namespace.
	// +kubebuilder:default=""
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self != '*'",message="an allowance is for one subject; leave it out to mean the whole namespace"
	// +optional
	Subject string `json:"subject,omitempty"`

	// seats is how many seats are set aside, from 1 to 10,000,000.
	// +kubebuilder:validation:XValidation:rule="self >= 1 && self <= 10000000",message="must be from 1 to 10000000"
	// +required
	Seats int32 `json:"seats"`
}

// Limit is the most that a namespace, or a subject in it, may hold.
//
// +structType=atomic
type Limit struct {
	// namespace is a namespace, or "*" for each namespace.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(\*|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	// +required
	Namespace string `json:"namespace"`

	// subject is a subject, or "*" for each subject. Empty, the limit is on the whole namespace.
	// The requests of a namespace that name no subject count as one subject.
	// +kubebuilder:default=""
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Subject string `json:"subject,omitempty"`

	// seats is the most that may be held, from 1 to 10,000,000.
	// +kubebuilder:validation:XValidation:rule="self >= 1 && self <= 10000000",message="must be from 1 to 10000000"
	// +required
	Seats int32 `json:"seats"`
}

// LicenseServer names a feature on a FlexNet or RLM server.
type LicenseServer struct {
	// feature is the feature or product, as the server spells it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +required
	Feature string `json:"feature"`

	// vendor is the vendor daemon or ISV. It is needed only if two vendors serve one feature name.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Vendor string `json:"vendor,omitempty"`

	// address is where programs find the server, such as 27000@licences.example.com. A pod that is
	// granted seats gets it as the annotation seatgate.dev/server.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.matches('^[[:graph:]]+$') && !self.startsWith('-')",message="must be an address such as 27000@licences.example.com, with no spaces"
	// +optional
	Address string `json:"address,omitempty"`

	// headroom is how many seats to leave for those who check out between two reports.
	// +kubebuilder:validation:XValidation:rule="self >= 0 && self <= 10000000",message="must be from 0 to 10000000"
	// +optional
	Headroom int32 `json:"headroom,omitempty"`

	// staleAfter is the age at which a report stops new grants, from 5s to 720h.
	// +kubebuilder:default="5m"
	// +optional
	StaleAfter Duration `json:"staleAfter,omitempty"`

	// reservedFor names the server's reservation groups that are this cluster's. Seats that the
	// server reserves for any other are outside use. At most 64.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	ReservedFor []string `json:"reservedFor,omitempty"`
}
