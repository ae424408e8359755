package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"seatgate.dev/seatgate/internal/timerqueue"
)

// Plan is the API calls that a round asks for. They may all run at once. The caller must report the end
// of each, to Committed, Written or Recounted.
type Plan struct {
	Commits []*Commit
	Writes  []Write
	Recount *Recount
	// Panics are those that have stopped a pool since the last round.
	Panics []Panic
	// Wake is when the next round is due if nothing changes. The zero time means never.
	Wake time.Time
}

// Round does all that is due, on the pools that have changed. Each pool commits at its own pace, so a
// slow one delays only the requests that name it.
func (l *Ledger) Round() Plan {
	l.round++
	if l.stoodBy {
		for _, p := range l.pools {
			l.due[p], l.stoodBy = true, false
		}
	}
	l.fireTimers()
	l.eachPool(l.duePools(), l.checkPool)
	l.eachPool(l.duePools(), l.noteBusy)
	l.schedule(l.duePools())
	pools := l.duePools()
	l.due = map[*pool]bool{}
	l.eachPool(pools, l.updateRequests)
	l.eachPool(pools, l.commit)
	l.eachPool(pools, l.publish)
	l.eachPool(pools, l.forgetIfUnused)
	l.plan.Wake = timerqueue.Earliest(l.startRecount(), l.nextTimer())
	if len(l.duePools()) > 0 {
		l.plan.Wake = l.now
	}
	return l.takePlan()
}

// StandBy is the Round of a manager that does not lead. It asks for no call.
func (l *Ledger) StandBy() Plan {
	for _, p := range l.duePools() {
		l.forgetIfUnused(p)
	}
	l.due, l.stoodBy = map[*pool]bool{}, true
	return l.takePlan()
}

func (l *Ledger) takePlan() Plan {
	plan := l.plan
	l.plan = Plan{}
	return plan
}

func (l *Ledger) duePools() []*pool {
	for _, name := range l.snapshot.TakeChanged() {
		l.due[l.pool(name)] = true
	}
	return slices.SortedFunc(maps.Keys(l.due), func(a, b *pool) int { return cmp.Compare(a.name, b.name) })
}

func (l *Ledger) fireTimers() {
	for p := range l.poolTimers.Due(l.now) {
		l.due[p] = true
	}
	for r := range l.retryTimers.Due(l.now) {
		l.onTimer(r, l.resume)
	}
	for r := range l.leaseTimers.Due(l.now) {
		l.onTimer(r, l.checkLease)
	}
}

func (l *Ledger) onTimer(r *Request, step func(*Request)) {
	defer l.stopOnPanic(func() []string { return l.poolsOf(r) })
	step(r)
}

func (l *Ledger) nextTimer() time.Time {
	return timerqueue.Earliest(l.poolTimers.Next(), l.retryTimers.Next(), l.leaseTimers.Next(), l.monotonic(l.snapshot.NextChange()))
}

// monotonic moves a date to the clock that the timers are on.
func (l *Ledger) monotonic(date time.Time) time.Time {
	if date.IsZero() {
		return date
	}
	return l.now.Add(date.Sub(l.now))
}

// schedule takes the scheduler's outcomes. After a panic it starts again without the pool that is to blame.
func (l *Ledger) schedule(pools []*pool) {
	var names []string
	for _, p := range pools {
		if !p.broken {
			names = append(names, p.name)
		}
	}
	panics := len(l.plan.Panics)
	l.takeOutcomes(names)
	if len(l.plan.Panics) > panics {
		l.schedule(pools)
	}
}

func (l *Ledger) takeOutcomes(pools []string) {
	defer l.stopOnPanic(func() []string {
		if blamed := l.snapshot.Evaluating(); !l.pool(blamed).broken {
			return []string{blamed}
		}
		return pools
	})
	for outcome := range l.snapshot.Schedule(pools...) {
		if r := l.requests[outcome.Request.RequestRef]; outcome.Admission != nil {
			l.admit(r, outcome.Admission)
		} else {
			l.reasonChanged(r, outcome.Reason)
		}
	}
}

// updateRequests makes the writes to a pool's requests that are no grants.
func (l *Ledger) updateRequests(p *pool) {
	if p.object == nil && !p.broken || l.writable(p) {
		l.workThrough(p, &p.resizes, l.resize)
		l.workThrough(p, &p.denials, l.deny)
		l.writeReasons(p)
	}
}

const (
	// maxLookahead is how much of a to-do list one round looks at, and lookAgain when it looks at more.
	maxLookahead = 256
	lookAgain    = 100 * time.Millisecond
)

// workThrough gives the requests on a to-do list a turn each. One stays on it until its object changes.
func (l *Ledger) workThrough(p *pool, list *timerqueue.Queue[*Request], step func(*pool, *Request)) {
	if list.Len() > maxLookahead {
		l.wakeBy(p, l.now.Add(lookAgain))
	}
	turns := min(list.Len(), maxLookahead)
	for r := range list.Due(l.now) {
		list.Set(r, atOnce)
		step(p, r)
		turns--
		if turns == 0 {
			return
		}
	}
}
