package ledger

import (
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// A holdState is how far a hold has got in one pool.
type holdState int

const (
	// stored is in the pool's status.
	stored holdState = iota
	// unstored is in a commit that is about to be sent, or has had no answer.
	unstored
	holdStates
)

// A pendingGrant is every hold that names one request, in any pool.
type pendingGrant struct {
	copies []holdCopy

	// request and hold are set while a hold is live, which is while the view has its request at the very
	// version that it names. So it can still be published.
	request *Request
	hold    *v1.Hold
	// sound is true if the live holds all say the same, and none is doubtful.
	sound bool
	// withdrawn is true once it is to be cancelled because one of its pools will not take it.
	withdrawn bool
	// assumed is what the scheduler counts for it, and pools are those that its live holds name.
	assumed []*scheduler.Admission
	pools   []*pool
}

type holdCopy struct {
	*v1.Hold
	pool  *pool
	state holdState
}

// isLive reports whether a hold was decided on this very version of the request.
func isLive(hold *v1.Hold, r *Request) bool {
	return r != nil && r.UID == hold.UID && r.Version == hold.ResourceVersion
}

// in reports whether a pool has a live hold of the grant in one of some states.
func (g *pendingGrant) in(p *pool, states ...holdState) bool {
	return slices.ContainsFunc(g.copies, func(c holdCopy) bool {
		return c.pool == p && slices.Contains(states, c.state) && isLive(c.Hold, g.request)
	})
}

// committed reports whether every pool of the grant has stored its hold.
func (g *pendingGrant) committed() bool {
	return !slices.ContainsFunc(g.pools, func(p *pool) bool { return !g.in(p, stored) })
}

// failed reports whether the grant is to be cancelled, since not all its pools will hold the same for it.
func (g *pendingGrant) failed() bool { return !g.sound || g.withdrawn }

// stuck reports whether the grant has so far been neither published nor cancelled when that was tried.
func (g *pendingGrant) stuck() bool {
	return g.request.failing() || g.hold.Doubtful
}

// replaceHolds replaces the holds that a pool has in one state.
func (l *Ledger) replaceHolds(p *pool, state holdState, fresh []*v1.Hold) {
	old := p.holds[state]
	p.holds[state] = nil
	for _, hold := range old {
		g := l.grants[hold.RequestRef]
		g.copies = slices.DeleteFunc(g.copies, func(c holdCopy) bool { return c.Hold == hold && c.pool == p && c.state == state })
	}
	for _, hold := range fresh {
		l.addHold(p, state, hold)
	}
	for _, hold := range slices.Concat(fresh, old) {
		l.countHolds(hold.RequestRef)
	}
}

func (l *Ledger) addHold(p *pool, state holdState, hold *v1.Hold) {
	if l.grants[hold.RequestRef] == nil {
		l.grants[hold.RequestRef] = &pendingGrant{}
	}
	g := l.grants[hold.RequestRef]
	g.copies, p.holds[state] = append(g.copies, holdCopy{hold, p, state}), append(p.holds[state], hold)
}

// countHolds has the scheduler count a request's live holds, and no others. A hold that is not live can
// never be published, and if it was, the view counts the holder. That rests on the view being no older
// than the hold, so a manager commits to a pool only while it trusts it.
func (l *Ledger) countHolds(ref v1.RequestRef) {
	g, r := l.grants[ref], l.requests[ref]
	if g == nil {
		return
	}
	if len(g.copies) == 0 {
		delete(l.grants, ref)
	}
	live := slices.DeleteFunc(slices.Clone(g.copies), func(c holdCopy) bool { return !isLive(c.Hold, r) })
	withdrawn := g.withdrawn && g.request == r
	g.request, g.hold, g.withdrawn = nil, nil, false
	if len(live) > 0 {
		g.request, g.hold, g.withdrawn = r, live[0].Hold, withdrawn
		g.sound = !slices.ContainsFunc(live, func(c holdCopy) bool {
			return c.Doubtful || !sameAdmission(admissionOf(r, c.Hold), admissionOf(r, g.hold))
		})
	}
	if count := g.toCount(live); !slices.EqualFunc(count, g.assumed, sameAdmission) {
		l.assume(g, count, live)
	}
}

// toCount returns what to count for some live holds. A grant is counted in all its pools as soon as one
// has it, which keeps its place in the queue. One that is to be cancelled counts only where it is held.
func (g *pendingGrant) toCount(live []holdCopy) (count []*scheduler.Admission) {
	for _, c := range live {
		admission := admissionOf(g.request, c.Hold)
		admission.Stuck = g.failed() || g.stuck()
		if g.failed() && c.Claim == "" { // A pod's part of a claim needs its whole mark.
			admission.Seats = slices.DeleteFunc(slices.Clone(c.Seats), func(part v1.Grant) bool { return part.Pool != c.pool.name })
		}
		if !slices.ContainsFunc(count, func(other *scheduler.Admission) bool { return sameAdmission(admission, other) }) {
			count = append(count, admission)
		}
	}
	return count
}

func (l *Ledger) assume(g *pendingGrant, count []*scheduler.Admission, live []holdCopy) {
	for _, admission := range count {
		l.snapshot.Assume(admission)
	}
	for _, admission := range g.assumed {
		l.snapshot.Forget(admission)
	}
	for _, p := range g.pools {
		delete(p.grants, g)
		l.due[p] = true
	}
	g.assumed, g.pools = count, nil
	for _, c := range live {
		for _, part := range c.Seats {
			if p := l.pool(part.Pool); !p.grants[g] {
				g.pools, p.grants[g], l.due[p] = append(g.pools, p), true, true
			}
		}
	}
}

func admissionOf(r *Request, hold *v1.Hold) *scheduler.Admission {
	return &scheduler.Admission{Request: r.Request, Subject: hold.Subject, Seats: hold.Seats}
}

func sameAdmission(a, b *scheduler.Admission) bool {
	return a.Request == b.Request && a.Subject == b.Subject && a.Stuck == b.Stuck &&
		slices.EqualFunc(a.Seats, b.Seats, func(a, b v1.Grant) bool { return a.Pool == b.Pool && a.Seats == b.Seats && a.Machine == b.Machine })
}

// grantsThat returns some of a pool's pending grants, in queue order.
func (p *pool) grantsThat(match func(*pendingGrant) bool) (grants []*pendingGrant) {
	for g := range p.grants {
		if match(g) {
			grants = append(grants, g)
		}
	}
	slices.SortFunc(grants, func(a, b *pendingGrant) int { return scheduler.QueueOrder(a.request.Request, b.request.Request) })
	return grants
}
