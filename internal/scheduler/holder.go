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
}

// holderKey includes the subject, so a claim that comes back for another subject pays anew. Otherwise
// it could move seats past that subject's limit.
type holderKey struct {
	v1.RequestRef
	subject string
}

func (k holderKey) owner() Owner { return Owner{k.Namespace, k.subject} }

// A holder is what is counted once: a pod with seats of its own, or a claim's name with the pods on
// it. So the seats stay counted when a claim goes before its pods, and are not paid twice if it returns.
type holder struct {
	key        holderKey
	admissions []*Admission
	marks      map[string]*markGroup
	// longRunning is how many of its pods are restarted or replaced whenever they end.
	longRunning int64

	// use is what it is charged in each countMode.
	use [countModes]Seats
	// paid is the seats on record for it, which a grant need not take from the pool again.
	paid Seats
}

func (s *Snapshot) holderOf(r *Request, subject string) *holder {
	key := holderKey{r.ClaimRef(), subject}
	if s.holders[key] == nil {
		s.holders[key] = &holder{key: key}
	}
	return s.holders[key]
}

// count adds a request to its holder, or with a sign of -1 takes it out.
func (s *Snapshot) count(r *Request, sign int64) {
	if r == nil || r.Kind == v1.KindPod && !r.Running {
		return
	}
	if r.Claim != "" && len(r.Has) == 0 {
		s.unmarked.set(r.ClaimRef(), r, sign > 0)
		if claim := s.requests[r.ClaimRef()]; claim != nil {
			s.recharge(s.holderOf(claim, claim.Subject))
		}
		return
	}
	h := s.holderOf(r, r.Subject)
	if r.Claim != "" {
		h.countRunning(r, sign)
	}
	if r.longRunning {
		h.longRunning += sign
	}
	s.recharge(h)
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
	h := s.holderOf(a.Request, a.Subject)
	switch {
	case a.Request.Claim != "":
		h.countAdmitted(SeatsOf(a.Seats), sign)
	case sign > 0:
		h.admissions = append(h.admissions, a)
	default:
		h.admissions = slices.DeleteFunc(h.admissions, func(other *Admission) bool { return other == a })
	}
	if a.Request.longRunning {
		h.longRunning += sign
	}
	s.recharge(h)
}

// requestOf returns a holder's claim, or its pod with seats of its own, if that exists.
func (s *Snapshot) requestOf(h *holder) *Request {
	if r := s.requests[h.key.RequestRef]; r != nil && r.Subject == h.key.subject && r.Claim == "" {
		return r
	}
	return nil
}

// recharge charges the pools with what a holder uses now. A claim's status counts only in the pools of
// its spec: any other came from a bad restore, and was never granted.
func (s *Snapshot) recharge(h *holder) {
	r, paid := s.requestOf(h), s.usedByPods(h, withoutAssumed)
	var use [countModes]Seats
	if r != nil {
		paid = paid.Union(r.Has.within(r.Wants))
	}
	use[withoutAssumed] = paid
	if r != nil && len(s.unmarked[r.RequestRef]) > 0 {
		use[withoutAssumed] = paid.Union(r.Wants) // Until it is marked, a pod may be using all of that.
	}
	use[withAssumed] = use[withoutAssumed].Union(s.usedByPods(h, withAssumed))
	for _, a := range h.admissions {
		use[withAssumed] = use[withAssumed].Union(SeatsOf(a.Seats))
	}
	if s.standing(h, r) {
		use[standingOnly] = use[withAssumed]
	}
	s.charge(h, use)
	repaid := !slices.Equal(h.paid, paid)
	h.paid = paid
	if len(use[withAssumed]) == 0 && h.longRunning == 0 {
		delete(s.holders, h.key)
		s.holderTimers.Remove(h)
	}
	if repaid && r != nil && r.place != nil {
		s.requeue(r)
	}
}

// standing reports whether a holder is not expected to end by itself. It sets a timer for a claim
// that is too young to be.
func (s *Snapshot) standing(h *holder, r *Request) bool {
	s.holderTimers.Remove(h)
	switch {
	case r == nil || r.Kind == v1.KindPod:
		return h.longRunning > 0
	case r.Growing():
		return true
	case r.leased:
		return false
	case h.longRunning > 0 || r.GrantedAt.IsZero():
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
