package scheduler

import (
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// park hides a node from every pass, until a change to its pools' rules, its namespace's labels, its
// claim, or what its owner holds or asks for. Until then none of its requests can be admitted, and
// nothing that they keep can hold anyone up.
func (n *node) park() {
	n.parked = true
	n.setHidden(true)
}

// unpark lets the next pass see a node that was parked or on a waitlist, and reports whether it was.
func (n *node) unpark() bool {
	if c := n.class; c != nil && c.listed != nil {
		c.listed.on.tooLarge, c.listed = c.listed.on.tooLarge.without(c.listed), nil
		c.countWaitlisted(-1)
	} else if !n.parked {
		return false
	}
	n.parked = false
	n.setHidden(false)
	return true
}

// promote takes classes off a node's waitlist, for as long as one that may fit comes before the rest
// of the node. It reports whether there was one.
func (n *node) promote() (promoted bool) {
	if n.tooLarge == nil {
		return false
	}
	room := n.roomWorthKeeping()
	for c := n.tooLarge.firstWithin(&room); c != nil && (n.first == nil || before(c.first, n.first)); c = n.tooLarge.firstWithin(&room) {
		promoted = c.unpark()
	}
	return promoted
}

// roomWorthKeeping is the most that a request may need of each pool, and still be admitted or keep
// something: by the seats if n is a lane, and by its limits if it is a namespace or a subject.
func (n *node) roomWorthKeeping() (room sizes) {
	for i, p := range n.lane.pools {
		room[i] = everything
		if !p.exists() {
			continue
		}
		v := withAssumed
		if p.rules.ordered() {
			v = standingOnly
		}
		if n == &n.lane.node {
			room[i] = new(p.seatsStep(n.lane.key.owner, v)).room()
		} else if st, limited := p.limitStep(n.owner, v); limited {
			room[i] = st.room()
		}
	}
	return room
}

// promoteOwners is for after a class has gone or been hidden, which may have put a listed one first.
func (c *class) promoteOwners() {
	for _, owner := range [...]scope{c.ask.subject(), c.ask.namespace()} {
		if n := c.lane.owners[owner]; n != nil {
			n.promote()
		}
	}
}

func (s *Snapshot) wakeClaim(claim v1.RequestRef) {
	for c := range s.queue.onClaim[claim] {
		if c.unpark() {
			s.rouse(c.lane)
		}
	}
}

// wakeOwner is for when an owner has more room in some pools, or a new kind of request there.
func (s *Snapshot) wakeOwner(o Owner, pools ...*pool) {
	for _, p := range pools {
		for _, owner := range [...]scope{o.subject(), o.namespace()} {
			for n := range p.owners[owner] {
				if unparked, promoted := n.unpark(), n.promote(); unparked || promoted {
					s.rouse(n.lane)
				}
			}
		}
	}
}

// rouse has the next pass on any of a lane's pools look at it.
func (s *Snapshot) rouse(l *lane) {
	for _, p := range l.pools {
		p.awake[l] = true
	}
	s.touch(l.pools...)
}

// reconsider has the next pass decide on all of a node afresh, and yield its reasons.
func (s *Snapshot) reconsider(n *node) {
	if n == nil {
		return
	}
	for _, below := range n.subtree() {
		below.unpark()
		below.limited = false
		if below.class != nil {
			below.class.reported = Reason{}
			n.lane.unscreened[below.class], n.lane.unexplained[below.class] = true, true
		}
	}
	s.rouse(n.lane)
}

func (s *Snapshot) reconsiderPool(p *pool) {
	for l := range p.lanes {
		s.reconsider(&l.node)
		for owner := range l.owners {
			if l.linksLimits() { // Its owners' other lanes may have been parked before it had.
				s.wakeOwner(owner.Owner, l.pools...)
			}
		}
	}
}

// parkOwner parks a subject or a namespace that is short of room under its limit, unless what it keeps
// could matter to another of its requests. Thousands of users may each be at their limit.
func (p *pass) parkOwner(c *class, st *step) bool {
	owner, limited := st.limit()
	if !limited || st.need <= st.room() {
		return false
	}
	n := c.lane.owners[owner]
	if !n.limited {
		n.limited = true
		for _, below := range n.subtree() {
			if below.class != nil {
				c.lane.unexplained[below.class] = true
			}
		}
	}
	onlyLane := !slices.ContainsFunc(c.lane.pools, func(pool *pool) bool { return len(pool.owners[owner]) > 1 })
	noOtherRequest := onlyLane && len(n.children) == 1 && len(c.parent.children) == 1
	// A request under the limits of two pools keeps room in the one only if it is first in the other,
	// so it must see who else waits there, even where there is no room.
	nothingToKeep := st.room() == 0 && (onlyLane || !p.linksLimits(st.pool))
	if noOtherRequest || nothingToKeep {
		n.park()
	}
	return n.parked
}

// linksLimits reports whether any of a pool's lanes does.
func (p *pass) linksLimits(pool *pool) bool {
	if _, known := p.linked[pool]; !known {
		p.linked[pool] = false
		for l := range pool.lanes {
			p.linked[pool] = p.linked[pool] || l.linksLimits()
		}
	}
	return p.linked[pool]
}

// linksLimits reports whether what a lane's requests keep in one pool depends on who waits under a limit
// in another: they are under the limits of two pools, or have alternatives.
func (l *lane) linksLimits() bool {
	first := slices.IndexFunc(l.pools, (*pool).hasLimits)
	return first >= 0 && l.hasAlternatives() || slices.ContainsFunc(l.pools[first+1:], (*pool).hasLimits)
}

func (p *pool) hasLimits() bool { return p.exists() && len(p.rules.limits) > 0 }

func (c *class) countWaitlisted(sign int64) {
	for i, seats := range c.wanted {
		c.lane.waitlisted[i] += sign * seats
	}
}
