package scheduler

import (
	"slices"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

// standingAge is how long after its grant a claim with no lease is taken to be there to stay.
const standingAge = 24 * time.Hour

// Grant is seats that a request has been admitted to, and that its object does not show yet.
type Grant struct {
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
	key    holderKey
	grants []*Grant
	marks  map[string]*markGroup
	// longRunning is how many of its pods are restarted or replaced whenever they end.
	longRunning int64

	// use is what it is charged in each view.
	use [views]Seats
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

// Assume counts a grant as if it had been made, and takes its request out of the queue.
func (s *Snapshot) Assume(g *Grant) {
	s.dequeue(g.Request)
	g.Request.assumed++
	s.countGrant(g, 1)
}

// Forget undoes Assume.
func (s *Snapshot) Forget(g *Grant) {
	s.countGrant(g, -1)
	s.wakeClaim(g.Request.ClaimRef())
	if g.Request.assumed--; s.requests[g.Request.RequestRef] == g.Request {
		s.enqueue(g.Request)
	}
}

func (s *Snapshot) countGrant(g *Grant, sign int64) {
	h := s.holderOf(g.Request, g.Subject)
	switch {
	case g.Request.Claim != "":
		h.countAdmitted(SeatsOf(g.Seats), sign)
	case sign > 0:
		h.grants = append(h.grants, g)
	default:
		h.grants = slices.DeleteFunc(h.grants, func(other *Grant) bool { return other == g })
	}
	if g.Request.longRunning {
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
	r, paid := s.requestOf(h), s.usedByPods(h, withoutGrants)
	var use [views]Seats
	if r != nil {
		paid = paid.Union(r.Has.within(r.Wants))
	}
	if use[withoutGrants] = paid; r != nil && len(s.unmarked[r.RequestRef]) > 0 {
		use[withoutGrants] = paid.Union(r.Wants) // Until it is marked, a pod may be using all of that.
	}
	use[withGrants] = use[withoutGrants].Union(s.usedByPods(h, withGrants))
	for _, g := range h.grants {
		use[withGrants] = use[withGrants].Union(SeatsOf(g.Seats))
	}
	if s.standing(h, r) {
		use[standingOnly] = use[withGrants]
	}
	s.charge(h, use)
	repaid := !slices.Equal(h.paid, paid)
	if h.paid = paid; len(use[withGrants]) == 0 && h.longRunning == 0 {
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

func (s *Snapshot) charge(h *holder, use [views]Seats) {
	owner := h.key.owner()
	var freed []*pool
	for _, part := range h.use[withGrants].Union(use[withGrants]) {
		p := s.pool(part.Pool)
		for v := range views {
			change := int64(use[v].In(p.name)) - int64(h.use[v].In(p.name))
			if change != 0 {
				p.usage[v].add(p.rules, owner, change)
				s.touch(p)
			}
			if change < 0 && !slices.Contains(freed, p) {
				freed = append(freed, p)
			}
		}
		if p.holders[h] = true; use[withGrants].In(p.name) == 0 {
			delete(p.holders, h)
		}
	}
	h.use = use
	s.wakeOwner(owner, freed...)
}
