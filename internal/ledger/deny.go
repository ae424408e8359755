package ledger

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// writeBudget bounds a pool's writes in flight for each of Deny, Mark and Resize.
const writeBudget = 128

// waitsForMissingObject reports whether r is a claim that lacks an object which may be applied after it.
func waitsForMissingObject(r *Request, reason scheduler.Reason) bool {
	return r.Kind == v1.KindClaim && (reason.Code == v1.ReasonPoolNotFound || reason.Code == v1.ReasonPriorityClassNotFound)
}

// deny ends a request that will not wait. That is final, so it first rules out each way in which the
// view could be showing a cause that is not there.
func (l *Ledger) deny(p *pool, r *Request) {
	if g := l.grants[r.RequestRef]; g != nil && g.request != nil || r.busy() || r.trackedIn[0].inFlight[Deny] >= writeBudget {
		return
	}
	causes := l.snapshot.Denial(r.Request)
	switch reason := causes.Reason(); {
	case reason.Code == "":
		delete(r.neededSince, Deny)
	case waitsForMissingObject(r, reason):
		p.denials.Remove(r)
	case l.waitsForShrink(r.Request, reason):
	case r.askedRound >= l.recount.listed && restsOnOtherWatch(r, reason):
		l.recount.denying[p] = true
	case slices.ContainsFunc(causes, restsOnMoreThanPools) && l.now.Before(r.seen.Add(grace)):
		l.wakeBy(p, r.seen.Add(grace))
	case l.freshlyCommitted(r, Deny):
		l.write(l.denial(r, reason))
	}
}

func (l *Ledger) denial(r *Request, reason scheduler.Reason) Write {
	w := Write{Purpose: Deny, Request: r, Reason: reason}
	if r.Kind == v1.KindClaim {
		w.Status = l.answer(r, v1.PhaseDenied, nil, reason)
	} else {
		w.Denied = &corev1.PodCondition{
			Type: v1.DeniedCondition, Status: corev1.ConditionTrue, Reason: reason.Code, Message: reason.Message, LastTransitionTime: metav1.NewTime(l.now),
		}
	}
	return w
}

// waitsForShrink reports whether a claim is giving back seats that may remove a reason.
func (l *Ledger) waitsForShrink(r *scheduler.Request, reason scheduler.Reason) bool {
	return reason.Contended() && slices.ContainsFunc(l.snapshot.PoolsOf(r), func(name string) bool { return l.pools[name] != nil && l.pools[name].freeing > 0 })
}

// Refusal says why a new pod plainly cannot be seated. It is empty if the pod may be.
func (l *Ledger) Refusal(pod *scheduler.Request) scheduler.Causes {
	defer l.stopOnPanic(l.blameEvaluating)
	if causes := l.snapshot.Refusal(pod); !l.waitsForShrink(pod, causes.Reason()) {
		return causes
	}
	return nil
}

// restsOnOtherWatch reports whether a denial may be due to an object of the other kind: a pod's claim, or
// a holder or waiter that ended before r was made. Watch events arrive in order, so every earlier change
// to r's own kind has been seen. For the other kind, that takes a fresh list.
func restsOnOtherWatch(r *Request, reason scheduler.Reason) bool {
	if r.Claim != "" {
		return true
	}
	other := v1.KindPod
	if r.Kind == v1.KindPod {
		other = v1.KindClaim
	}
	return reason.Contended() && slices.ContainsFunc(r.trackedIn, func(p *pool) bool {
		return p.kinds[other] > 0 || p.resizes.Len() > 0 // A pod with no mark names no pool, but its claim needs a resize.
	})
}

// restsOnMoreThanPools reports whether a commit of the pools is not enough to confirm a cause.
func restsOnMoreThanPools(cause scheduler.Cause) bool {
	return !cause.Contended() && cause.Code != v1.ReasonExceedsCapacity && cause.Code != v1.ReasonPoolPaused
}
