package ledger

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// Request is one version of a claim or a pod.
type Request struct {
	*scheduler.Request
	Version string
	// Unwatched is true for a pod that lacks the managed label. It is counted, and never written to.
	Unwatched bool

	claim *claimState
	// claimPools is a pod's ClaimPoolsAnnotation, if it has one.
	claimPools *string

	// seen is when the Ledger first saw the object.
	seen time.Time
	// askedRound is the round since which it has been asking, and not willing to wait.
	askedRound uint64
	attempt    *attempt

	// trackedIn are the pools whose to-do lists may have it.
	trackedIn []*pool
	// neededSince is the round in which it first needed each write that must follow a fresh commit.
	neededSince map[Purpose]uint64
	// freeing is true while a claim is on its way to giving seats back.
	freeing bool
	// earlyAdmission is a pod's admission, while its claimPools are brought up to date.
	earlyAdmission *scheduler.Admission
}

// FromPod reads a pod, for a manager that goes before some other scheduling gates.
func FromPod(pod *corev1.Pod, precede ...string) *Request {
	r := &Request{Request: scheduler.FromPod(pod, precede...), Version: pod.ResourceVersion}
	if pools, ok := pod.Annotations[v1.ClaimPoolsAnnotation]; ok && r.Asking {
		r.claimPools = &pools
	}
	return r
}

// Waited returns how long a request in a Ledger has existed. Its creation time is cut to the second,
// so the Ledger's own first sight of it is the better measure unless that came much later.
func (r *Request) Waited(now time.Time) time.Duration {
	return max(now.Sub(r.seen), now.Sub(r.Created)-time.Second)
}

// poolsOf returns the pools that some versions of a request hold seats in or are decided in.
func (l *Ledger) poolsOf(versions ...*Request) (pools []string) {
	for _, r := range versions {
		if r != nil {
			pools = slices.Concat(pools, r.Pools(), l.snapshot.PoolsOf(r.Request))
		}
	}
	return pools
}

// inherit carries over what the Ledger knows of an object from the version that r replaces. A new
// version gets a fresh start with its writes, unless one is in flight and may be what made it.
func (l *Ledger) inherit(r, old *Request) {
	if old == nil || old.UID != r.UID {
		old = &Request{seen: l.now}
	}
	r.seen, r.askedRound = old.seen, l.round
	if old.Request != nil && old.Asking && old.FailFast {
		r.askedRound = old.askedRound
	}
	if old.attempt != nil && old.attempt.inFlight {
		r.attempt = old.attempt
		l.snapshot.Suspend(r.Request, r.attempt.refused)
	}
	if r.claim != nil {
		r.claim.lease.inherit(old.claim, r.claim.status.Renewal, l.now)
	}
}

// track puts a request on the to-do lists for the writes, other than a grant, that it may need.
func (l *Ledger) track(r *Request) {
	if r == nil {
		return
	}
	l.removeFromTodos(r)
	l.leaseTimers.Set(r, l.leaseDeadline(r))
	resize := r.claim != nil && l.needsResize(r)
	if r.neededSince[Mark] > 0 && !l.snapshot.HasMarksToChange(r.Request) {
		delete(r.neededSince, Mark) // A pod that turns up later needs a commit of its own.
	}
	if !r.Asking && !resize {
		return
	}
	r.trackedIn = l.poolsNamed(l.snapshot.PoolsOf(r.Request))
	for _, p := range r.trackedIn {
		l.due[p] = true
		p.tracked++
		if resize {
			p.resizes.Set(r, atOnce)
		}
		if r.Asking && r.FailFast {
			p.denials.Set(r, atOnce)
		}
	}
	l.setFreeing(r, resize && !r.failing() && l.shrinking(r))
	if r.Asking {
		r.trackedIn[0].reasons.Set(r, l.reasonDue(r))
	}
}

func (l *Ledger) removeFromTodos(r *Request) {
	l.setFreeing(r, false)
	for _, p := range r.trackedIn {
		l.due[p] = true
		p.tracked--
		p.resizes.Remove(r)
		p.denials.Remove(r)
		p.reasons.Remove(r)
	}
	r.trackedIn = nil
}

func (l *Ledger) untrack(r *Request) {
	l.removeFromTodos(r)
	l.leaseTimers.Remove(r)
	l.retryTimers.Remove(r)
}
