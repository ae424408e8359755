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
		s.outdated = map[*Request]bool{}
		defer s.requeueOutdated() // Last, since they need another pass.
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
		if p.outdated[r] {
			p.dequeue(r)
		} else if admission := p.decide(c, r); admission != nil && !p.offer(c, admission, yield) {
			return false
		}
		c.promoteOwners()
		if !c.lane.hidden {
			c.lane.promote()
		}
	}
	return true
}

// offer yields an admission, and postpones its lane if the caller does not take it.
func (p *pass) offer(c *class, a *Admission, yield func(Outcome) bool) bool {
	if !yield(Outcome{Request: a.Request, Admission: a}) {
		return false
	}
	if a.Request == c.first {
		p.postpone(c.lane)
	}
	for _, grant := range a.Seats {
		p.pool(grant.Pool).moveKept(a.Request)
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
		if choices := p.possibleChoices(c); len(choices) == 0 {
			c.park()
		} else if !l.hasAlternatives() {
			p.moveToWaitlist(c, choices[0], choices[0].steps(withAssumed))
		}
		c.promoteOwners()
	}
	if len(l.unscreened) > 0 {
		l.unscreened = map[*class]bool{}
	}
}

// decide returns the admission of r, the first of its class, if a choice fits beside what earlier requests
// keep. Otherwise r waits, or is postponed if that depends on an earlier admission that was postponed.
func (p *pass) decide(c *class, r *Request) *Admission {
	if slices.ContainsFunc(c.lane.pools, (*pool).stillPostponed) {
		p.postpone(c.lane)
		return nil
	}
	choices := p.possibleChoices(c)
	for _, d := range choices {
		switch steps := d.steps(withAssumed); {
		case firstThat(steps, (*step).shortFor, r) != nil:
		case firstThat(steps, (*step).shortAfterPostponed, r) != nil:
			p.postpone(c.lane)
			return nil
		default:
			return p.admit(r, d)
		}
	}
	p.wait(c, choices)
	return nil
}

func (p *pass) possibleChoices(c *class) []*demand {
	return slices.DeleteFunc(p.evaluate(&c.ask, withAssumed), func(d *demand) bool { return !d.possible() })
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
		if !other.exists() || other.hasLimits() || !l.needsEveryPool() || len(l.unexplained) > 0 {
			return false
		}
	}
	smallest := slices.MinFunc(l.pools, bySize)
	return smallest != p && smallest.scheduled && !smallest.rules.observing() && smallest.available(withAssumed) == 0
}
