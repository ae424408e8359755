package v1

import "time"

// PoolName is the name of a SeatPool.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type PoolName = string

// Instant is an RFC 3339 time, or a date, which means 00:00 UTC on that day. It is a string
// because the schema's own date-time format admits times that Go cannot read.
//
// +kubebuilder:validation:MaxLength=35
// +kubebuilder:validation:Pattern=`^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$`
// +kubebuilder:validation:XValidation:rule="timestamp(size(self) == 10 ? self + 'T00:00:00Z' : self) >= timestamp('1970-01-01T00:00:00Z')",message="must be a date such as 2027-04-01 or a time such as 2027-04-01T09:00:00Z, in 1970 or later"
type Instant string

// NewInstant writes t to the second, in UTC.
func NewInstant(t time.Time) Instant {
	return Instant(t.UTC().Format(time.RFC3339))
}

// Time reads the instant. It is false if the instant is absent or unreadable.
func (i Instant) Time() (time.Time, bool) {
	layout := time.RFC3339
	if len(i) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	t, err := time.Parse(layout, string(i))
	return t, err == nil
}

// Duration is a length of time as Go writes it, such as 90s, 5m or 1h30m, from 5s to 720h. It is a
// string because the schema's own duration format admits units that Go cannot read.
//
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('5s') && duration(self) <= duration('720h')",message="must be a duration from 5s to 720h, in the units s, m and h, such as 90s or 1h30m"
type Duration string

// Value reads the duration. It is zero if the duration is absent or unreadable.
func (d Duration) Value() time.Duration {
	value, _ := time.ParseDuration(string(d)) // Zero on error.
	return value
}

// PoolSeats is a number of seats in one pool.
type PoolSeats struct {
	// pool is the name of a SeatPool.
	// +required
	Pool PoolName `json:"pool"`

	// seats is how many seats, from 1 to 10,000,000.
	// +kubebuilder:default=1
	// +kubebuilder:validation:XValidation:rule="self >= 1 && self <= 10000000",message="must be from 1 to 10000000"
	// +optional
	Seats int32 `json:"seats,omitempty"`
}

// RequestKind is the sort of thing that asks for seats or holds them.
//
// +kubebuilder:validation:Enum=SeatClaim;Pod;Group;Machine
type RequestKind string

// The kinds of request.
const (
	KindClaim RequestKind = "SeatClaim"
	KindPod   RequestKind = "Pod"
)

// The kinds of holder that several requests share. Neither is an object.
const (
	KindGroup   RequestKind = "Group"
	KindMachine RequestKind = "Machine"
)

// RequestRef names a claim or a pod or, where holders are listed, a group or a machine.
type RequestRef struct {
	// kind is SeatClaim or Pod. In a report it may also be Group or Machine.
	// +required
	Kind RequestKind `json:"kind"`

	// namespace is its namespace.
	// +kubebuilder:validation:MaxLength=63
	// +required
	Namespace string `json:"namespace"`

	// name is its name.
	// +kubebuilder:validation:MaxLength=253
	// +required
	Name string `json:"name"`
}

// String writes the reference as "Pod cae/solver-0".
func (r RequestRef) String() string {
	return string(r.Kind) + " " + r.Namespace + "/" + r.Name
}
