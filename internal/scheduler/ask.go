package scheduler

import (
	"maps"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// An ask is a request as the rules see it. They are given nothing else, so requests with equal asks
// cannot be told apart, and form one equivalence class.
type ask struct {
	Owner
	// pools are sorted. A pod on a claim has the claim's, and no seats in them.
	pools [v1.MaxPoolsPerRequest]string
	amounts
	// claim is the claim that a pod runs on.
	claim string

	invalid, missingClass, rolloutNote string
	failFast                           bool
	// follows is true if it will need no new seat once its holder's grants in flight are published.
	follows bool
}

// amounts are the numbers of an ask. Each list has an entry for each of its pools.
type amounts struct {
	poolCount, choiceCount int
	// choices are the totals that would satisfy it, and paid what its holder has towards them.
	choices [v1.MaxChoices][v1.MaxPoolsPerRequest]int32
	paid    [v1.MaxPoolsPerRequest]int32
	// standing is true where what is paid is a standing holder's.
	standing [v1.MaxPoolsPerRequest]bool
}

func (s *Snapshot) askOf(r *Request) ask {
	a := ask{Owner: Owner{r.Namespace, r.Subject}, claim: r.Claim, invalid: r.invalid, failFast: r.FailFast, rolloutNote: r.rolloutNote}
	if _, ok := s.priorities[r.priorityClass]; !ok {
		a.missingClass = r.priorityClass
	}
	pools, choices := s.PoolsOf(r), r.Choices()
	if joined := s.runToJoin(r).choice; joined >= 0 {
		pools, choices = choices[joined].Pools(), choices[joined:joined+1]
	}
	a.poolCount, a.choiceCount = copy(a.pools[:], pools), len(choices) // One with more pools is invalid.
	if r.Claim != "" {
		a.Subject = ""
		return a
	}
	most, paid, expected := mostOf(choices), true, true
	for i, pool := range a.pools[:a.poolCount] {
		for k, choice := range choices {
			a.choices[k][i] = choice.In(pool)
		}
		c, asked := s.creditOf(r, pool), most.In(pool)
		a.paid[i] = min(c.paid.In(pool), asked)
		a.standing[i] = a.paid[i] > 0 && c.standing
		paid, expected = paid && asked <= c.paid.In(pool), expected && asked <= c.expected.In(pool)
	}
	a.follows = expected && !paid
	return a
}

func (s *Snapshot) creditOf(r *Request, pool string) credit {
	if h := s.holders[s.keyIn(r, pool)]; h != nil {
		return h.credit
	}
	return credit{}
}

// mostNew returns the most new seats that any choice needs of one pool.
func (a *amounts) mostNew(i int) (seats int32) {
	for _, choice := range a.choices[:a.choiceCount] {
		seats = max(seats, choice[i]-a.paid[i])
	}
	return seats
}

func (a *ask) claimRef() v1.RequestRef {
	return v1.RequestRef{Kind: v1.KindClaim, Namespace: a.Namespace, Name: a.claim}
}

// updateAsks moves the waiting requests of a holder whose credit has changed. A pass must not have
// requests put back behind it, so during one they are only noted.
func (s *Snapshot) updateAsks(h *holder) {
	requests := append(slices.Collect(maps.Keys(s.queue.onHolder[h.key])), s.requestOf(h))
	requests = slices.DeleteFunc(requests, func(r *Request) bool {
		return r == nil || r.place == nil || r.suspended || r.place.leaf.parent.class.ask == s.askOf(r)
	})
	if inPass := s.outdated != nil; !inPass {
		s.requeue(requests...)
		return
	}
	for _, r := range requests {
		s.outdated[r] = true
	}
}

func (s *Snapshot) requeueOutdated() {
	requests := slices.Collect(maps.Keys(s.outdated))
	s.outdated = nil
	s.requeue(requests...)
}
