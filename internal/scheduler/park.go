package scheduler

import v1 "seatgate.dev/seatgate/api/v1"

// An event is what a parked node waits for: a change to a claim, or to what an owner holds or asks.
// Every parked node is also woken by a change to its pools' rules or its namespace's labels.
type event struct {
	claim v1.RequestRef
	owner scope
}

// park hides a node from every pass until an event. Until then, none of its requests can be admitted,
// and nothing that they keep can hold anyone up.
func (s *Snapshot) park(n *node, until event) {
	n.parkedOn = &until
	s.queue.parked.set(until, n, true)
	n.setHidden(true)
}

// unpark lets the next pass see a node that was parked, or on its lane's waitlist.
func (s *Snapshot) unpark(n *node) {
	switch c := n.class; {
	case n.parkedOn != nil:
		s.queue.parked.set(*n.parkedOn, n, false)
		n.parkedOn = nil
	case c != nil && c.listed != nil:
		c.lane.tooLarge = c.lane.tooLarge.without(c.listed)
		c.listed = nil
	default:
		return
	}
	n.setHidden(false)
}

func (s *Snapshot) wake(e event) {
	for n := range s.queue.parked[e] {
		s.unpark(n)
		s.rouse(n.lane)
	}
}

func (s *Snapshot) wakeOwner(o Owner) {
	s.wake(event{owner: o.subject()})
	s.wake(event{owner: o.namespace()})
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
		s.unpark(below)
		if below.limited = false; below.class != nil {
			below.class.reported, n.lane.unexplained[below.class] = Reason{}, true
		}
	}
	s.rouse(n.lane)
}

func (s *Snapshot) reconsiderPool(p *pool) {
	for l := range p.lanes {
		s.reconsider(&l.node)
	}
}
