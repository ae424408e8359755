package ledger

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
	"seatgate.dev/seatgate/internal/timerqueue"
)

// Ledger is one manager's view of the cluster, and of its own writes. It keeps the objects that it is
// given, which must not change afterwards. It is not safe for concurrent use.
type Ledger struct {
	snapshot *scheduler.Snapshot
	// random makes stamps, nonces and jitter. It is given, so that a seed can replay a run.
	random func() uint64
	now    time.Time
	// round counts the rounds. It orders events where clocks cannot be trusted to.
	round uint64

	pools    map[string]*pool
	requests map[v1.RequestRef]*Request
	grants   map[v1.RequestRef]*pendingGrant
	recount  recountState

	// due are the pools that the next round must look at, and plan is what it will return.
	due  map[*pool]bool
	plan Plan
	// stoodBy is true if due has been cleared with no round, so that every pool is due.
	stoodBy bool

	poolTimers               timerqueue.Queue[*pool]
	leaseTimers, retryTimers timerqueue.Queue[*Request]
}

// New returns an empty Ledger.
func New(now time.Time, random func() uint64) *Ledger {
	return &Ledger{
		snapshot: scheduler.NewSnapshot(now), random: random, now: now, due: map[*pool]bool{},
		pools: map[string]*pool{}, requests: map[v1.RequestRef]*Request{}, grants: map[v1.RequestRef]*pendingGrant{},
		recount: recountState{denying: map[*pool]bool{}, fencing: map[*pool]bool{}},
	}
}

// SetTime tells the Ledger the time. Call it before any other method.
func (l *Ledger) SetTime(now time.Time) {
	defer l.stopOnPanic(l.blameEvaluating)
	l.now = now
	l.snapshot.SetTime(now)
}

// Request returns the claim or pod of that name, or nil.
func (l *Ledger) Request(ref v1.RequestRef) *Request { return l.requests[ref] }

// SetRequest adds or replaces a claim or a pod.
func (l *Ledger) SetRequest(r *Request) { l.replaceRequest(r.RequestRef, r) }

// DeleteRequest removes a claim or a pod.
func (l *Ledger) DeleteRequest(ref v1.RequestRef) { l.replaceRequest(ref, nil) }

func (l *Ledger) replaceRequest(ref v1.RequestRef, r *Request) {
	old := l.requests[ref]
	defer l.stopOnPanic(func() []string { return l.poolsOf(old, r) })
	if r == nil {
		delete(l.requests, ref)
		l.snapshot.DeleteRequest(ref)
	} else {
		l.requests[ref] = r
		l.snapshot.SetRequest(r.Request)
		l.inherit(r, old)
		l.countKind(r, 1)
	}
	if old != nil {
		l.countKind(old, -1)
		l.untrack(old)
		l.endClaimPoolsWrite(old)
	}
	l.countHolds(ref)
	l.track(r)
	l.wakeFences()
	if ref.Kind == v1.KindClaim && (old == nil || r == nil || old.UID != r.UID) {
		for _, pod := range l.snapshot.WaitingOn(ref) { // They wait in other pools now.
			l.track(l.requests[pod.RequestRef])
		}
	}
	for _, pod := range [...]*Request{old, r} {
		if pod != nil && pod.Claim != "" && pod.Running {
			l.track(l.requests[pod.ClaimRef()]) // Its claim may now need a resize, or another message.
		}
	}
}

// SetPool adds or replaces a SeatPool.
func (l *Ledger) SetPool(object *v1.SeatPool) { l.replacePool(object.Name, object) }

// DeletePool removes a SeatPool. Its holders stay counted.
func (l *Ledger) DeletePool(name string) { l.replacePool(name, nil) }

func (l *Ledger) replacePool(name string, object *v1.SeatPool) {
	defer l.stopOnPanic(func() []string { return []string{name} })
	p := l.pool(name)
	l.due[p] = true
	old := p.object
	if old == nil || object == nil || old.UID != object.UID {
		p.trust, p.failures, p.stalledSince = trust{}, 0, time.Time{}
	} else if old.Status.Ledger.Stamp != object.Status.Ledger.Stamp {
		p.stalledSince = time.Time{} // Some manager is getting through.
	}
	var holds []*v1.Hold
	p.object = object
	if object == nil {
		l.snapshot.DeletePool(name)
	} else {
		p.trust.see(object.Status.Ledger.Stamp)
		l.snapshot.SetPool(object)
		for i := range object.Status.Ledger.Holds {
			holds = append(holds, &object.Status.Ledger.Holds[i])
		}
	}
	l.replaceHolds(p, stored, holds)
}

// SetReport adds or replaces a SeatReport.
func (l *Ledger) SetReport(report *v1.SeatReport) {
	defer l.stopOnPanic(l.blameEvaluating)
	l.snapshot.SetReport(report)
}

// DeleteReport removes a SeatReport.
func (l *Ledger) DeleteReport(name string) {
	defer l.stopOnPanic(l.blameEvaluating)
	l.snapshot.DeleteReport(name)
}

// SetNamespace adds or replaces a namespace's labels.
func (l *Ledger) SetNamespace(name string, set labels.Set) { l.snapshot.SetNamespace(name, set) }

// DeleteNamespace removes a namespace.
func (l *Ledger) DeleteNamespace(name string) { l.snapshot.DeleteNamespace(name) }

// SetPriorityClass adds or replaces a PriorityClass.
func (l *Ledger) SetPriorityClass(name string, class scheduler.PriorityClass) {
	l.snapshot.SetPriorityClass(name, class)
}

// DeletePriorityClass removes a PriorityClass.
func (l *Ledger) DeletePriorityClass(name string) { l.snapshot.DeletePriorityClass(name) }

// WaitingForMissingPools counts the requests that wait for a pool which does not exist, once for each such pool.
func (l *Ledger) WaitingForMissingPools() int { return l.snapshot.WaitingForMissingPools() }

// PoolStats is how one pool stands.
type PoolStats struct {
	Pool *v1.SeatPool
	scheduler.Summary
	// StuckHolds is how many holds can be neither published nor cancelled.
	StuckHolds int
}

// Stats counts every pool.
func (l *Ledger) Stats() (all []PoolStats) {
	for _, name := range l.snapshot.PoolNames() {
		p := l.pool(name)
		stats := PoolStats{Pool: l.snapshot.Pool(name), Summary: l.snapshot.Summarize(name)}
		for g := range p.grants {
			if g.stuck() {
				stats.StuckHolds++
			}
		}
		all = append(all, stats)
	}
	return all
}
