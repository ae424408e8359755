package scheduler

import (
	"cmp"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// An ask is a request as the rules see it. They are given nothing else, so requests with equal asks
// cannot be told apart, and form one equivalence class.
type ask struct {
	Owner
	// seats is its total in each pool, by name. A pod on a claim has the claim's pools, with no seats.
	seats [v1.MaxPoolsPerRequest]v1.PoolSeats
	pools int
	// claim is the claim that a pod runs on.
	claim string
	// holder is a claim's own name, if some of its seats are paid for already.
	holder string

	invalid, missingClass  string
	failFast, inDeployment bool
}

func (s *Snapshot) askOf(r *Request) ask {
	a := ask{Owner: Owner{r.Namespace, r.Subject}, claim: r.Claim, invalid: r.invalid, failFast: r.FailFast, inDeployment: r.inDeployment}
	if _, ok := s.priorities[r.priorityClass]; !ok {
		a.missingClass = r.priorityClass
	}
	pools, total := s.PoolsOf(r), r.Total()
	a.pools = min(len(pools), len(a.seats)) // One with more is invalid.
	for i, name := range pools[:a.pools] {
		a.seats[i] = v1.PoolSeats{Pool: name, Seats: total.In(name)}
	}
	if r.Claim != "" {
		a.Subject = ""
	} else if h := s.holders[holderKey{r.RequestRef, r.Subject}]; h != nil && len(h.paid) > 0 {
		a.holder = r.Name
	}
	return a
}

func (a *ask) claimRef() v1.RequestRef {
	return v1.RequestRef{Kind: v1.KindClaim, Namespace: a.Namespace, Name: cmp.Or(a.claim, a.holder)}
}

// A demand is an ask, worked out against the holders.
type demand struct {
	Owner
	// holder is the one that the seats would be counted under. It is empty for a new one.
	holder *holder
	// total is what the grant would be, and needs the same from the smallest pool up.
	total Seats
	needs []need
}

// A need is a demand on one pool.
type need struct {
	pool  *pool
	total int64
	// seats is the new seats that it takes. It is 0 in Observe mode, where the counts stop nobody.
	seats int64
}

// An obstacle is why a request cannot be granted. The zero value means that there is none.
type obstacle struct {
	code string
	pool *pool
	// limit is set if the obstacle is about one.
	limit scope
	// onAllowances is true if the pool has enough free seats, but for others' allowances.
	onAllowances bool
	// standing is true if it would be there even if only the standing holders were.
	standing bool
}

// undecided stands for a pool that is set aside, or a namespace that the Snapshot does not know yet.
const undecided = "Undecided"

// A check is one rule that does not depend on who else holds or wants a pool's seats. It returns the
// code of the reason why a request fails it, or nothing.
type check func(s *Snapshot, d *demand, n need) string

// evaluate works out an ask, and applies every rule but those of capacity, limits and the queue. The
// more lasting obstacles come first, in whichever pool they are.
func (s *Snapshot) evaluate(a *ask, v countMode) (*demand, obstacle) {
	d, o := s.demandOf(a)
	if o.code != "" {
		return nil, o
	}
	for _, rule := range [...]check{admitsNamespace, isOpen, couldEverFit} {
		for _, n := range d.needs {
			s.evaluating = n.pool.name
			if code := rule(s, d, n); code != "" {
				return nil, obstacle{code: code, pool: n.pool}
			}
		}
	}
	if a.claim != "" {
		return d, s.claimFull(d, v)
	}
	return d, obstacle{}
}

func (s *Snapshot) demandOf(a *ask) (*demand, obstacle) {
	d := &demand{Owner: a.Owner, total: a.seats[:a.pools]}
	switch claim := s.requests[a.claimRef()]; {
	case a.invalid != "":
		return nil, obstacle{code: v1.ReasonInvalidRequest}
	case a.missingClass != "":
		return nil, obstacle{code: v1.ReasonPriorityClassNotFound}
	case a.claim != "" && claim == nil:
		return nil, obstacle{code: v1.ReasonClaimNotFound}
	case a.claim != "" && !claim.Granted():
		return nil, obstacle{code: v1.ReasonClaimNotGranted}
	case a.claim != "":
		d.Subject, d.total = claim.Subject, claim.Has.AtMost(claim.Wants)
	}
	d.holder = cmp.Or(s.holders[holderKey{a.claimRef(), d.Subject}], noHolder)
	for _, part := range d.total {
		p := s.pools[part.Pool]
		if !p.exists() {
			return nil, obstacle{code: v1.ReasonPoolNotFound, pool: &pool{name: part.Pool}}
		}
		if p.setAside {
			return nil, obstacle{code: undecided}
		}
		n := need{pool: p, total: int64(part.Seats)}
		if !p.rules.observing() {
			n.seats = max(0, n.total-int64(d.holder.paid.In(p.name)))
		}
		d.needs = append(d.needs, n)
	}
	slices.SortFunc(d.needs, func(a, b need) int { return bySize(a.pool, b.pool) })
	return d, obstacle{}
}

var noHolder = &holder{}

func admitsNamespace(s *Snapshot, d *demand, n need) string {
	if n.pool.rules.selector.Empty() {
		return ""
	}
	if set, known := s.namespaces[d.Namespace]; !known {
		return undecided
	} else if !n.pool.rules.selector.Matches(set) {
		return v1.ReasonNamespaceNotAllowed
	}
	return ""
}

// isOpen lets a request that needs no new seat pass a stale report, which only says how many are free.
func isOpen(_ *Snapshot, _ *demand, n need) string {
	switch {
	case n.pool.rules.Mode == v1.ModePaused:
		return v1.ReasonPoolPaused
	case n.pool.capacity.stale && n.seats > 0:
		return v1.ReasonReportStale
	}
	return ""
}

// couldEverFit leaves outside use out: that comes and goes, and is exhaustion, not a wrong request.
func couldEverFit(_ *Snapshot, d *demand, n need) string {
	if n.seats > 0 && n.total > n.pool.rules.mostFor(d.Owner, n.pool.capacity.seats-n.pool.capacity.headroom) {
		return v1.ReasonExceedsCapacity
	}
	return ""
}

// claimFull checks that a claim's seats cover the parts of its pods and of one more. A running pod
// that has no mark yet will get the same as this one.
func (s *Snapshot) claimFull(d *demand, v countMode) obstacle {
	parts := s.sumOfParts(d.holder, v, d.total, 1+int64(len(s.unmarked[d.holder.key.RequestRef])))
	for _, n := range d.needs {
		if !n.pool.rules.observing() && int64(parts.In(n.pool.name)) > n.total {
			return obstacle{code: v1.ReasonClaimFull, pool: n.pool}
		}
	}
	return obstacle{}
}

// shortage returns the first limit or pool that has too little room, whatever is kept for others.
func (d *demand) shortage(v countMode) obstacle {
	for _, st := range d.steps(v) {
		if st.need > st.room() {
			return st.obstacle(v1.ReasonPoolExhausted, v1.ReasonLimitReached)
		}
	}
	return obstacle{}
}

// admit returns the admission of a request that fits.
func (d *demand) admit(r *Request) *Admission {
	a := &Admission{Request: r, Subject: d.Subject}
	for _, part := range d.total {
		n := d.in(part.Pool).needs[0]
		seats := n.pool.seatsStep(d.Owner, withAssumed)
		fromAllowance := min(max(0, n.total-int64(d.holder.paid.In(part.Pool))), seats.allowanceLeft(r))
		a.Seats = append(a.Seats, v1.Grant{Pool: part.Pool, Seats: part.Seats, FromAllowance: int32(fromAllowance)})
	}
	return a
}

// StillFits reports whether an assumed admission is what the rules would give now, and one of its pools
// has room for it. Its place in the queue was settled when it was admitted.
func (s *Snapshot) StillFits(a *Admission, pool string) bool {
	s.countAdmission(a, -1)
	defer s.countAdmission(a, 1)
	d, o := s.evaluate(new(s.askOf(a.Request)), withAssumed)
	if o.code != "" || d.Subject != a.Subject || !slices.Equal(d.total, SeatsOf(a.Seats)) {
		return false
	}
	return d.in(pool).shortage(withAssumed).code == ""
}

// in narrows a demand to one of its pools.
func (d demand) in(pool string) *demand {
	d.needs = slices.DeleteFunc(slices.Clone(d.needs), func(n need) bool { return n.pool.name != pool })
	return &d
}
