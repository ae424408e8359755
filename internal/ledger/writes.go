package ledger

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// Purpose is why a request is written to.
type Purpose string

// The purposes of a write.
const (
	// Publish gives a request the seats in its hold.
	Publish Purpose = "publish"
	// Cancel changes a request, so that no hold on its present version can be published.
	Cancel Purpose = "cancel"
	// Explain says why a request waits, or acknowledges an edit.
	Explain Purpose = "explain"
	// Deny ends a request that will not wait.
	Deny Purpose = "deny"
	// Mark sets a running pod's mark, and Resize lowers a claim's grant.
	Mark   Purpose = "mark"
	Resize Purpose = "resize"
	// ListClaimPools sets a waiting pod's ClaimPoolsAnnotation.
	ListClaimPools Purpose = "list-claim-pools"
	// RecordRenewal notes when a lease was last renewed, and Expire ends a claim whose lease ran out.
	RecordRenewal Purpose = "record-renewal"
	Expire        Purpose = "expire"
	// Collect deletes a leased claim that has long been final.
	Collect Purpose = "collect"
)

// Write is a change to one version of one request. It must be made on that version or not at all.
type Write struct {
	Purpose Purpose
	Request *Request
	// Pools are the pools that the write concerns. It counts against the budget of the first.
	Pools  []string
	Reason scheduler.Reason
	Nonce  string
	// Status is a claim's new status.
	Status *v1.SeatClaimStatus
	// Mark, Server and ClaimPools are a pod's new annotations.
	Mark       *v1.Mark
	Server     string
	ClaimPools *string
	// Denied is the condition that a pod is failed with.
	Denied *corev1.PodCondition
}

// attempt is how the writes to one request are going, since the last that got anywhere.
type attempt struct {
	inFlight, paused bool
	// tries sets the next pause. failures leaves out the answers that only said to slow down.
	tries, failures int
	failing         bool
	// refused is true if the grant cannot be published and should be cancelled, and cancelRefused if
	// the last write was a cancel that cannot be expected to work.
	refused, cancelRefused bool
}

const (
	// giveUpAfter is how many failures in a row count as a refusal. A conflict takes more, since it
	// usually means only that the watch is behind.
	giveUpAfter          = 4
	giveUpAfterConflicts = 8
)

var (
	writeBackoff = backoff{first: 50 * time.Millisecond, most: 10 * time.Second}
	// refusedBackoff is for a request whose grant was refused and cancelled. It holds no seats meanwhile,
	// and a policy may refuse thousands of them.
	refusedBackoff = backoff{first: 50 * time.Millisecond, most: 2 * time.Minute}
)

// busy reports whether no write to r can start now. A request has one in flight at a time.
func (r *Request) busy() bool {
	return r.Unwatched || r.attempt != nil && (r.attempt.inFlight || r.attempt.paused)
}

func (r *Request) failing() bool { return r.Unwatched || r.attempt != nil && r.attempt.failing }

func (r *Request) attempts() *attempt {
	if r.attempt == nil {
		r.attempt = &attempt{}
	}
	return r.attempt
}

// write adds a write to the plan, unless its request is busy. A later round then asks again.
func (l *Ledger) write(w Write) {
	if w.Request.busy() {
		return
	}
	if w.Pools == nil {
		w.Pools = l.snapshot.PoolsOf(w.Request.Request)
	}
	w.Request.attempts().inFlight = true
	l.pool(w.Pools[0]).inFlight[w.Purpose]++
	l.plan.Writes = append(l.plan.Writes, w)
}

