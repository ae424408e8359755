package scheduler

import (
	"cmp"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// A demand is one choice of an ask, worked out against the pools.
type demand struct {
	Owner
	// total is what the grant would be, and needs the same from the smallest pool up.
	total Seats
	needs []need
	// obstacle is what stops it whoever else holds or wants seats, if anything does.
	obstacle obstacle
}

// A need is a demand on one pool.
type need struct {
	pool        *pool
	total, paid int64
	// seats is the new seats that it takes. It is 0 in Observe mode, where the counts stop nobody.
	seats int64
	// standing is true if what is paid is a standing holder's.
	standing bool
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
	// onMachine is true for a pod whose claim is counted by machine.
	onMachine bool
}

// undecided stands for what the Snapshot will soon know more of: a pool that is set aside, a namespace
// that it has not seen, or a grant in flight to the same holder.
const undecided = "Undecided"

// A check is one rule that does not depend on who else holds or wants a pool's seats. It returns the
// code of the reason why a request fails it, or nothing.
type check func(s *Snapshot, d *demand, n need) string

// evaluate works out each choice of an ask, and applies every rule but those of capacity, limits and the
// queue. What stops the request as a whole comes back as a single demand.
func (s *Snapshot) evaluate(a *ask, v countMode) []*demand {
	switch {
	case a.invalid != "":
		return stoppedBy(v1.ReasonInvalidRequest)
	case a.missingClass != "":
		return stoppedBy(v1.ReasonPriorityClassNotFound)
	case a.follows:
		return stoppedBy(undecided)
	case a.claim != "":
		return s.evaluateOnClaim(a, v)
	}
	demands := make([]*demand, a.choiceCount)
	for k := range demands {
		if demands[k] = s.demandOf(a, k); demands[k].obstacle.code == undecided {
			return stoppedBy(undecided)
		}
	}
	return demands
}

func stoppedBy(code string) []*demand { return []*demand{{obstacle: obstacle{code: code}}} }

func (d *demand) possible() bool { return d.obstacle.code == "" }

// evaluateOnClaim takes a pod to ask for its claim's seats, which are paid for.
func (s *Snapshot) evaluateOnClaim(pod *ask, v countMode) []*demand {
	claim := s.requests[pod.claimRef()]
	switch {
	case claim == nil:
		return stoppedBy(v1.ReasonClaimNotFound)
	case !claim.Granted():
		return stoppedBy(v1.ReasonClaimNotGranted)
	case claim.onMachine():
		return []*demand{{obstacle: obstacle{code: v1.ReasonClaimNotGranted, onMachine: true}}}
	}
	a := ask{Owner: Owner{claim.Namespace, claim.Subject}}
	for i, part := range claim.Has.AtMost(claim.Wants) {
		a.poolCount, a.pools[i], a.choices[0][i], a.paid[i] = i+1, part.Pool, part.Seats, part.Seats
	}
	d := s.demandOf(&a, 0)
	if d.possible() {
		d.obstacle = s.claimFull(d, s.holders[claim.ownKey()], v)
	}
	return []*demand{d}
}

func (s *Snapshot) demandOf(a *ask, choice int) *demand {
	d := &demand{Owner: a.Owner}
	for i, seats := range a.choices[choice][:a.poolCount] {
		if seats == 0 {
			continue
		}
		d.total = append(d.total, v1.PoolSeats{Pool: a.pools[i], Seats: seats})
		switch p := s.pools[a.pools[i]]; {
		case !p.exists():
			d.obstacle = cmp.Or(d.obstacle, obstacle{code: v1.ReasonPoolNotFound, pool: &pool{name: a.pools[i]}})
		case p.setAside:
			d.obstacle = cmp.Or(d.obstacle, obstacle{code: undecided})
		default:
			d.needs = append(d.needs, p.needOf(int64(seats), int64(a.paid[i]), a.standing[i]))
		}
	}
	slices.SortFunc(d.needs, func(a, b need) int { return bySize(a.pool, b.pool) })
	if d.possible() {
		d.obstacle = s.check(d)
	}
	return d
}

func (p *pool) needOf(total, paid int64, standing bool) need {
	n := need{pool: p, total: total, paid: min(paid, total), standing: standing}
	if !p.rules.observing() {
		n.seats = n.total - n.paid
	}
	return n
}

// check returns the most lasting obstacle, in whichever pool that is.
func (s *Snapshot) check(d *demand) obstacle {
	for _, rule := range [...]check{admitsNamespace, isOpen, couldEverFit} {
		for _, n := range d.needs {
			s.evaluating = n.pool.name
			if code := rule(s, d, n); code != "" {
				return obstacle{code: code, pool: n.pool}
			}
		}
	}
	return obstacle{}
}

func admitsNamespace(s *Snapshot, d *demand, n need) string {
	if !n.pool.selects() {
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
func (s *Snapshot) claimFull(d *demand, h *holder, v countMode) obstacle {
	parts := s.sumOfParts(h, v, d.total, 1+int64(len(s.unmarked[h.key.RequestRef])))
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
func (s *Snapshot) admit(r *Request, d *demand) *Admission {
	a := &Admission{Request: r, Subject: d.Subject}
	for _, part := range d.total {
		n := d.in(part.Pool).needs[0]
		seats := n.pool.seatsStep(d.Owner, withAssumed)
		fromAllowance := min(n.total-n.paid, seats.allowanceLeft(r))
		a.Seats = append(a.Seats, v1.Grant{Pool: part.Pool, Seats: part.Seats, FromAllowance: int32(fromAllowance), Machine: s.machineIn(r, part.Pool)})
	}
	return a
}

// StillFits reports whether an assumed admission is one that the rules could give now, and one of its pools
// has room for it. Its place in the queue, and so its choice, was settled when it was admitted.
func (s *Snapshot) StillFits(a *Admission, pool string) bool {
	if slices.ContainsFunc(a.Seats, func(grant v1.Grant) bool { return grant.Machine != s.machineIn(a.Request, grant.Pool) }) {
		return false
	}
	s.countAdmission(a, -1)
	defer s.countAdmission(a, 1)
	return slices.ContainsFunc(s.evaluate(new(s.askOf(a.Request)), withAssumed), func(d *demand) bool {
		return d.possible() && d.Subject == a.Subject && slices.Equal(d.total, SeatsOf(a.Seats)) && d.in(pool).shortage(withAssumed).code == ""
	})
}

// in narrows a demand to one of its pools.
func (d demand) in(pool string) *demand {
	d.needs = slices.DeleteFunc(slices.Clone(d.needs), func(n need) bool { return n.pool.name != pool })
	return &d
}
