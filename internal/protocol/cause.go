// Package protocol is what the HTTP API and the SDK agree on: requests, answers, the causes of a
// refusal and the signed lease. It imports nothing of Kubernetes.
package protocol

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

const problemTypePrefix = "https://seatgate.dev/problems/"

// Cause is one reason for a request to fail. It is both a Go error and a problem type.
type Cause struct { //nolint:errname // It names a sort of failure, as fs.ErrNotExist does.
	name      string
	status    int
	retryable bool
	title     string
}

// The operator's denials.
var (
	ErrExhausted             = &Cause{"seats-exhausted", http.StatusConflict, false, "the pool has too few free seats"}
	ErrLimitReached          = &Cause{"limit-reached", http.StatusConflict, false, "a limit is reached"}
	ErrExceedsCapacity       = &Cause{"exceeds-capacity", http.StatusConflict, false, "the pool could never give that many seats"}
	ErrPoolPaused            = &Cause{"pool-paused", http.StatusConflict, false, "the pool is paused"}
	ErrReportStale           = &Cause{"report-stale", http.StatusConflict, false, "the licence server's report is stale"}
	ErrPoolNotFound          = &Cause{"pool-not-found", http.StatusNotFound, false, "no such pool"}
	ErrNamespaceNotAllowed   = &Cause{"namespace-not-allowed", http.StatusForbidden, false, "the namespace may not use the pool"}
	ErrPriorityClassNotFound = &Cause{"priority-class-not-found", http.StatusNotFound, false, "no such priority class"}
)

// Failures that say nothing about the pool, and may be temporary.
var (
	ErrConflict    = &Cause{"concurrency-conflict", http.StatusConflict, true, "the request is not decided yet"}
	ErrUnavailable = &Cause{"unavailable", http.StatusServiceUnavailable, true, "the service is unavailable"}
	ErrRateLimited = &Cause{"rate-limited", http.StatusTooManyRequests, true, "too many requests"}
)

// Faults of the request, its key or its lease.
var (
	ErrInvalidRequest   = &Cause{"invalid-request", http.StatusBadRequest, false, "the request is not valid"}
	ErrBodyTooLarge     = &Cause{"body-too-large", http.StatusRequestEntityTooLarge, false, "the body is too large"}
	ErrNoSuchPath       = &Cause{"no-such-path", http.StatusNotFound, false, "no such path"}
	ErrMethodNotAllowed = &Cause{"method-not-allowed", http.StatusMethodNotAllowed, false, "the path does not take that method"}
	ErrInvalidKey       = &Cause{"invalid-key", http.StatusUnauthorized, false, "the licence key is wrong or revoked"}
	ErrKeyExpired       = &Cause{"key-expired", http.StatusUnauthorized, false, "the licence key has expired"}
	ErrForbidden        = &Cause{"forbidden", http.StatusForbidden, false, "the request is not permitted"}
	ErrInvalidLease     = &Cause{"invalid-lease", http.StatusForbidden, false, "the lease is not valid"}
	ErrLeaseLost        = &Cause{"lease-lost", http.StatusGone, false, "the lease is lost"}
)

// Causes lists every cause.
func Causes() []*Cause {
	return []*Cause{
		ErrExhausted, ErrLimitReached, ErrExceedsCapacity, ErrPoolPaused, ErrReportStale, ErrPoolNotFound,
		ErrNamespaceNotAllowed, ErrPriorityClassNotFound, ErrConflict, ErrUnavailable, ErrRateLimited,
		ErrInvalidRequest, ErrBodyTooLarge, ErrNoSuchPath, ErrMethodNotAllowed, ErrInvalidKey, ErrKeyExpired,
		ErrForbidden, ErrInvalidLease, ErrLeaseLost,
	}
}

func (c *Cause) Error() string { return c.title }

// Because wraps c with a detail.
func (c *Cause) Because(format string, args ...any) error {
	return fmt.Errorf("%w: %w", c, fmt.Errorf(format, args...))
}

// CauseOf finds the cause of err. An error without one is a failure of the service.
func CauseOf(err error) *Cause {
	if cause, ok := errors.AsType[*Cause](err); ok {
		return cause
	}
	return ErrUnavailable
}

// Retryable reports whether the request that failed with err may succeed if it is sent again.
func Retryable(err error) bool {
	return CauseOf(err).retryable
}

// Problem is an error as RFC 9457 writes it.
type Problem struct {
	Type      string `json:"type"`
	Title     string `json:"title"`
	Status    int    `json:"status"`
	Detail    string `json:"detail,omitempty"`
	Retryable bool   `json:"retryable"`
}

// ProblemOf describes err.
func ProblemOf(err error) Problem {
	cause := CauseOf(err)
	return Problem{
		Type:      problemTypePrefix + cause.name,
		Title:     cause.title,
		Status:    cause.status,
		Detail:    strings.TrimPrefix(strings.TrimPrefix(err.Error(), cause.title), ": "),
		Retryable: cause.retryable,
	}
}

// Err is the inverse of ProblemOf. A type from a newer server is a cause of its own.
func (p Problem) Err() error {
	cause := &Cause{strings.TrimPrefix(p.Type, problemTypePrefix), p.Status, p.Retryable, p.Title}
	for _, known := range Causes() {
		if known.name == cause.name {
			cause = known
		}
	}
	if p.Detail == "" {
		return cause
	}
	return cause.Because("%s", p.Detail)
}
