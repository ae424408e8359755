package scheduler

import (
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

const btreeDegree = 16

// queue holds the waiting requests as a tree: lane, namespace, subject, class, request. Whatever stops
// one request stops one of those nodes as a whole, so a pass need not visit the rest of it.
type queue struct {
	lanes   map[laneKey]*lane
	classes map[ask]*class
	// lanesOf counts the lanes in which a subject or a namespace waits for seats.
	lanesOf map[scope]int64
	parked  index[event, *node]
}

func newQueue() queue {
	return queue{map[laneKey]*lane{}, map[ask]*class{}, map[scope]int64{}, index[event, *node]{}}
}

// A lane is the requests that draw on the same seats: the same pools, through the same allowances.
type lane struct {
	node
	key    laneKey
	pools  []*pool
	owners map[scope]*node
	// wanted is what all its requests ask of each pool.
	wanted   sizes
	tooLarge *waitlist
	// unexplained are the classes whose reason may have changed.
	unexplained map[*class]bool
}

type laneKey struct {
	pools [v1.MaxPoolsPerRequest]string
	// owner is as much of the owner as its allowances tell apart.
	owner Owner
	// A claim that has paid for some seats may need none of a pool, and its pods never do. So each
	// of the two has a lane of its own.
	claim, holder string
}

// A class is the requests that have the same ask. Once its first has to wait, so do the rest.
type class struct {
	node
	ask ask
	// listed is its entry in the lane's tooLarge, if it has one.
	listed *waitlist
	// reported is the reason that was last yielded for it.
	reported Reason
}

// A place is where a request is in the queue.
type place struct {
	pools []*pool
	// leaf has no parent while the request is suspended.
	leaf node
}

// Suspend keeps a request from being admitted, or from keeping anything, until it is resumed or replaced.
func (s *Snapshot) Suspend(r *Request, suspended bool) {
	if r.suspended != suspended {
		r.suspended = suspended
		s.requeue(r)
	}
}

// requeue puts requests back after a change to something that their place rests on.
func (s *Snapshot) requeue(requests ...*Request) {
	slices.SortFunc(requests, QueueOrder)
	for _, r := range requests {
		s.dequeue(r)
	}
	for _, r := range requests {
		s.enqueue(r)
	}
}

func (s *Snapshot) enqueue(r *Request) {
	if r == nil || !r.Asking || r.assumed > 0 {
		return
	}
	if r.Kind == v1.KindClaim {
		r.Priority = s.priorityOf(r.priorityClass)
	}
	a := s.askOf(r)
	r.place = &place{leaf: node{first: r}}
	for _, part := range a.seats[:a.pools] {
		r.place.pools = append(r.place.pools, s.pool(part.Pool))
	}
	s.list(r, true)
	if !r.suspended {
		c := s.classOf(&a, r.place.pools)
		s.resize(c, 1)
		c.add(&r.place.leaf)
	}
}

func (s *Snapshot) dequeue(r *Request) {
	if r == nil || r.place == nil {
		return
	}
	s.list(r, false)
	if n := r.place.leaf.parent; n != nil {
		s.resize(n.class, -1)
		n.remove(&r.place.leaf)
		s.prune(n.class)
	}
	r.place = nil
}

// list enters a request in its pools' own lists, or takes it out.
func (s *Snapshot) list(r *Request, present bool) {
	if r.Claim != "" {
		s.waitingOn.set(r.ClaimRef(), r, present)
	}
	for _, p := range r.place.pools {
		list, change := p.waiters, 1
		if r.Claim != "" {
			list = p.claimPods
		}
		if present {
			list.ReplaceOrInsert(r)
		} else {
			list.Delete(r)
			change = -1
		}
		if r.FailFast && r.Claim == "" {
			p.failFast += change
		}
	}
	s.touch(r.place.pools...)
}

// resize notes that a class gains or loses a request, which may change its place in the waitlist.
func (s *Snapshot) resize(c *class, by int64) {
	for i, part := range c.ask.seats {
		c.lane.wanted[i] += by * int64(part.Seats)
	}
	if c.listed != nil {
		s.unpark(&c.node)
	}
	s.rouse(c.lane)
}

func (s *Snapshot) classOf(a *ask, pools []*pool) *class {
	if c := s.queue.classes[*a]; c != nil {
		return c
	}
	l := s.laneOf(a, pools)
	c := &class{ask: *a}
	c.lane, c.class = l, c
	s.queue.classes[*a], l.unexplained[c] = c, true
	parent := &l.node
	for _, owner := range [...]scope{a.namespace(), a.subject()} {
		if l.owners[owner] == nil {
			l.owners[owner] = &node{lane: l}
			parent.add(l.owners[owner])
			s.countLane(a, owner, 1)
		}
		parent = l.owners[owner]
	}
	parent.add(&c.node)
	s.wakeOwner(a.Owner)
	return c
}

func (s *Snapshot) laneOf(a *ask, pools []*pool) *lane {
	key := laneKey{claim: a.claim, holder: a.holder}
	for i, p := range pools {
		key.pools[i] = p.name
		if p.exists() && p.rules.allowances[a.subject()] > 0 {
			key.owner = a.Owner
		} else if p.exists() && p.rules.allowances[a.namespace()] > 0 {
			key.owner.Namespace = a.Namespace
		}
	}
	if a.claim != "" || a.holder != "" {
		key.owner = a.Owner
	}
	if s.queue.lanes[key] == nil {
		l := &lane{key: key, pools: pools, owners: map[scope]*node{}, unexplained: map[*class]bool{}}
		l.lane, s.queue.lanes[key] = l, l
		for _, p := range pools {
			p.lanes[l] = true
		}
	}
	return s.queue.lanes[key]
}

func (s *Snapshot) countLane(a *ask, owner scope, by int64) {
	if a.claim == "" {
		bump(s.queue.lanesOf, owner, by)
	}
}

// prune removes a class if it is empty, and the nodes that this leaves empty.
func (s *Snapshot) prune(c *class) {
	if len(c.children) > 0 {
		return
	}
	l := c.lane
	delete(s.queue.classes, c.ask)
	delete(l.unexplained, c)
	s.unlink(&c.node)
	for _, owner := range [...]scope{c.ask.subject(), c.ask.namespace()} {
		if n := l.owners[owner]; len(n.children) == 0 {
			s.unlink(n)
			delete(l.owners, owner)
			s.countLane(&c.ask, owner, -1)
		}
	}
	if len(l.children) == 0 {
		delete(s.queue.lanes, l.key)
		for _, p := range l.pools {
			delete(p.lanes, l)
			delete(p.awake, l)
		}
	}
}

func (s *Snapshot) unlink(n *node) {
	s.unpark(n)
	n.parent.remove(n)
}
