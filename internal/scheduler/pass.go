package scheduler

import (
	"iter"
	"maps"
	"slices"
)

// Outcome is the answer to one request: its Admission, or else the Reason why it waits.
type Outcome struct {
	Request   *Request
	Admission *Admission
	Reason    Reason
}

// Schedule goes down the queues of some pools, and of those that share a waiting request with them.
// It yields the admissions in queue order, and then each waiting request whose reason has changed.
//
// The caller takes an admission by calling Assume before it asks for the next outcome. If it does not,
// the admission is postponed: the seats are kept from later requests, and the next Schedule offers them
// again. It may also call Suspend and SetBusy, and must not change the Snapshot in any other way meanwhile.
func (s *Snapshot) Schedule(pools ...string) iter.Seq[Outcome] {
	return func(yield func(Outcome) bool) {
		p := s.newPass(pools)
		if p.run(yield) && p.explain(yield) {
			for pool := range p.pools {
				pool.scheduled = pool.postponed == 0
			}
		}
	}
}

// A pass is one walk down the queue.
type pass struct {
	*Snapshot
	// root has the lanes of the pass as its children, and pools has what each pool kept before it.
	root  node
	pools map[*pool]reserved
	lanes []*lane
	// skipped are hidden until the pass ends, and toWaitlist then go on their waitlists.
	skipped    []*node
	toWaitlist []*waitlist
	// linked remembers the answers of linksLimits.
	linked map[*pool]bool
}

func (s *Snapshot) newPass(names []string) *pass {
	p := &pass{Snapshot: s, pools: map[*pool]reserved{}, linked: map[*pool]bool{}}
	for _, name := range names {
		if pool := s.pools[name]; pool != nil && !pool.scheduled {
			p.include(pool)
		}
	}
	return p
}

// include adds a pool's lanes to the pass, and their other pools.
func (p *pass) include(first *pool) {
	for next := []*pool{first}; len(next) > 0; next = next[1:] {
		pool := next[0]
		if _, included := p.pools[pool]; included || pool.stillPostponed() {
			continue
		}
		p.pools[pool], pool.reserved = pool.reserved, reserved{kept: map[quota][]keeper{}}
		for l := range pool.awake {
			if l.parent == nil && !l.setAside() && !l.blockedBySmallerPool(pool) {
				p.root.add(&l.node)
				p.lanes, next = append(p.lanes, l), append(next, l.pools...)
			}
		}
	}
}

// run decides on the first request that is not hidden, until there is none. Each decision admits that
// request, or hides a node that has it.
func (p *pass) run(yield func(Outcome) bool) bool {
	defer p.finish()
	for _, l := range p.lanes {
		p.screen(l)
		l.promote()
	}
	for r := p.root.first; r != nil; r = p.root.first {
		c := r.place.leaf.parent.class
		if admission := p.decide(c, r); admission != nil {
			if !yield(Outcome{Request: r, Admission: admission}) {
				return false
			}
			if r == c.first {
				p.postpone(c.lane)
			}
			for _, pool := range c.lane.pools {
				pool.moveKept(r)
			}
		}
		c.promoteOwners()
		if !c.lane.hidden {
			c.lane.promote()
		}
	}
	return true
}

// screen hides those of a lane's new classes that would neither be admitted nor keep anything, wherever
// they are in the queue. So a request that can never be granted is not among what the lane wants.
func (p *pass) screen(l *lane) {
	for c := range l.unscreened {
		if c.hidden {
			continue
		}
		if d, o := p.evaluate(&c.ask, withAssumed); o.code != "" {
			c.park()
		} else {
			p.moveToWaitlist(c, d, d.steps(withAssumed))
		}
		c.promoteOwners()
	}
	if len(l.unscreened) > 0 {
		l.unscreened = map[*class]bool{}
	}
}

// decide returns the admission of r, the first of its class, if it fits beside what earlier requests
// keep. Otherwise r waits, or is postponed if that depends on an earlier admission that was postponed.
func (p *pass) decide(c *class, r *Request) *Admission {
	if slices.ContainsFunc(c.lane.pools, (*pool).stillPostponed) {
		p.postpone(c.lane)
		return nil
	}
	d, o := p.evaluate(&c.ask, withAssumed)
	if o.code != "" {
		c.lane.unexplained[c] = true
		c.park()
		return nil
	}
	steps := d.steps(withAssumed)
	short := func(st step) bool { return st.need > st.roomFor(r) }
	shortAfterPostponed := func(st step) bool { return st.need > st.roomFor(r)-st.pool.postponed }
	switch {
	case slices.ContainsFunc(steps, short):
		p.wait(c, d, steps, slices.IndexFunc(steps, shortAfterPostponed))
	case slices.ContainsFunc(steps, shortAfterPostponed):
		p.postpone(c.lane)
	default:
		return d.admit(r)
	}
	return nil
}

