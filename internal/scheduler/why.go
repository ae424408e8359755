package scheduler

import (
	"fmt"
	"maps"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// A Cause is why one choice of a request cannot be granted.
type Cause struct {
	Reason
	// Choice is empty if the cause stops the request as a whole. Pool is the one that it is about, if any.
	Choice Seats
	Pool   string
}

// Causes has a Cause for each choice. It is empty if the request fits, or is not decided yet.
type Causes []Cause

// Reason sums the causes up, under the code of the first that could go away by itself.
func (causes Causes) Reason() Reason {
	switch len(causes) {
	case 0:
		return Reason{}
	case 1:
		return causes[0].Reason
	}
	reason := Reason{causes[max(0, slices.IndexFunc(causes, Cause.Contended))].Code, "None of its choices can be granted."}
	for _, cause := range causes {
		reason.Message += fmt.Sprintf(" For %s: %s", cause.Choice, cause.Message)
	}
	return reason
}

// Why returns why a request waits, as of the last Schedule on its pools.
func (s *Snapshot) Why(r *Request) Causes {
	return s.causes(r, new(s.askOf(r)), withAssumed)
}

func (s *Snapshot) causes(r *Request, a *ask, v countMode) (causes Causes) {
	for _, d := range s.evaluate(a, v) {
		o := d.obstacleTo(r, v)
		if o.code == "" || o.code == undecided {
			return nil
		}
		causes = append(causes, Cause{o.explain(a, d), d.total, o.poolName()})
	}
	return causes
}

func (d *demand) obstacleTo(r *Request, v countMode) obstacle {
	if !d.possible() {
		return d.obstacle
	}
	if o := d.shortage(v); o.code != "" {
		o.standing = !r.FailFast && !d.exceedsLimit() && d.shortage(standingOnly).code != ""
		return o
	}
	// What is kept may be in doubt: for a postponed admission, or because of a grant in flight.
	if slices.ContainsFunc(d.needs, func(n need) bool {
		return n.pool.postponed > 0 || n.pool.usage[v].total != n.pool.usage[withAssumed].total
	}) {
		return obstacle{}
	}
	if st := firstThat(d.steps(v), (*step).shortFor, r); st != nil {
		return st.obstacle(v1.ReasonQueued, v1.ReasonQueued)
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

// Denial returns why a request that will not wait is to be denied. It is empty unless the request would
// be refused even if every grant in flight in its pools came to nothing.
func (s *Snapshot) Denial(r *Request) Causes {
	causes := s.causes(r, new(s.askOf(r)), withoutAssumed)
	if code := causes.Reason().Code; (code == v1.ReasonClaimNotGranted || code == v1.ReasonClaimFull) && s.awaitsAnswer(s.requests[r.ClaimRef()]) {
		return nil
	}
	return causes
}

// awaitsAnswer reports whether a claim has had no answer, or one that no longer stands.
func (s *Snapshot) awaitsAnswer(claim *Request) bool {
	if !claim.Asking || claim.LastReason.Code == "" || claim.assumed > 0 {
		return claim.Asking
	}
	return len(s.causes(claim, new(s.askOf(claim)), withoutAssumed)) == 0
}

// Refusal is Denial for a new pod that is not in the Snapshot, and would join the queue now.
func (s *Snapshot) Refusal(pod *Request) Causes {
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
		reason := p.causes(c.first, &c.ask, withAssumed).Reason()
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
