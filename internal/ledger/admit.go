package ledger

import (
	"slices"
	"strings"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

const (
	// batchSize bounds a pool's healthy holds. A new batch starts only once they are down to
	// lowWater, since every commit carries them all.
	batchSize = 128
	lowWater  = batchSize / 4
	// maxStuckPerNamespace is how many stuck holds stop a namespace from adding more.
	maxStuckPerNamespace = batchSize
)

// batch is how many more holds a pool takes in one round.
type batch struct {
	round uint64
	room  int
	stuck map[string]int
}

func (l *Ledger) batchOf(p *pool) *batch {
	if p.batch.round == l.round {
		return &p.batch
	}
	p.batch = batch{round: l.round, stuck: map[string]int{}}
	healthy, returning := 0, false
	for g := range p.grants {
		switch {
		case g.stuck():
			p.batch.stuck[g.request.Namespace]++
		case g.failed() && !g.in(p, stored, unstored):
			returning = true // Until its cancel puts it back in the queue, nothing here keeps its place.
		case g.committed() || !g.in(p, stored): // One that waits for another pool is that pool's burden.
			healthy++
		}
	}
	if healthy <= lowWater && !returning {
		p.batch.room = batchSize - healthy
	}
	return &p.batch
}

// full reports whether a pool takes no more holds in this round.
func (l *Ledger) full(p *pool) bool { return !p.trusted() || l.batchOf(p).room == 0 }

func (l *Ledger) noteBusy(p *pool) { l.snapshot.SetBusy(p.name, l.full(p)) }

// admit turns an admission into a hold, for this round's commit of each of its pools that can be written
// now. The others take it with their next commit.
func (l *Ledger) admit(r *Request, admission *scheduler.Admission) {
	seats := scheduler.SeatsOf(admission.Seats)
	pools := l.poolsNamed(seats.Pools())
	tooManyStuck := func(p *pool) bool {
		return l.batchOf(p).stuck[r.Namespace] >= maxStuckPerNamespace || len(p.grants) >= v1.MaxHolds
	}
	switch {
	case !slices.ContainsFunc(pools, l.writable) || slices.ContainsFunc(pools, l.full):
		return // Postponed: the scheduler keeps its seats, and offers it again.
	case slices.ContainsFunc(pools, tooManyStuck):
		l.backOff(r, writeBackoff)
	case l.claimPoolsOutdated(r):
		l.startClaimPoolsWrite(r, admission, pools[0])
	default:
		hold := r.hold(admission.Subject, r.grantsFor(seats, admission.Seats))
		for _, p := range pools {
			l.batchOf(p).room--
			l.noteBusy(p)
			if l.writable(p) {
				l.addHold(p, unstored, hold)
			}
		}
		l.countHolds(r.RequestRef)
	}
}

func (r *Request) hold(subject string, seats []v1.Grant) *v1.Hold {
	return &v1.Hold{RequestRef: r.RequestRef, UID: r.UID, ResourceVersion: r.Version, Subject: subject, Claim: r.Claim, Seats: seats}
}

// ClaimPools returns the value of ClaimPoolsAnnotation for a pod on a claim.
func (l *Ledger) ClaimPools(pod *scheduler.Request) string {
	return strings.Join(l.snapshot.PoolsOf(pod), ",")
}

// claimPoolsOutdated reports whether r is a pod that does not list its claim's pools. It may not be held
// until it does, since a fence goes by that list.
func (l *Ledger) claimPoolsOutdated(r *Request) bool {
	return r.Claim != "" && (r.claimPools == nil || *r.claimPools != l.ClaimPools(r.Request))
}

// startClaimPoolsWrite lists a claim's pools on an admitted pod, which keeps its place on the claim meanwhile.
func (l *Ledger) startClaimPoolsWrite(r *Request, admission *scheduler.Admission, p *pool) {
	if p.inFlight[ListClaimPools] < batchSize {
		r.earlyAdmission = admission
		l.snapshot.Assume(admission)
		l.write(Write{Purpose: ListClaimPools, Request: r, ClaimPools: new(l.ClaimPools(r.Request))})
	}
}

// endClaimPoolsWrite puts the pod back in the queue, to be admitted on its new version.
func (l *Ledger) endClaimPoolsWrite(r *Request) {
	if r.earlyAdmission != nil {
		l.snapshot.Forget(r.earlyAdmission)
		r.earlyAdmission = nil
	}
}