// wait decides what a class that is short keeps: the steps up to stop, which is the first that it is
// short of once the postponed admissions have had their seats.
func (p *pass) wait(c *class, d *demand, steps []step, stop int) {
	r := c.first
	if i := slices.IndexFunc(steps, func(st step) bool { return st.closedTo(r) }); i >= 0 {
		p.skip(c.sharing(&steps[i])) // It is not next there, so its other pools would idle for nothing.
		return
	}
	if c.ask.failFast {
		p.skip(&c.node)
		return
	}
	if i := slices.IndexFunc(steps, func(st step) bool { return !st.pool.rules.ordered() && st.room() == 0 }); i >= 0 {
		p.hideAllAt(c, &steps[i]) // No size fits, so a waitlist would only move them one by one.
		return
	}
	if p.moveToWaitlist(c, d, steps) {
		return
	}
	if steps[stop].need <= steps[stop].roomFor(r) {
		p.postpone(c.lane) // How far it gets depends on the postponed admissions.
		return
	}
	for i := range steps[:stop+1] {
		steps[i].keep(r, i == stop)
	}
	p.hideAllAt(c, &steps[stop])
}

// hideAllAt hides the requests in c's lane that must pass a step which has nothing left for them.
func (p *pass) hideAllAt(c *class, st *step) {
	if !p.parkOwner(c, st) {
		p.skip(c.sharing(st))
	}
}

// notWorthKeeping returns a step for which a request may keep nothing: one that it is short of in a
// Backfill pool, or would be short of even if only the standing holders stayed.
func (d *demand) notWorthKeeping(steps []step) (step, bool) {
	for i, standing := range d.steps(standingOnly) {
		if st := steps[i]; !st.pool.rules.ordered() && st.need > st.room() {
			return st, true
		}
		if standing.need > standing.room() {
			return standing, true
		}
	}
	return step{}, false
}

// moveToWaitlist puts a class on a waitlist if it is not worth keeping anything for, and reports whether it did.
func (p *pass) moveToWaitlist(c *class, d *demand, steps []step) bool {
	st, found := d.notWorthKeeping(steps)
	if !found || c.ask.failFast {
		return false
	}
	var needs sizes
	for _, n := range d.needs {
		needs[slices.Index(c.lane.pools, n.pool)] = n.seats
	}
	c.lane.unexplained[c] = true
	p.toWaitlist = append(p.toWaitlist, newEntry(c, c.sharing(&st), needs))
	c.setHidden(true)
	return true
}

// sharing returns the node of all the requests in c's lane that must pass the same step.
func (c *class) sharing(st *step) *node {
	if owner, limited := st.limit(); limited {
		return c.lane.owners[owner]
	}
	return &c.lane.node
}

func (p *pass) skip(n *node) {
	n.setHidden(true)
	p.skipped = append(p.skipped, n)
}

// postpone leaves a lane for a later pass, and keeps from later requests all that it might take.
func (p *pass) postpone(l *lane) {
	for i, pool := range l.pools {
		pool.postponed += max(l.wanted[i]+l.waitlisted[i], 1) // Pods on a claim want nothing, but need another pass too.
	}
	p.skip(&l.node)
}

// finish undoes all that was for this pass only.
func (p *pass) finish() {
	for _, l := range p.lanes {
		l.parent = nil
	}
	for _, n := range p.skipped {
		n.setHidden(false)
	}
	for _, entry := range p.toWaitlist {
		entry.class.listed, entry.on.tooLarge = entry, entry.on.tooLarge.with(entry)
		entry.class.countWaitlisted(1)
	}
	for pool, was := range p.pools {
		pool.scheduled = false
		if was.postponed != pool.postponed || !maps.EqualFunc(was.kept, pool.kept, slices.Equal) {
			p.changed[pool.name] = true
		}
	}
}

func (l *lane) setAside() bool {
	return slices.ContainsFunc(l.pools, func(p *pool) bool { return p.setAside })
}

// blockedBySmallerPool reports whether a lane cannot affect a pool, because a smaller one is still full.
// A site may have a thousand pools for single features, each asked for together with one large pool of
// tokens. A pass on the token pool thus leaves out those that are full.
func (l *lane) blockedBySmallerPool(p *pool) bool {
	for _, other := range l.pools {
		if !other.exists() || other.hasLimits() || l.key.claim != "" || l.key.holder != "" || len(l.unexplained) > 0 {
			return false
		}
	}
	smallest := slices.MinFunc(l.pools, bySize)
	return smallest != p && smallest.scheduled && !smallest.rules.observing() && smallest.available(withAssumed) == 0
}
