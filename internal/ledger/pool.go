package ledger

import (
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/timerqueue"
)

// pool is what the Ledger knows of one pool's name.
type pool struct {
	name string
	// object is nil while there is no SeatPool.
	object *v1.SeatPool
	trust  trust

	// holds are those that its status has, and those that are on their way there.
	holds [holdStates][]*v1.Hold
	// grants are the pending grants that name it, whether or not it has their holds yet.
	grants map[*pendingGrant]bool
	batch  batch

	// writing is true while a commit is in flight.
	writing bool
	// failures is how many commits in a row have failed. The next may not start before notBefore.
	failures  int
	lastError error
	notBefore time.Time
	// statusDue is when counts that have changed must be written, if no grant carries them first.
	statusDue time.Time
	// lastCommit is the round that planned its last successful commit.
	lastCommit uint64
	// commitWanted asks for a commit from that round or a later one, even if nothing has changed.
	commitWanted uint64

	// stalledSince is since when it has needed a commit or a recount and not had it.
	stalledSince  time.Time
	stallReported time.Time
	setAside      bool
	// broken is true after a panic, which may have left its counts wrong.
	broken bool

	// reasons, denials and resizes are to-do lists, of the requests that may need such a write.
	reasons, denials, resizes timerqueue.Queue[*Request]
	// tracked is how many requests have it in their trackedIn.
	tracked  int
	inFlight map[Purpose]int
	// freeing is how many claims are giving seats back.
	freeing int
	// kinds is how many claims and how many pods hold its seats or ask for them.
	kinds map[v1.RequestKind]int
}

// atOnce is the deadline on a to-do list that is only first in, first out.
var atOnce = time.Unix(0, 0)

func (l *Ledger) pool(name string) *pool {
	if l.pools[name] == nil {
		l.pools[name] = &pool{name: name, grants: map[*pendingGrant]bool{}, inFlight: map[Purpose]int{}, kinds: map[v1.RequestKind]int{}}
	}
	return l.pools[name]
}

func (l *Ledger) poolsNamed(names []string) []*pool {
	pools := make([]*pool, len(names))
	for i, name := range names {
		pools[i] = l.pool(name)
	}
	return pools
}

func (l *Ledger) countKind(r *Request, by int) {
	if r.Asking || len(r.Has) > 0 {
		for _, p := range l.poolsNamed(r.Pools()) {
			p.kinds[r.Kind] += by
			l.due[p] = true
		}
	}
}

// forgetIfUnused keeps the names of missing pools from piling up.
func (l *Ledger) forgetIfUnused(p *pool) {
	if p.object == nil && !p.writing && !p.broken && p.tracked+len(p.grants)+p.kinds[v1.KindClaim]+p.kinds[v1.KindPod]+len(p.inFlight) == 0 {
		delete(l.pools, p.name)
		delete(l.due, p)
		delete(l.recount.denying, p)
		l.poolTimers.Remove(p)
	}
}

// writable reports whether a commit to the pool can start now.
func (l *Ledger) writable(p *pool) bool {
	return p.trusted() && !p.broken && !p.writing && !l.now.Before(p.notBefore)
}

// wakeBy makes a pool due at an instant, if nothing does sooner.
func (l *Ledger) wakeBy(p *pool, instant time.Time) {
	if instant.After(l.now) {
		l.poolTimers.Set(p, timerqueue.Earliest(instant, l.poolTimers.Deadline(p)))
	}
}
