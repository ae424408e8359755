package ledger

import (
	"slices"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

const (
	// maxSent is how many unanswered stamps are remembered. Forgetting one costs a recount.
	maxSent = 8
	// denialPause is the least time between two recounts that only denials wait for. It grows with the
	// lists, or one client that retries on a full pool would keep the API server listing.
	denialPause = 250 * time.Millisecond
)

var recountBackoff = backoff{first: 10 * time.Millisecond, most: 2 * time.Second}

// trust is what a manager knows of the stamps of one incarnation of a pool.
type trust struct {
	// stamp is the last that it wrote or recounted at.
	stamp string
	// sent are those that it has sent since. One whose answer was lost may still land.
	sent  []string
	fence *fence
}

func (t *trust) send(stamp string) {
	t.sent = append(t.sent[max(0, len(t.sent)-maxSent+1):], stamp)
}

// see takes in the stamp of the pool's next version.
func (t *trust) see(stamp string) {
	if slices.Contains(t.sent, stamp) {
		*t = trust{stamp: stamp}
	}
}

// trusted reports whether the view holds every grant that the pool has ever let through: whether its
// stamp is one that this manager wrote or has recounted at, or it has none and is fenced.
func (p *pool) trusted() bool {
	if p.object == nil {
		return false
	}
	stamp := p.object.Status.Ledger.Stamp
	if stamp == "" {
		return p.fencing() && len(p.trust.fence.left) == 0
	}
	return stamp == p.trust.stamp
}

func (p *pool) needsRecount() bool {
	return p.object != nil && !p.broken && !p.trusted() && !p.fencing()
}

// Recount asks for a consistent list of the claims, and one of the pods. The caller must bring the
// Ledger up to both, and then call Recounted.
type Recount struct {
	// pools were read before the lists. A grant that had left their status by then is in the lists.
	pools []*v1.SeatPool
	round uint64
	began time.Time
}

type recountState struct {
	wanted, running bool
	// misses is how many recounts in a row failed, or were out of date when they ended.
	misses    int
	notBefore time.Time
	// listed is the round in which the last recount that succeeded began.
	listed uint64
	// denying are the pools with a denial that waits for a recount, and denialsAt is when it may have one.
	denying   map[*pool]bool
	denialsAt time.Time
	fencing   map[*pool]bool
}

// startRecount asks for one recount for all the pools and denials that need it. It returns when to
// call it again, if it has to wait.
func (l *Ledger) startRecount() time.Time {
	state := &l.recount
	due := state.notBefore
	switch {
	case state.running || !state.wanted && len(state.denying) == 0:
		return time.Time{}
	case !state.wanted && state.denialsAt.After(due):
		due = state.denialsAt
	}
	if l.now.Before(due) {
		return due
	}
	recount := &Recount{pools: l.untrustedPools(), round: l.round, began: l.now}
	state.wanted = false
	if len(recount.pools)+len(state.denying) > 0 {
		state.running, l.plan.Recount = true, recount
	}
	return time.Time{}
}

func (l *Ledger) untrustedPools() (pools []*v1.SeatPool) {
	for _, p := range l.pools {
		if p.needsRecount() {
			pools = append(pools, p.object)
		}
	}
	return pools
}

// Recounted takes in how a Recount ended.
func (l *Ledger) Recounted(recount *Recount, err error) {
	state := &l.recount
	useful := err == nil && len(recount.pools) == 0
	for _, read := range recount.pools {
		p := l.pool(read.Name)
		if l.due[p] = true; err == nil && p.object != nil && p.object.UID == read.UID {
			l.countedAt(p, read)
			useful = useful || !p.needsRecount()
		}
	}
	if err == nil {
		state.listed = recount.round
		l.fillFences(recount.pools)
	}
	for p := range state.denying {
		l.due[p], state.denialsAt = true, l.now.Add(min(max(denialPause, l.now.Sub(recount.began)), recountBackoff.most))
	}
	clear(state.denying)
	state.running = false
	if useful {
		state.misses = 0
		return
	}
	state.misses++
	state.notBefore = l.retryAt(recountBackoff, state.misses, err)
}

func (l *Ledger) countedAt(p *pool, read *v1.SeatPool) {
	p.trust.stamp, p.trust.fence = read.Status.Ledger.Stamp, nil
	if p.trust.stamp == "" {
		p.trust.fence = &fence{version: read.ResourceVersion}
	}
}
