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
	// onClaim is, by claim, the classes of the pods that wait on it.
	onClaim index[v1.RequestRef, *class]
	// onHolder is, by group or machine, the requests that wait to be counted under it.
	onHolder index[holderKey, *Request]
}

func newQueue() queue {
	return queue{map[laneKey]*lane{}, map[ask]*class{}, index[v1.RequestRef, *class]{}, index[holderKey, *Request]{}}
}

// A lane is the requests that draw on the same seats: the same pools, through the same allowances.
type lane struct {
	node
	key    laneKey
	pools  []*pool
	owners map[scope]*node
	// waitlisted is what the requests on its waitlists ask of each pool.
	waitlisted sizes
	// unscreened are the classes that no pass has looked at, and unexplained those whose reason may
	// have changed.
	unscreened, unexplained map[*class]bool
}

type laneKey struct {
	pools [v1.MaxPoolsPerRequest]string
	// owner is as much of the owner as its allowances tell apart.
	owner Owner
	// claim is the claim that its pods run on.
	claim string
	// covered is true for each pool in which they need no new seat.
	covered [v1.MaxPoolsPerRequest]bool
	// alternatives are the amounts of requests that have several choices. Which of those a request waits
	// for depends on them.
	alternatives amounts
}

func (l *lane) hasAlternatives() bool { return l.key.alternatives.choiceCount > 0 }

// needsEveryPool reports whether each of a lane's requests needs new seats in each of its pools.
func (l *lane) needsEveryPool() bool {
	return !l.hasAlternatives() && !slices.Contains(l.key.covered[:], true)
}

// A class is the requests that have the same ask. Once its first has to wait, so do the rest.
type class struct {
	node
	ask ask
	// listed is its entry in a waitlist, if it has one.
	listed *waitlist
	// reported is the reason that was last yielded for it.
	reported Reason
}

// A place is where a request is in the queue.
type place struct {
	// pools are all that it names. Its lane has fewer, if its group has made its choice.
	pools []*pool
	// shared are its keys in onHolder.
	shared []holderKey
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
	r.place = &place{pools: s.poolsNamed(s.PoolsOf(r)), shared: s.sharedKeys(r), leaf: node{first: r}}
	for i := range a.poolCount {
		r.place.leaf.wanted[i] = int64(a.mostNew(i))
	}
	s.indexInPools(r, true)
	if !r.suspended {
		c := s.classOf(&a)
		s.leaveWaitlist(c)
		c.add(&r.place.leaf)
	}
}

func (s *Snapshot) dequeue(r *Request) {
	if r == nil || r.place == nil {
		return
	}
	s.indexInPools(r, false)
	if n := r.place.leaf.parent; n != nil {
		s.leaveWaitlist(n.class)
		n.remove(&r.place.leaf)
		s.prune(n.class)
		n.class.promoteOwners()
	}
	r.place = nil
}

// indexInPools enters a request in the lists of its claim, its holders and its pools, or takes it out.
func (s *Snapshot) indexInPools(r *Request, present bool) {
	if r.Claim != "" {
		s.waitingOn.set(r.ClaimRef(), r, present)
	}
	for _, key := range r.place.shared {
		s.queue.onHolder.set(key, r, present)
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

// leaveWaitlist takes a class off its waitlist and wakes its lane. It is for before the class gains or
// loses a request, which may change its place.
func (s *Snapshot) leaveWaitlist(c *class) {
	if c.listed != nil {
		c.unpark()
	}
	s.rouse(c.lane)
}

func (s *Snapshot) classOf(a *ask) *class {
	if c := s.queue.classes[*a]; c != nil {
		return c
	}
	l := s.laneOf(a)
	c := &class{ask: *a}
	c.lane, c.class = l, c
	s.queue.classes[*a], l.unscreened[c], l.unexplained[c] = c, true, true
	s.queue.onClaim.set(a.claimRef(), c, a.claim != "")
	parent := &l.node
	for _, owner := range [...]scope{a.namespace(), a.subject()} {
		if l.owners[owner] == nil {
			l.owners[owner] = &node{lane: l, owner: owner}
			parent.add(l.owners[owner])
			l.indexOwner(l.owners[owner], true)
		}
		parent = l.owners[owner]
	}
	parent.add(&c.node)
	s.wakeOwner(a.Owner, l.pools...)
	return c
}

func laneKeyOf(a *ask, pools []*pool) laneKey {
	key := laneKey{pools: a.pools, claim: a.claim}
	for i, p := range pools {
		key.covered[i] = a.mostNew(i) == 0
		if a.claim != "" || p.exists() && p.rules.allowances[a.subject()] > 0 {
			key.owner = a.Owner
		} else if p.exists() && p.rules.allowances[a.namespace()] > 0 {
			key.owner.Namespace = a.Namespace
		}
	}
	if a.choiceCount > 1 {
		key.alternatives = a.amounts
	}
	return key
}

func (s *Snapshot) laneOf(a *ask) *lane {
	pools := s.poolsNamed(a.pools[:a.poolCount])
	key := laneKeyOf(a, pools)
	if s.queue.lanes[key] == nil {
		l := &lane{key: key, pools: pools, owners: map[scope]*node{}, unscreened: map[*class]bool{}, unexplained: map[*class]bool{}}
		l.lane, s.queue.lanes[key] = l, l
		for _, p := range pools {
			p.lanes[l] = true
		}
	}
	return s.queue.lanes[key]
}

// indexOwner lets an owner's node be woken by its pools. Pods on a claim are under no limit.
func (l *lane) indexOwner(n *node, present bool) {
	for _, p := range l.pools {
		if l.key.claim == "" {
			p.owners.set(n.owner, n, present)
		}
	}
}

// prune removes a class if it is empty, and the nodes that this leaves empty.
func (s *Snapshot) prune(c *class) {
	if len(c.children) > 0 {
		return
	}
	l := c.lane
	delete(s.queue.classes, c.ask)
	s.queue.onClaim.set(c.ask.claimRef(), c, false)
	delete(l.unscreened, c)
	delete(l.unexplained, c)
	c.parent.remove(&c.node)
	for _, owner := range [...]scope{c.ask.subject(), c.ask.namespace()} {
		if n := l.owners[owner]; len(n.children) == 0 {
			n.parent.remove(n)
			delete(l.owners, owner)
			l.indexOwner(n, false)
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
