package ledger

import (
	"cmp"
	"slices"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

// statusDelay is how long changed counts wait for a grant to carry them. Grants never wait.
const statusDelay = 500 * time.Millisecond

var commitBackoff = backoff{first: 4 * time.Millisecond, most: time.Second}

// Commit is a new status for one pool.
type Commit struct {
	// Pool is the very version that was decided on. The status must be stored on it or not at all.
	Pool   *v1.SeatPool
	Status v1.SeatPoolStatus
	// ConditionsOnly asks to write the conditions and nothing else, on whatever version there is.
	ConditionsOnly bool

	round uint64
}

// commit writes a pool's status, with all its live holds, if anything in it calls for that.
func (l *Ledger) commit(p *pool) {
	if !l.writable(p) {
		return
	}
	l.completeHolds(p)
	status := l.snapshot.Status(p.name)
	status.Ledger.Holds = []v1.Hold{}
	for _, hold := range slices.Concat(p.holds[stored], p.holds[unstored]) {
		if isLive(hold, l.requests[hold.RequestRef]) {
			status.Ledger.Holds = append(status.Ledger.Holds, *hold)
		}
	}
	if !l.mustStore(p, &status) {
		p.failures, p.stalledSince = 0, time.Time{}
		return
	}
	status.Ledger.Stamp = l.nonce()
	p.trust.send(status.Ledger.Stamp)
	p.writing = true
	l.watchForStall(p)
	l.plan.Commits = append(l.plan.Commits, &Commit{Pool: p.object, Status: status, round: l.round})
}

// completeHolds adds the holds that only a grant's other pools have. Each must fit this version of the
// pool, or else is withdrawn, so nothing stays half held.
func (l *Ledger) completeHolds(p *pool) {
	for _, g := range p.grantsThat(func(g *pendingGrant) bool { return !g.failed() && !g.in(p, stored, unstored) }) {
		if len(p.holds[stored])+len(p.holds[unstored]) < v1.MaxHolds && l.snapshot.StillFits(g.assumed[0], p.name) {
			l.addHold(p, unstored, g.hold)
		} else {
			l.withdraw(g)
		}
	}
}

func (l *Ledger) mustStore(p *pool, status *v1.SeatPoolStatus) bool {
	was := &p.object.Status
	if len(p.holds[unstored]) > 0 || p.commitWanted > p.lastCommit || p.setAside || was.Ledger.Stamp == "" || was.ObservedGeneration != status.ObservedGeneration {
		return true
	}
	if sameCounts(was, status) {
		p.statusDue = time.Time{}
		return false
	}
	if p.statusDue.IsZero() {
		p.statusDue = l.now.Add(statusDelay)
	}
	l.wakeBy(p, p.statusDue)
	return !l.now.Before(p.statusDue)
}

// sameCounts compares two statuses, of which the second has no new holds.
func sameCounts(a, b *v1.SeatPoolStatus) bool {
	return a.Capacity == b.Capacity && a.Used == b.Used && a.Outside == b.Outside && a.Available == b.Available &&
		a.Waiting == b.Waiting && len(a.Ledger.Holds) == len(b.Ledger.Holds) && slices.Equal(a.Conditions, b.Conditions)
}

// Committed takes in how a Commit ended. If it succeeded, call SetPool with the result first. If it
// failed, its new holds are dropped and decided again: they are never sent on a version that they have not seen.
func (l *Ledger) Committed(c *Commit, err error) {
	if c.ConditionsOnly {
		return
	}
	defer l.stopOnPanic(func() []string { return []string{c.Pool.Name} })
	p := l.pool(c.Pool.Name)
	p.writing, p.lastError, l.due[p] = false, err, true
	l.replaceHolds(p, unstored, nil)
	if err != nil {
		p.failures++
		p.notBefore = l.retryAt(commitBackoff, p.failures, err)
		return
	}
	p.lastCommit, p.failures, p.statusDue, p.stalledSince = c.round, 0, time.Time{}, time.Time{}
}

// freshlyCommitted reports whether each of a request's pools has been committed since it first needed a
// write for this purpose, and asks for that if not. A commit is conditional, so it proves that the view was
// current. That matters for a write that is final or frees seats.
func (l *Ledger) freshlyCommitted(r *Request, purpose Purpose) bool {
	if r.neededSince == nil {
		r.neededSince = map[Purpose]uint64{}
	}
	since, all := cmp.Or(r.neededSince[purpose], l.round), true
	r.neededSince[purpose] = since
	for _, p := range r.trackedIn {
		if p.object == nil || p.lastCommit >= since {
			continue
		}
		all = false
		if p.commitWanted < since {
			p.commitWanted, l.due[p] = since, true
		}
	}
	return all
}