// Written takes in how a Write ended, and reports whether that is worth telling anyone. If it succeeded,
// call SetRequest with the result first. No answer settles a hold: a write that failed may still land,
// so only the view of the request does.
func (l *Ledger) Written(w Write, err error) (newsworthy bool) {
	defer l.stopOnPanic(func() []string { return w.Pools })
	p, a, r := l.pool(w.Pools[0]), w.Request.attempt, l.requests[w.Request.RequestRef]
	p.inFlight[w.Purpose]--
	if p.inFlight[w.Purpose] == 0 {
		delete(p.inFlight, w.Purpose)
	}
	a.inFlight, l.due[p] = false, true
	if r == nil || r.attempt != a {
		return !lostRace(err)
	}
	if err == nil && w.Purpose == RecordRenewal {
		r.claim.lease.recorded = w.Status.Renewal.ID
	}
	switch {
	case err == nil && w.Purpose == Cancel && a.refused:
		a.refused = false
		l.backOff(r, refusedBackoff)
	case r != w.Request:
		r.attempt = nil
		l.resume(r)
	default:
		l.retryOrGiveUp(w, err)
	}
	return !lostRace(err) || a.failures >= giveUpAfterConflicts
}

func lostRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsNotFound(err) }

// retryOrGiveUp deals with a write after which the view still has the same version. A refused grant is
// cancelled at once, to free its seats. Anything else is tried again after a pause.
func (l *Ledger) retryOrGiveUp(w Write, err error) {
	r, a := w.Request, w.Request.attempt
	refused := a.countFailure(err)
	a.refused, a.cancelRefused = refused && w.Purpose == Publish, refused && w.Purpose == Cancel
	l.countHolds(r.RequestRef) // Its hold may be stuck now.
	l.wakePoolsOf(r)
	if a.refused {
		return
	}
	a.tries++
	a.paused = true
	l.retryTimers.Set(r, l.retryAt(writeBackoff, a.tries, err))
	l.snapshot.Suspend(r.Request, r.earlyAdmission != nil)
	l.endClaimPoolsWrite(r)
}

// countFailure notes a failed write, and reports whether to give up on it.
func (a *attempt) countFailure(err error) (refused bool) {
	switch {
	case apierrors.IsTooManyRequests(err):
		// It is never given up. But if it goes on, its hold must stop taking up room in the batch.
		a.failing = a.tries >= giveUpAfterConflicts
		return false
	case err == nil || lostRace(err):
		a.failures++
		a.failing = a.failing || a.failures > 1
		return a.failures >= giveUpAfterConflicts
	}
	a.failures++
	a.failing = true
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || a.failures >= giveUpAfter
}

// backOff takes a request out of the queue for a while, so that others get the seats.
func (l *Ledger) backOff(r *Request, b backoff) {
	r.attempts().tries++
	r.attempt.paused = true
	l.retryTimers.Set(r, l.retryAt(b, r.attempt.tries, nil))
	l.snapshot.Suspend(r.Request, true)
}

// resume lets a request be admitted and written to again.
func (l *Ledger) resume(r *Request) {
	if r.attempt != nil {
		r.attempt.paused = false
	}
	if g := l.grants[r.RequestRef]; g != nil && g.withdrawn { // It could not be cancelled, and may fit by now.
		g.withdrawn = false
		l.countHolds(r.RequestRef)
	}
	l.retryTimers.Remove(r)
	l.snapshot.Suspend(r.Request, false)
	l.endClaimPoolsWrite(r)
	l.track(r)
	l.wakePoolsOf(r)
}

// wakePoolsOf makes due every pool that may be waiting to write to a request.
func (l *Ledger) wakePoolsOf(r *Request) {
	if g := l.grants[r.RequestRef]; g != nil {
		for _, p := range g.pools {
			l.due[p] = true
		}
	}
	l.wakeFences()
	l.track(l.requests[r.ClaimRef()])
}

// nonce returns a value that no manager has written before.
func (l *Ledger) nonce() string {
	return strconv.FormatUint(l.random(), 36) + strconv.FormatUint(l.random(), 36)
}

// backoff is a delay that doubles with each try, up to a bound.
type backoff struct{ first, most time.Duration }

// retryAt returns when to try again: after a jittered delay, and no sooner than the API server asked.
func (l *Ledger) retryAt(b backoff, tries int, err error) time.Time {
	half := min(b.most, b.first<<min(tries-1, 20)) / 2
	asked, _ := apierrors.SuggestsClientDelay(err)
	return l.now.Add(max(time.Duration(asked)*time.Second, half) + time.Duration(l.random()%uint64(half)))
}
