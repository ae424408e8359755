package ledger

import (
	"strings"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

const (
	// grace is how long a pod waits before it is told why, and how long the view gets to learn of a
	// namespace, a claim or a report that came with a request before the request is denied for it.
	grace = time.Second
	// maxExplaining bounds a pool's writes of reasons in flight, so that they never crowd out grants.
	maxExplaining = 16
)

func (l *Ledger) reasonDue(r *Request) time.Time {
	if r.Kind == v1.KindClaim {
		return l.now
	}
	return r.seen.Add(grace)
}

func (l *Ledger) reasonChanged(r *Request, reason scheduler.Reason) {
	if r.FailFast || !closeEnough(r.LastReason, reason) {
		l.track(r)
	}
}

// closeEnough reports whether two reasons differ only in a way that one freed seat can bring about.
// Deep in a queue that is not worth a write.
func closeEnough(a, b scheduler.Reason) bool {
	return a.WaitsItsTurn() && b.WaitsItsTurn() ||
		a.Code == b.Code && (strings.HasPrefix(a.Message, b.Message) || strings.HasPrefix(b.Message, a.Message))
}

// writeReasons keeps the front of a pool's queue exactly up to date, and then goes on with the requests
// that are new or whose reason has changed.
func (l *Ledger) writeReasons(p *pool) {
	for _, waiter := range l.snapshot.Front(p.name) {
		if r := l.requests[waiter.RequestRef]; p.inFlight[Explain] < maxExplaining && !l.now.Before(l.reasonDue(r)) {
			l.explain(p, r, func(a, b scheduler.Reason) bool { return a == b })
		}
	}
	if p.inFlight[Explain] >= maxExplaining {
		return
	}
	for r := range p.reasons.Due(l.now) {
		if !l.explain(p, r, closeEnough) {
			p.reasons.Set(r, l.now.Add(grace))
		}
		if p.inFlight[Explain] >= maxExplaining {
			return
		}
	}
	l.wakeBy(p, p.reasons.Next())
}

// explain writes why a request waits, unless it says the same already. It is false if that is not known yet.
func (l *Ledger) explain(p *pool, r *Request, same func(a, b scheduler.Reason) bool) bool {
	if r.busy() {
		return true // The end of that write puts it back on the list.
	}
	if g := l.grants[r.RequestRef]; g != nil && g.request != nil {
		return false
	}
	reason := l.snapshot.Why(r.Request).Reason()
	if reason.Code == "" || r.FailFast && !waitsForMissingObject(r, reason) {
		return r.FailFast
	}
	if same(r.LastReason, reason) && !l.claimPoolsOutdated(r) {
		return true
	}
	w := Write{Purpose: Explain, Request: r, Pools: []string{p.name}, Reason: reason}
	switch {
	case r.Claim != "":
		w.ClaimPools = new(l.ClaimPools(r.Request))
	case r.Growing():
		w.Status = l.answer(r, v1.PhaseGranted, r.claim.status.Granted, reason)
	default:
		w.Status = l.answer(r, v1.PhasePending, nil, reason)
	}
	l.write(w)
	return true
}
