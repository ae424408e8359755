package scheduler

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

// FrontOfQueue is how many of a pool's waiters are looked at again after each change.
const FrontOfQueue = 32

// Condition returns a condition with this reason, as of one generation and one instant.
func (r Reason) Condition(kind string, holds bool, generation int64, now time.Time) metav1.Condition {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	return metav1.Condition{
		Type: kind, Status: status, Reason: r.Code, Message: r.Message,
		ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(now),
	}
}

// Status returns the counts and conditions of a pool that exists, grants in flight included.
func (s *Snapshot) Status(name string) v1.SeatPoolStatus {
	p := s.pools[name]
	status := v1.SeatPoolStatus{
		ObservedGeneration: p.object.Generation,
		Capacity:           p.capacity.seats,
		Used:               p.usage[withAssumed].total,
		Outside:            p.capacity.outside,
		Available:          p.grantable(withAssumed),
		Waiting:            int64(p.waiters.Len() - p.failFast),
		Conditions:         slices.Clone(p.object.Status.Conditions),
	}
	set := func(kind string, state func(*pool) (bool, Reason)) {
		holds, reason := state(p)
		meta.SetStatusCondition(&status.Conditions, reason.Condition(kind, holds, p.object.Generation, s.now))
	}
	set(v1.ConditionReady, ready)
	set(v1.ConditionExhausted, s.exhausted)
	set(v1.ConditionOvercommitted, overcommitted)
	set(v1.ConditionExpiring, s.expiring)
	if p.rules.Server != nil {
		set(v1.ConditionReportStale, reportStale)
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionReportStale)
	}
	return status
}

func (p *pool) stoppedByReport() bool { return p.capacity.stale && !p.rules.observing() }

// grantable is the available seats as users are shown them: none, while a stale report stops grants.
func (p *pool) grantable(v countMode) int64 {
	if p.stoppedByReport() {
		return 0
	}
	return p.available(v)
}

func ready(p *pool) (bool, Reason) {
	switch {
	case p.rules.selectorErr != nil:
		return false, Reasonf(v1.ReasonInvalidSelector, "No namespace may ask until namespaceSelector is mended: %.1000s", p.rules.selectorErr.Error())
	case p.rules.Mode == v1.ModePaused:
		return true, Reason{v1.ReasonPaused, "The pool is counted, and grants nothing new."}
	case p.rules.observing():
		return true, Reason{v1.ReasonObserving, "The pool is counted, and stops nobody."}
	case p.stoppedByReport():
		return false, Reason{v1.ReasonReportStale, "The pool grants no new seat until it has a fresh report from its licence server."}
	}
	return true, Reason{v1.ReasonServing, "The pool is counted, and grants seats."}
}

func (s *Snapshot) exhausted(p *pool) (bool, Reason) {
	switch {
	case p.grantable(withAssumed) == 0:
		return true, Reason{v1.ReasonNoSeatsAvailable, "No seat is available."}
	case s.tooFew(p):
		return true, Reason{v1.ReasonTooFewSeats, "Some seats are free, but a waiting request needs more, or they are set aside for other namespaces or subjects."}
	}
	return false, Reason{v1.ReasonSeatsAvailable, "Seats are available."}
}

// tooFew reports whether a request that keeps the pool's seats, or is at the front of its queue, is
// short of them.
func (s *Snapshot) tooFew(p *pool) bool {
	requests := s.Front(p.name)
	if keepers := p.kept[quota{}]; len(keepers) > 0 && keepers[len(keepers)-1].upTo == everything {
		requests = append(requests, keepers[len(keepers)-1].request)
	}
	return slices.ContainsFunc(requests, func(r *Request) bool {
		return !r.FailFast && slices.ContainsFunc(s.evaluate(new(s.askOf(r)), withAssumed), func(d *demand) bool {
			return d.possible() && d.shortage(withAssumed).code == v1.ReasonPoolExhausted && d.in(p.name).shortage(withAssumed).code != ""
		})
	})
}

func overcommitted(p *pool) (bool, Reason) {
	seats := p.capacity.seats
	if excess := p.usage[withAssumed].total + p.capacity.outside - seats; excess > 0 {
		return true, Reasonf(v1.ReasonUseExceedsCapacity, "Use exceeds the capacity of %d by %d. Nobody is evicted.", seats, excess)
	}
	if p.rules.allowanceTotal > seats {
		return true, Reasonf(v1.ReasonAllowancesExceedCapacity, "The allowances add up to %d, more than the capacity of %d. Not all of them can be drawn.", p.rules.allowanceTotal, seats)
	}
	if over := p.usage[withoutAssumed].overLimit; over > 0 {
		return true, Reasonf(v1.ReasonUseExceedsLimit, "Use is over the limit for %d of its namespaces and subjects. Nobody is evicted.", over)
	}
	return false, Reason{v1.ReasonWithinCapacity, "Use and allowances are within the capacity."}
}

func (s *Snapshot) expiring(p *pool) (bool, Reason) {
	if drop := p.capacity.nextDrop; !drop.from.IsZero() && !drop.from.After(s.now.Add(expiryWarning)) {
		return true, Reasonf(v1.ReasonAddOnExpiring, "Capacity drops to %d at %s.", drop.seats, v1.NewInstant(drop.from))
	}
	return false, Reason{v1.ReasonCapacityStable, "Capacity does not drop within 30 days."}
}

func reportStale(p *pool) (bool, Reason) {
	switch {
	case p.report == nil:
		return true, Reason{v1.ReasonReportMissing, "There is no SeatReport for this pool. Run kubectl seats report."}
	case p.capacity.stale:
		return true, Reasonf(v1.ReasonReportTooOld, "The last report is dated %s, not within %s of now. Run kubectl seats report.", p.report.ObservedAt, p.rules.staleAfter())
	}
	return false, Reason{v1.ReasonReportFresh, "The licence server's report is fresh."}
}
