package claims

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/protocol"
)

// denial is the error for the Ready condition of a refused claim.
func denial(ready metav1.Condition) error {
	cause, known := map[string]*protocol.Cause{
		v1.ReasonPoolExhausted:         protocol.ErrExhausted,
		v1.ReasonQueued:                protocol.ErrExhausted,
		v1.ReasonLimitReached:          protocol.ErrLimitReached,
		v1.ReasonExceedsCapacity:       protocol.ErrExceedsCapacity,
		v1.ReasonPoolNotFound:          protocol.ErrPoolNotFound,
		v1.ReasonNamespaceNotAllowed:   protocol.ErrNamespaceNotAllowed,
		v1.ReasonPoolPaused:            protocol.ErrPoolPaused,
		v1.ReasonReportStale:           protocol.ErrReportStale,
		v1.ReasonPriorityClassNotFound: protocol.ErrPriorityClassNotFound,
	}[ready.Reason]
	if !known { // A newer operator's reason must not pass for a full pool.
		return protocol.ErrForbidden.Because("%s: %s", ready.Reason, ready.Message)
	}
	return cause.Because("%s", ready.Message)
}

// apiFailure wraps an error of the Kubernetes API in a protocol.Cause. It leaves nil as it is.
func apiFailure(err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		return protocol.ErrInvalidRequest.Because("%w", err)
	case apierrors.IsNotFound(err):
		return protocol.ErrInvalidRequest.Because("the namespace is missing, or Seatgate is not installed: %w", err)
	case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
		return protocol.ErrForbidden.Because("%w", err)
	case apierrors.IsConflict(err):
		return protocol.ErrConflict.Because("%w", err)
	case apierrors.IsTooManyRequests(err):
		return protocol.ErrRateLimited.Because("%w", err)
	}
	return protocol.ErrUnavailable.Because("%w", err)
}
