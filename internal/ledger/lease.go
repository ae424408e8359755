package ledger

import (
	"crypto/sha256"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

const (
	// finalClaimLife is how long a leased claim stays to be read after it was denied or expired.
	finalClaimLife = time.Hour
	// A renewal is recorded in the claim's status after half its lease, or recordAfter if that is sooner.
	// So a short lease that is renewed in good time costs no such write.
	recordAfter = 10 * time.Minute
	// clockMargin is how far the clock of the manager that recorded a renewal may be behind this one's.
	clockMargin = time.Minute
)

// A lease is timed from when a manager saw its renewal, never from a time that the holder wrote.
type lease struct {
	duration time.Duration
	renewal  string
	// id names the renewal in the claim's status, and recorded is the last that this manager wrote there.
	id, recorded string
	renewed      time.Time
}

func leaseOf(claim *v1.SeatClaim) lease {
	l := lease{duration: claim.Spec.LeaseDuration.Value(), renewal: claim.Annotations[v1.RenewedAtAnnotation]}
	if l.duration == 0 {
		return l
	}
	// The id includes the time of the last edit. Otherwise a holder that renews with a value that it has used
	// before would match the old record, and expire early.
	var edited int64
	for _, fields := range claim.ManagedFields {
		if fields.Subresource == "" && fields.Time != nil {
			edited = max(edited, fields.Time.Unix())
		}
	}
	l.id = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, edited, ":", l.renewal)))
	return l
}

func (l *lease) inherit(old *claimState, record *v1.Renewal, now time.Time) {
	l.renewed = now
	if old != nil && old.lease.renewal == l.renewal {
		l.renewed, l.recorded = old.lease.renewed, old.lease.recorded
	}
	if record == nil || record.ID != l.id {
		return
	}
	l.recorded = l.id
	if seen, ok := record.SeenAt.Time(); ok && seen.Add(clockMargin).Before(l.renewed) {
		l.renewed = now.Add(seen.Add(clockMargin).Sub(now))
	}
}

// leaseDeadline returns when a claim's lease next needs a write. The zero time means never.
func (l *Ledger) leaseDeadline(r *Request) time.Time {
	if r.claim == nil || r.claim.lease.duration == 0 {
		return time.Time{}
	}
	lease, stalled := &r.claim.lease, meta.FindStatusCondition(r.claim.status.Conditions, v1.ConditionStalled)
	switch final := r.claim.status.Phase.Final(); {
	case !final && lease.recorded != lease.id:
		return lease.renewed.Add(min(lease.duration/2, recordAfter))
	case !final:
		return lease.renewed.Add(lease.duration)
	case r.claim.terminating:
		return time.Time{}
	case stalled != nil:
		return l.monotonic(stalled.LastTransitionTime.Add(finalClaimLife))
	}
	return r.seen.Add(finalClaimLife)
}

// checkLease makes the write that is due at leaseDeadline. It is conditional like any other, so a
// renewal that lands first voids it.
func (l *Ledger) checkLease(r *Request) {
	lease := &r.claim.lease
	switch deadline := l.leaseDeadline(r); {
	case l.now.Before(deadline):
		l.leaseTimers.Set(r, deadline)
	case r.claim.status.Phase.Final():
		l.write(Write{Purpose: Collect, Request: r})
	case l.now.Before(lease.renewed.Add(lease.duration)):
		status := r.statusWith(r.claim.status.Granted)
		status.Renewal = &v1.Renewal{ID: lease.id, SeenAt: v1.NewInstant(lease.renewed)}
		l.write(Write{Purpose: RecordRenewal, Request: r, Status: status})
	default:
		reason := scheduler.Reasonf(v1.ReasonLeaseExpired, "The lease was not renewed within %s. Make a new claim, and change its %s annotation more often.", lease.duration, v1.RenewedAtAnnotation)
		l.write(Write{Purpose: Expire, Request: r, Reason: reason, Status: l.answer(r, v1.PhaseExpired, nil, reason)})
	}
}
