package ledger

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

const (
	// setAsideAfter is how long a pool may go without a commit that it needs, before the requests that
	// name it stop holding up their other pools. After reportStallAfter it says why.
	setAsideAfter    = time.Second
	reportStallAfter = 5 * time.Second
)

// checkPool takes the next step towards trusting a pool, and sets it aside while it is getting nowhere.
func (l *Ledger) checkPool(p *pool) {
	l.recount.wanted = l.recount.wanted || p.needsRecount()
	var doubtful []*v1.Hold
	delete(l.recount.fencing, p)
	if p.fencing() && !p.broken {
		l.advanceFence(p)
		if p.trusted() {
			doubtful = p.trust.fence.doubtful
		} else {
			l.recount.fencing[p] = true
		}
	}
	if !p.writing {
		l.replaceHolds(p, unstored, doubtful)
	}
	if p.object == nil || l.writable(p) && p.failures == 0 {
		p.stalledSince = time.Time{}
	} else {
		l.watchForStall(p)
		l.reportStall(p)
	}
	unfenced := p.object != nil && p.object.Status.Ledger.Stamp == "" && !p.trusted()
	p.setAside = p.broken || unfenced || p.stalledFor(setAsideAfter, l.now)
	l.snapshot.SetAside(p.name, p.setAside)
}

func (p *pool) stalledFor(d time.Duration, now time.Time) bool {
	return !p.stalledSince.IsZero() && now.Sub(p.stalledSince) >= d
}

func (l *Ledger) watchForStall(p *pool) {
	if p.stalledSince.IsZero() {
		p.stalledSince = l.now
	}
	l.wakeBy(p, p.notBefore)
	l.wakeBy(p, p.stalledSince.Add(setAsideAfter))
	l.wakeBy(p, p.stalledSince.Add(reportStallAfter))
}

// reportStall says in a pool's Ready condition why it grants nothing. That write cannot be conditional,
// since conflicts may be the cause. It is safe because it leaves the holds and the stamp alone.
func (l *Ledger) reportStall(p *pool) {
	reason := l.stallReason(p)
	if reason.Code == "" || !p.broken && !p.stalledFor(reportStallAfter, l.now) {
		return
	}
	conditions := slices.Clone(p.object.Status.Conditions)
	if ready := meta.FindStatusCondition(conditions, v1.ConditionReady); ready != nil && ready.Message == reason.Message {
		return
	}
	if l.now.Sub(p.stallReported) >= reportStallAfter {
		p.stallReported = l.now
		meta.SetStatusCondition(&conditions, reason.Condition(v1.ConditionReady, false, p.object.Generation, l.now))
		l.plan.Commits = append(l.plan.Commits, &Commit{Pool: p.object, Status: v1.SeatPoolStatus{Conditions: conditions}, ConditionsOnly: true})
	}
	l.wakeBy(p, p.stallReported.Add(reportStallAfter))
}

// stallReason is empty while a pool is only slow, as with a long recount or fence.
func (l *Ledger) stallReason(p *pool) scheduler.Reason {
	switch {
	case p.broken:
		return scheduler.Reasonf(v1.ReasonInternalError, "Seatgate failed while it was deciding on this pool, and grants nothing from it. The manager's log has the cause. Restart the manager to try again.")
	case p.fencing() && !p.trusted() && p.trust.fence.left[0].refusesCancel():
		return scheduler.Reasonf(v1.ReasonRecounting, "The pool grants nothing until Seatgate can write to the status of %s, which may have an earlier grant in flight. Allow that write, or delete it.", p.trust.fence.left[0].RequestRef)
	case p.needsRecount() && l.recount.misses > 0:
		return scheduler.Reasonf(v1.ReasonRecounting, "The pool grants nothing until Seatgate has counted its holders. Either the pool keeps changing meanwhile, or claims and pods cannot be listed: see the manager's log.")
	case p.failures > 0 && apierrors.IsConflict(p.lastError):
		return scheduler.Reasonf(v1.ReasonWriteConflict, "The pool grants nothing, because something edits it faster than Seatgate can write its status. Its managedFields say what.")
	case p.failures > 0:
		return scheduler.Reasonf(v1.ReasonWriteFailed, "The pool grants nothing, because Seatgate cannot write its status. The manager's log has the cause.")
	}
	return scheduler.Reason{}
}

// Panic is a panic that stopped a pool.
type Panic struct {
	Pool string
	Err  error
}

// stopOnPanic, when deferred, keeps a panic to the pools that are to blame. Their counts may be wrong
// afterwards, so they grant nothing until the manager restarts.
func (l *Ledger) stopOnPanic(blame func() []string) {
	cause := recover()
	if cause == nil {
		return
	}
	for _, p := range l.poolsNamed(blame()) {
		if !p.broken {
			p.broken, p.setAside, l.due[p] = true, true, true
			l.snapshot.SetAside(p.name, true)
			l.plan.Panics = append(l.plan.Panics, Panic{p.name, fmt.Errorf("panic: %v\n%s", cause, debug.Stack())})
		}
	}
}

func (l *Ledger) blameEvaluating() []string { return []string{l.snapshot.Evaluating()} }

func (l *Ledger) eachPool(pools []*pool, step func(*pool)) {
	for _, p := range pools {
		func() {
			defer l.stopOnPanic(func() []string { return []string{p.name} })
			step(p)
		}()
	}
}
