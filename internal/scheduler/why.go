package scheduler

import (
	"maps"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Why returns the reason why a request waits, as of the last Schedule on its pools. It is empty if the
// request fits, or is not decided yet.
func (s *Snapshot) Why(r *Request) Reason {
	a := s.askOf(r)
	return s.obstacleTo(r, &a, withAssumed).explain(&a)
}

func (s *Snapshot) obstacleTo(r *Request, a *ask, v countMode) obstacle {
	d, o := s.evaluate(a, v)
	if o.code != "" {
		return o
	}
	o = d.shortage(v)
	if o.code != "" {
		o.standing = !a.failFast && !d.exceedsLimit() && d.shortage(standingOnly).code != ""
		return o
	}
	// What is kept may be in doubt: for a postponed admission, or because of a grant in flight.
	if slices.ContainsFunc(d.needs, func(n need) bool {
		return n.pool.postponed > 0 || n.pool.usage[v].total != n.pool.usage[withAssumed].total
	}) {
		return obstacle{}
	}
	for _, st := range d.steps(v) {
		if st.need > st.roomFor(r) {
			return st.obstacle(v1.ReasonQueued, v1.ReasonQueued)
		}
	}
	return obstacle{}
}

// exceedsLimit reports whether a demand is over a limit all by itself, so that no holder is to blame.
func (d *demand) exceedsLimit() bool {
	return slices.ContainsFunc(d.steps(standingOnly), func(st step) bool {
		owner, limited := st.limit()
		limit, _ := st.pool.rules.limitOn(owner)
		return limited && int64(d.total.In(st.pool.name)) > limit
	})
}

// Denial returns the reason to deny a request that will not wait, and the pool that it is about. It is
// empty unless the request would be refused even if every grant in flight came to nothing.
func (s *Snapshot) Denial(r *Request) (Reason, string) {
	a := s.askOf(r)
	o := s.obstacleTo(r, &a, withoutAssumed)
	if claim := s.requests[r.ClaimRef()]; (o.code == v1.ReasonClaimNotGranted || o.code == v1.ReasonClaimFull) && s.awaitsAnswer(claim) {
		return Reason{}, ""
	}
	return o.explain(&a), o.poolName()
}

// awaitsAnswer reports whether a claim has had no answer, or one that no longer stands.
func (s *Snapshot) awaitsAnswer(claim *Request) bool {
	if !claim.Asking || claim.LastReason.Code == "" || claim.assumed > 0 {
		return claim.Asking
	}
	return s.obstacleTo(claim, new(s.askOf(claim)), withoutAssumed).code == ""
}

// Refusal is Denial for a new pod that is not in the Snapshot, and would join the queue now.
func (s *Snapshot) Refusal(pod *Request) (Reason, string) {
	pod.Created = s.now
	s.newPass(s.PoolsOf(pod)).run(func(Outcome) bool { return true })
	return s.Denial(pod)
}

// explain yields the requests of each class whose reason has changed. Swaps between the reasons that
// come and go with each grant do not count, or one freed seat would yield the whole queue.
func (p *pass) explain(yield func(Outcome) bool) bool {
	var classes []*class
	for _, l := range p.lanes {
		if len(l.unexplained) > 0 && !slices.ContainsFunc(l.pools, func(pool *pool) bool { return pool.postponed > 0 }) {
			classes = slices.AppendSeq(classes, maps.Keys(l.unexplained))
			l.unexplained = map[*class]bool{}
		}
		for _, pool := range l.pools {
			if l.first == nil && l.tooLarge == nil && len(l.unexplained) == 0 {
				delete(pool.awake, l)
			}
		}
	}
	slices.SortFunc(classes, func(a, b *class) int { return QueueOrder(a.first, b.first) })
	for _, c := range classes {
		reason := p.obstacleTo(c.first, &c.ask, withAssumed).explain(&c.ask)
		if reason.Code == c.reported.Code || c.reported.Contended() && reason.WaitsItsTurn() {
			continue
		}
		c.reported = reason
		for _, leaf := range c.children {
			if !yield(Outcome{Request: leaf.first, Reason: reason}) {
				return false
			}
		}
	}
	return true
}
