package scheduler

import (
	"slices"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

// standingAge is how long after its grant a claim with no lease is taken to be there to stay.
const standingAge = 24 * time.Hour

// Admission is the seats that a request is to be granted. Its object does not show them yet.
type Admission struct {
	Request *Request
	// Subject is who the seats are for. For a pod on a claim, it is the claim's.
	Subject string
	// Seats is the request's total in each pool. For a pod on a claim, it is the pod's mark.
	Seats []v1.Grant
	// Stuck is true if it may never be published, so that no request should wait to join it.
	Stuck bool
}

// holderKey includes the subject, so a claim that comes back for another subject pays anew. Otherwise
// it could move seats past that subject's limit.
type holderKey struct {
	v1.RequestRef
	subject string
	// of tells apart the holders of one name: it is a group's choices, or a machine's pool.
	of string
}

func (k holderKey) owner() Owner { return Owner{k.Namespace, k.subject} }

func (r *Request) ownKey() holderKey { return r.claimKey(r.Subject) }

func (r *Request) claimKey(subject string) holderKey {
	return holderKey{RequestRef: r.ClaimRef(), subject: subject}
}

// A holder is what is counted once: a pod, a group of pods, a machine, or a claim's name with the pods on it.
// So a claim's seats stay counted when it goes before its pods, and are not paid twice if it returns.
type holder struct {
	key    holderKey
	shares []equalShares
	// marks are the pods on a claim, and longRunning is how many of them are replaced whenever they end.
	marks       map[string]*markSet
	longRunning int64

	// use is what it is charged in each countMode.
	use [countModes]Seats
	credit
}

// credit is what a holder means to a request that would be counted under it.
type credit struct {
	// paid is the seats on record for it, which a grant need not take from the pool again.
	paid Seats
	// expected is what will be paid once its grants in flight are published, but for those that are stuck.
	expected Seats
	standing bool
	run      run
}

func (c *credit) sameAsks(other *credit) bool {
	return slices.Equal(c.paid, other.paid) && slices.Equal(c.expected, other.expected) && c.standing == other.standing && c.run.choice == other.run.choice
}

func (s *Snapshot) holder(key holderKey) *holder {
	if s.holders[key] == nil {
		s.holders[key] = &holder{key: key, credit: credit{run: noRun}}
	}
	return s.holders[key]
}

// count adds a request to its holders, or with a sign of -1 takes it out.
func (s *Snapshot) count(r *Request, sign int64) {
	if r == nil {
		return
	}
	s.indexMember(r, sign > 0)
	switch {
	case r.Kind == v1.KindPod && !r.Running:
	case r.Claim == "":
		s.countShares(r, r.grants(), share{run: r.runOn(r.Has)}, sign)
	case len(r.Has) == 0:
		s.unmarked.set(r.ClaimRef(), r, sign > 0)
		if claim := s.requests[r.ClaimRef()]; claim != nil {
			s.recharge(s.holder(claim.ownKey()))
		}
	default:
		h := s.holder(r.ownKey())
		h.countRunning(r, sign)
		s.recharge(h)
	}
}

// Assume counts an admission as if it had been granted, and takes its request out of the queue.
func (s *Snapshot) Assume(a *Admission) {
	s.dequeue(a.Request)
	a.Request.assumed++
	s.countAdmission(a, 1)
}

// Forget undoes Assume.
func (s *Snapshot) Forget(a *Admission) {
	s.countAdmission(a, -1)
	s.wakeClaim(a.Request.ClaimRef())
	a.Request.assumed--
	if s.requests[a.Request.RequestRef] == a.Request {
		s.enqueue(a.Request)
	}
}

func (s *Snapshot) countAdmission(a *Admission, sign int64) {
	if a.Request.Claim == "" {
		s.countShares(a.Request, a.Seats, share{assumed: true, stuck: a.Stuck, run: a.Request.runOn(SeatsOf(a.Seats))}, sign)
		return
	}
	h := s.holder(a.Request.claimKey(a.Subject))
	h.countAdmitted(a, sign)
	s.recharge(h)
}

// requestOf returns a holder's claim, or its pod with seats of its own, if that exists.
func (s *Snapshot) requestOf(h *holder) *Request {
	if r := s.requests[h.key.RequestRef]; r != nil && r.Subject == h.key.subject && r.Claim == "" {
		return r
	}
	return nil
}

// recharge charges the pools with what a holder uses now.
func (s *Snapshot) recharge(h *holder) {
	r, byPods := s.requestOf(h), s.usedByPods(h, withoutAssumed)
	was, assumed := h.credit, h.largest(func(sh share) bool { return sh.assumed })
	h.paid, h.standing, h.run = byPods.Union(h.largest(share.paid)), s.standing(h, r), h.firstRun()
	h.expected = h.paid.Union(h.largest(func(sh share) bool { return sh.assumed && !sh.stuck }))

	var use [countModes]Seats
	use[withoutAssumed] = h.paid.Union(h.largest(func(sh share) bool { return !sh.assumed }))
	if r != nil && len(s.unmarked[r.RequestRef]) > 0 {
		use[withoutAssumed] = use[withoutAssumed].Union(r.Wants) // Until it is marked, a pod may be using all of that.
	}
	use[withAssumed] = use[withoutAssumed].Union(s.usedByPods(h, withAssumed)).Union(assumed)
	if h.standing {
		use[standingOnly] = use[withAssumed]
	}
	s.charge(h, use)
	if len(use[withAssumed]) == 0 && h.longRunning == 0 {
		delete(s.holders, h.key)
		s.holderTimers.Remove(h)
	}
	if !was.sameAsks(&h.credit) {
		s.updateAsks(h)
	}
}

// standing reports whether a holder is not expected to end by itself. It sets a timer for a claim
// that is too young to be.
func (s *Snapshot) standing(h *holder, r *Request) bool {
	s.holderTimers.Remove(h)
	switch {
	case slices.ContainsFunc(h.shares, func(sh equalShares) bool { return sh.standing }):
		return true
	case r != nil && r.leased:
		return false
	case h.longRunning > 0 || r == nil || r.Kind == v1.KindPod || r.GrantedAt.IsZero():
		return h.longRunning > 0
	}
	from := r.GrantedAt.Round(0).Add(standingAge)
	if s.now.Before(from) {
		s.holderTimers.Set(h, from)
	}
	return !s.now.Before(from)
}

func (s *Snapshot) charge(h *holder, use [countModes]Seats) {
	owner := h.key.owner()
	var freed []*pool
	for _, part := range h.use[withAssumed].Union(use[withAssumed]) {
		p := s.pool(part.Pool)
		for v := range countModes {
			change := int64(use[v].In(p.name)) - int64(h.use[v].In(p.name))
			if change != 0 {
				p.usage[v].add(p.rules, owner, change)
				s.touch(p)
			}
			if change < 0 && !slices.Contains(freed, p) {
				freed = append(freed, p)
			}
		}
		p.holders[h] = true
		if use[withAssumed].In(p.name) == 0 {
			delete(p.holders, h)
		}
	}
	h.use = use
	s.wakeOwner(owner, freed...)
}
