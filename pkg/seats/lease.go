package seats

import (
	"context"
	"errors"
	"sync"
	"time"

	"seatgate.dev/seatgate/internal/protocol"
)

// clockCheckInterval bounds how long a machine that wakes from sleep trusts a lease that ran out.
const clockCheckInterval = time.Second

// Lease holds seats, and renews itself until it is released or lost. It is safe for concurrent use.
type Lease struct {
	claim    Claim
	ctx      context.Context // Returned by Context.
	end      context.CancelCauseFunc
	routines sync.WaitGroup

	mutex   sync.Mutex
	grant   Grant
	renewed time.Time // When the last good renewal was sent. The operator saw it later.
	failure error     // Of the latest renewal.

	releasing sync.Mutex
	released  bool
}

func startLease(ctx context.Context, claim Claim, grant Grant, sent time.Time) *Lease {
	lease := &Lease{claim: claim, grant: grant, renewed: sent}
	lease.ctx, lease.end = context.WithCancelCause(context.WithoutCancel(ctx))
	lease.routines.Go(lease.keepRenewing)
	lease.routines.Go(lease.watchClock)
	return lease
}

// Context ends when the seats must no longer be used. If renewals fail, that is a fifth of the
// lease's duration before [Lease.Expires]. Its [context.Cause] is [ErrLeaseLost] or [ErrReleased].
func (l *Lease) Context() context.Context {
	return l.ctx
}

// Grant is what the lease holds, as of its last renewal.
func (l *Lease) Grant() Grant {
	grant, _, _ := l.state()
	return grant
}

// Expires is the earliest that the seats can go to someone else if no renewal arrives.
func (l *Lease) Expires() time.Time {
	grant, renewed, _ := l.state()
	return renewed.Add(grant.LeaseDuration)
}

// Release ends the lease's context and gives the seats back. It may be called more than once. If it
// fails, the seats come back when the lease runs out.
func (l *Lease) Release(ctx context.Context) error {
	l.end(ErrReleased)
	l.routines.Wait()
	l.releasing.Lock()
	defer l.releasing.Unlock()
	if l.released {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, protocol.ClientTimeout)
	defer cancel()
	for retries := newRetries(); ; {
		err := l.claim.Release(ctx)
		l.released = err == nil
		if l.released || !protocol.Retryable(err) || retries.spent() || !retries.pause(ctx, err) {
			return err
		}
	}
}

func (l *Lease) state() (grant Grant, renewed time.Time, failure error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.grant, l.renewed, l.failure
}

func (l *Lease) keepRenewing() {
	for {
		grant, renewed, _ := l.state()
		interval := protocol.RenewAfter(grant.LeaseDuration)
		if !sleep(l.ctx, time.Until(renewed.Add(interval))) {
			return
		}
		l.renew(min(interval, protocol.ClientTimeout))
	}
}

// renew tries until it succeeds or the lease ends. Only the news that the seats are gone ends the
// lease early: after any other failure, even a revoked key, they are held until it runs out.
func (l *Lease) renew(timeout time.Duration) {
	for retries := newRetries(); ; {
		err := l.renewOnce(timeout)
		if errors.Is(err, ErrLeaseLost) {
			l.end(err)
		}
		if err == nil || !retries.pause(l.ctx, err) {
			return
		}
	}
}

func (l *Lease) renewOnce(timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(l.ctx, timeout)
	defer cancel()
	sent := time.Now()
	grant, err := l.claim.Renew(ctx)

	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.failure = err
	if err == nil {
		l.grant, l.renewed = grant, sent
	}
	return err
}

// watchClock ends the lease in time, however long a renewal hangs.
func (l *Lease) watchClock() {
	for {
		grant, renewed, failure := l.state()
		left := timeLeft(renewed.Add(grant.LeaseDuration - grant.LeaseDuration/5))
		if left <= 0 {
			l.end(notRenewed(failure))
		}
		if !sleep(l.ctx, min(left, clockCheckInterval)) {
			return
		}
	}
}

// timeLeft uses whichever clock leaves less. The monotonic one stops while a machine sleeps,
// and the wall clock can be set back.
func timeLeft(deadline time.Time) time.Duration {
	return min(time.Until(deadline), time.Until(deadline.Round(0)))
}

func notRenewed(failure error) error {
	if failure == nil {
		return protocol.ErrLeaseLost.Because("it was not renewed in time")
	}
	return protocol.ErrLeaseLost.Because("it was not renewed in time: %w", failure)
}
