package scheduler

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Reason is a reason's code, and a message that says what would change it. No message for a request
// holds a number that moves with grants, or each grant would rewrite every waiter.
type Reason struct{ Code, Message string }

// String writes the reason as "Code: message".
func (r Reason) String() string {
	return r.Code + ": " + r.Message
}

// Reasonf formats a Reason's message.
func Reasonf(code, format string, args ...any) Reason {
	return Reason{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Contended reports whether the reason blames other holders or waiters.
func (r Reason) Contended() bool {
	return r.WaitsItsTurn() || r.Code == v1.ReasonLimitReached || r.Code == v1.ReasonClaimFull
}

// WaitsItsTurn reports whether the reason is one of the two that swap as seats come and go.
func (r Reason) WaitsItsTurn() bool {
	return r.Code == v1.ReasonPoolExhausted || r.Code == v1.ReasonQueued
}

const (
	standingNote = " Waiting for jobs to end will not help: the seats that it lacks are held by long-running pods, by old or growing claims," +
		" or outside the cluster. So it keeps no seats, and later requests may go first."
	surgeNote   = " If this pod is to replace an older one of its Deployment, set maxSurge: 0 and maxUnavailable: 1, so that the older one stops first."
	regroupNote = " If this pod is to replace older ones of its Deployment, group by a label that old and new pods share, or set the strategy Recreate."
)

func rolloutNote(owner *metav1.OwnerReference, group string) string {
	switch {
	case owner.Kind != "ReplicaSet":
		return ""
	case group != "":
		return regroupNote
	}
	return surgeNote
}

func (o obstacle) poolName() string {
	if o.pool == nil {
		return ""
	}
	return o.pool.name
}

func (o obstacle) explain(a *ask, d *demand) Reason {
	message := o.message(a, d)
	if o.standing {
		message += standingNote
	}
	if o.standing || o.code == v1.ReasonClaimFull {
		message += a.rolloutNote
	}
	return Reason{o.code, message}
}

func (o obstacle) message(a *ask, d *demand) string {
	pool := o.poolName()
	switch o.code {
	case v1.ReasonPoolExhausted:
		if o.onAllowances {
			return "Pool " + pool + " has enough free seats, but they are set aside as allowances for others. Holders must end, or those allowances must shrink."
		}
		return "Pool " + pool + " has too few free seats. Holders must end, or the pool must grow."
	case v1.ReasonQueued:
		kept := "The free seats of pool " + pool + " are"
		if o.limit != (scope{}) {
			kept = fmt.Sprintf("The room under the limit of %s in pool %s is", o.limit, pool)
		}
		return kept + " kept for an earlier request. That one must be served or withdrawn, or this one needs a higher priority."
	case v1.ReasonLimitReached:
		return o.limitMessage(d)
	case v1.ReasonExceedsCapacity:
		return "Pool " + pool + " could not serve this request even if it were empty. Ask for fewer seats, grow the pool, or lower any headroom and allowances for others."
	case v1.ReasonPoolNotFound:
		return "There is no SeatPool " + pool + ". Create it, or ask another pool."
	case v1.ReasonNamespaceNotAllowed:
		return "The namespaceSelector of pool " + pool + " does not match namespace " + a.Namespace + ". Label the namespace, or change the selector."
	case v1.ReasonPoolPaused:
		return "Pool " + pool + " is paused. Set its mode to Enforce to resume grants."
	case v1.ReasonReportStale:
		return "Pool " + pool + " has no fresh report from its licence server. Run kubectl seats report."
	case v1.ReasonPriorityClassNotFound:
		return "There is no PriorityClass " + a.missingClass + ". Create it, or change priorityClassName."
	case v1.ReasonClaimNotFound:
		return "There is no SeatClaim " + a.claim + " in this namespace. Create it."
	case v1.ReasonClaimNotGranted:
		if o.onMachine {
			return "SeatClaim " + a.claim + " is counted by machine, and a pod is a host of its own. Use a claim with no machine, or give the pod seats of its own."
		}
		return "SeatClaim " + a.claim + " holds no seats that pods may start on. It must be granted; its Ready condition says what that takes."
	case v1.ReasonClaimFull:
		return "SeatClaim " + a.claim + " runs as many pods as its seats of pool " + pool + " allow. One must end, or the claim must grow."
	}
	return a.invalid
}

func (o obstacle) limitMessage(d *demand) string {
	limit, _ := o.pool.rules.limitOn(o.limit)
	rule := fmt.Sprintf("Pool %s limits %s to %d", o.pool.name, o.limit, limit)
	if asked := d.total.In(o.pool.name); int64(asked) > limit {
		return fmt.Sprintf("%s, and this request alone is for %d. Ask for fewer seats, or raise the limit.", rule, asked)
	}
	return rule + ". A holder under that limit must end, or the limit must rise."
}
