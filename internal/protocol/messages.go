package protocol

import "time"

// The paths of the HTTP API.
const (
	AcquirePath = "/v1/seats/acquire"
	RenewPath   = "/v1/seats/renew"
	ReleasePath = "/v1/seats/release"
	KeysPath    = "/.well-known/jwks.json"
)

// ProblemContentType marks a body as a Problem.
const ProblemContentType = "application/problem+json"

// Each timeout is longer than the one before, so that a client gets an answer before it gives up.
const (
	// DecisionTimeout is the longest that one request waits for the operator's decision.
	DecisionTimeout = 10 * time.Second
	// ServerTimeout is the longest that the server works on one request.
	ServerTimeout = 15 * time.Second
	// ClientTimeout is the longest that a client waits for one answer.
	ClientTimeout = 20 * time.Second
)

// DefaultLeaseDuration is the length of a lease, unless the request gives one.
const DefaultLeaseDuration = time.Minute

// RetryAfter is how long a client that is rate limited should pause.
const RetryAfter = time.Second

// RenewAfter is how long after one renewal the next is due. It leaves time for a second try.
func RenewAfter(leaseDuration time.Duration) time.Duration {
	return leaseDuration / 3
}

// Holder identifies one claim among those of a licence key.
type Holder struct {
	Product  string `json:"product,omitempty"`
	Machine  string `json:"machine,omitempty"`
	Instance string `json:"instance,omitempty"`
}

// ProductSeats is a number of seats of one product.
type ProductSeats struct {
	Product       string `json:"product"`
	Seats         int32  `json:"seats"`
	FromAllowance int32  `json:"fromAllowance,omitempty"`
}

// AcquireRequest is the body sent to AcquirePath.
type AcquireRequest struct {
	Holder
	LicenseKey   string         `json:"licenseKey"`
	Seats        *int32         `json:"seats,omitempty"`
	With         []ProductSeats `json:"with,omitempty"`
	Wait         bool           `json:"wait,omitempty"`
	LeaseSeconds *int32         `json:"leaseSeconds,omitempty"`
}

// RenewRequest is the body sent to RenewPath.
type RenewRequest struct {
	LicenseKey string `json:"licenseKey"`
	Lease      string `json:"lease"`
	Nonce      string `json:"nonce,omitempty"`
}

// ReleaseRequest is the body sent to ReleasePath. It gives either a lease or a holder.
type ReleaseRequest struct {
	Holder
	LicenseKey string `json:"licenseKey"`
	Lease      string `json:"lease,omitempty"`
}

// Granted answers a request that holds its seats. All but Lease repeats what Lease says.
type Granted struct {
	Lease        string         `json:"lease"`
	ExpiresAt    time.Time      `json:"expiresAt"`
	LeaseSeconds int32          `json:"leaseSeconds"`
	Granted      []ProductSeats `json:"granted"`
}

// Waiting answers a request that has a place in the queue.
type Waiting struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}
