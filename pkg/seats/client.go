package seats

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seatgate.dev/seatgate/internal/protocol"
)

// Client takes seats. It is safe for concurrent use.
type Client struct {
	transport Transport
}

// NewClient returns a client that works through transport.
func NewClient(transport Transport) *Client {
	return &Client{transport: transport}
}

// Acquire takes the seats of request and returns a lease that renews itself until it is released.
// ctx bounds the wait for the seats, not the lease.
//
// A denial is returned at once. [ErrConflict], [ErrUnavailable] and [ErrRateLimited] are returned
// after five tries, except that a request that waits, and has reached the service, goes on until
// ctx ends.
func (c *Client) Acquire(ctx context.Context, request Request) (*Lease, error) {
	request, err := request.withDefaults()
	if err != nil {
		return nil, err
	}
	claim, err := c.transport.NewClaim(request)
	if err != nil {
		return nil, err
	}
	asking := acquisition{request: request, claim: claim, retries: newRetries()}
	grant, err := asking.await(ctx)
	if err != nil {
		if !IsDenial(err) {
			abandon(ctx, claim)
		}
		return nil, err
	}
	return startLease(ctx, claim, grant, asking.sent), nil
}

// acquisition is the state of one Acquire.
type acquisition struct {
	request Request
	claim   Claim
	retries *retries
	sent    time.Time // Of the latest Ask, from which the lease is timed.
	reason  string    // The last one passed to OnWait.
}

func (a *acquisition) await(ctx context.Context) (Grant, error) {
	var failure error
	for {
		answer, err := a.ask(ctx)
		switch {
		case err == nil && answer.Waiting == nil:
			return answer.Grant, nil
		case ctx.Err() != nil:
			return Grant{}, interrupted(ctx, failure)
		case err == nil:
			a.retries = newRetries()
			a.reportWaiting(*answer.Waiting)
		case !a.mayRetry(err):
			return Grant{}, err
		}
		failure = err
		if !a.retries.pause(ctx, err) {
			return Grant{}, interrupted(ctx, failure)
		}
	}
}

func (a *acquisition) ask(ctx context.Context) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, protocol.ClientTimeout)
	defer cancel()
	a.sent = time.Now()
	answer, err := a.claim.Ask(ctx)
	if err != nil || answer.Waiting != nil {
		return answer, err
	}
	if took := time.Since(a.sent); took > 2*protocol.RenewAfter(answer.Grant.LeaseDuration) {
		return Answer{}, protocol.ErrUnavailable.Because("its answer took %s, most of the lease", took.Round(time.Millisecond))
	}
	return answer, nil
}

func (a *acquisition) mayRetry(err error) bool {
	if a.request.Wait && errors.Is(err, ErrConflict) {
		a.reportWaiting(Waiting{Reason: "Undecided", Message: "The operator has not answered yet."})
	}
	inQueue := a.reason != ""
	return protocol.Retryable(err) && (inQueue || !a.retries.spent())
}

func (a *acquisition) reportWaiting(why Waiting) {
	if why.Reason != a.reason {
		a.reason = why.Reason
		a.request.OnWait(why)
	}
}

// interrupted is the error of a request whose context ended, with the failure before that, if any.
func interrupted(ctx context.Context, failure error) error {
	if failure == nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w: %w", ctx.Err(), failure)
}

// abandon withdraws a claim that may exist although no grant came back. If that fails too, the
// claim's lease ends it.
func abandon(ctx context.Context, claim Claim) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abandonTimeout)
	defer cancel()
	_ = claim.Release(ctx)
}
