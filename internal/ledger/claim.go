package ledger

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// claimState is the part of a Request that only a claim has.
type claimState struct {
	generation  int64
	pool        string
	status      v1.SeatClaimStatus
	terminating bool
	lease       lease
}

// FromClaim reads a claim.
func FromClaim(claim *v1.SeatClaim) *Request {
	return &Request{Request: scheduler.FromClaim(claim), Version: claim.ResourceVersion, claim: &claimState{
		generation: claim.Generation, pool: claim.Spec.Pool, status: claim.Status,
		terminating: claim.DeletionTimestamp != nil, lease: leaseOf(claim),
	}}
}

// statusWith returns the claim's status with another grant and nothing else changed.
func (r *Request) statusWith(granted []v1.Grant) *v1.SeatClaimStatus {
	status := r.claim.status
	status.Conditions = slices.Clone(status.Conditions)
	status.Granted = granted
	status.Seats = scheduler.SeatsOf(granted).In(r.claim.pool)
	return &status
}

// answer returns the status that gives a claim a phase, a grant and the reason for them. It is nil for a pod.
func (l *Ledger) answer(r *Request, phase v1.ClaimPhase, granted []v1.Grant, reason scheduler.Reason) *v1.SeatClaimStatus {
	if r.claim == nil {
		return nil
	}
	status := r.statusWith(granted)
	status.ObservedGeneration, status.Phase = r.claim.generation, phase
	if len(granted) > 0 {
		status.GrantedAt = v1.NewInstant(cmp.Or(r.GrantedAt, l.now))
	}
	meta.SetStatusCondition(&status.Conditions, reason.Condition(v1.ConditionReady, reason.Code == v1.ReasonGranted, r.claim.generation, l.now))
	if phase.Final() {
		meta.SetStatusCondition(&status.Conditions, reason.Condition(v1.ConditionStalled, true, r.claim.generation, l.now))
	}
	return status
}

// grantsFor lays seats out as a claim's status lists them, spec.pool first. To what it has just drawn
// from allowances, it adds what it drew before. It keeps the machine of either.
func (r *Request) grantsFor(seats scheduler.Seats, drawn []v1.Grant) []v1.Grant {
	if r.claim != nil {
		drawn = slices.Concat(drawn, r.claim.status.Granted)
	}
	grants := make([]v1.Grant, 0, len(seats))
	for _, part := range seats {
		grant := v1.Grant{Pool: part.Pool, Seats: part.Seats}
		for _, other := range drawn {
			if other.Pool == part.Pool {
				grant.FromAllowance = min(part.Seats, grant.FromAllowance+other.FromAllowance)
				grant.Machine = cmp.Or(grant.Machine, other.Machine)
			}
		}
		if r.claim != nil && part.Pool == r.claim.pool {
			grants = slices.Insert(grants, 0, grant)
		} else {
			grants = append(grants, grant)
		}
	}
	return grants
}
