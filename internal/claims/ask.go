package claims

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/protocol"
)

// maxRaces bounds how often one call starts over because another caller changed the same claim.
const maxRaces = 4

// Ask creates wanted, or renews the live claim of that name, whose terms then stand. It returns the
// grant, why the claim waits, or the denial. If there is no answer by the time that the next renewal
// is due, it returns ErrConflict and leaves the claim for the next call to find.
func (d *Desk) Ask(ctx context.Context, wanted *v1.SeatClaim) (Held, *protocol.Waiting, error) {
	began := time.Now()
	claim, err := d.ensure(ctx, wanted)
	if err != nil {
		return Held{}, nil, err
	}
	patience := min(protocol.DecisionTimeout, protocol.RenewAfter(claim.Spec.LeaseDuration.Value()))
	if claim, err = d.follow(ctx, claim, began.Add(patience)); err != nil {
		return Held{}, nil, err
	}
	switch ready := readyOf(claim); {
	case isGranted(claim):
		return heldBy(claim), nil, nil
	case isRefused(claim):
		return Held{}, nil, d.withdraw(ctx, claim)
	case isQueued(claim):
		return Held{}, &protocol.Waiting{Reason: ready.Reason, Message: ready.Message}, nil
	}
	return Held{}, nil, protocol.ErrConflict
}

// ensure returns a claim that this call created or renewed, and that was live when it did.
func (d *Desk) ensure(ctx context.Context, wanted *v1.SeatClaim) (*v1.SeatClaim, error) {
	for range maxRaces {
		claim, err := d.touch(ctx, Held{Namespace: wanted.Namespace, Name: wanted.Name})
		if err == nil && !claim.Status.Phase.Final() {
			return claim, nil
		}
		if err == nil { // A final claim answers an earlier request. Its seats may be free by now.
			err = d.remove(ctx, heldBy(claim))
		}
		if client.IgnoreNotFound(err) != nil {
			return nil, apiFailure(err)
		}
		claim = wanted.DeepCopy()
		if err := d.client.Create(ctx, claim); !apierrors.IsAlreadyExists(err) {
			return claim, apiFailure(err)
		}
	}
	return nil, protocol.ErrConflict
}

// follow returns the claim once there is news of it, or as it stands at the deadline. The watch
// starts at the version of our own write, so it shows nothing older, and no namesake before the
// claim's own deletion.
func (d *Desk) follow(ctx context.Context, claim *v1.SeatClaim, deadline time.Time) (*v1.SeatClaim, error) {
	if isDecided(claim) {
		return claim, nil
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	changes, err := d.client.Watch(ctx, &v1.SeatClaimList{},
		client.InNamespace(claim.Namespace), client.MatchingFields{metav1.ObjectNameField: claim.Name},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: claim.ResourceVersion}})
	if err != nil {
		if ctx.Err() != nil {
			return claim, nil
		}
		return nil, apiFailure(err)
	}
	defer changes.Stop()
	return awaitNews(claim, changes)
}

func awaitNews(claim *v1.SeatClaim, changes watch.Interface) (*v1.SeatClaim, error) {
	wasQueued := isQueued(claim)
	for change := range changes.ResultChan() {
		next, ok := change.Object.(*v1.SeatClaim)
		if !ok {
			break // The watch broke. The next call starts another.
		}
		if change.Type == watch.Deleted {
			return nil, protocol.ErrConflict.Because("the claim was deleted while it waited")
		}
		claim = next
		if isDecided(claim) || isQueued(claim) && !wasQueued {
			break
		}
	}
	return claim, nil
}

// withdraw deletes a refused claim and returns its denial.
func (d *Desk) withdraw(ctx context.Context, claim *v1.SeatClaim) error {
	if readyOf(claim).Reason == v1.ReasonPoolNotFound && d.poolsExist(ctx, claim) {
		return protocol.ErrConflict.Because("the operator has not seen the pool yet")
	}
	err := d.client.Delete(ctx, claim, client.Preconditions{UID: &claim.UID, ResourceVersion: &claim.ResourceVersion})
	if client.IgnoreNotFound(err) != nil && !claim.Status.Phase.Final() {
		// It may yet be granted, or just has been, so a denial would be untrue.
		return protocol.ErrConflict
	}
	return denial(readyOf(claim))
}

// poolsExist catches a pool so new that the operator's cache lacks it. It is false for a caller
// who may not read pools, and so has to take the operator's word.
func (d *Desk) poolsExist(ctx context.Context, claim *v1.SeatClaim) bool {
	for _, wanted := range append([]v1.PoolSeats{{Pool: claim.Spec.Pool}}, claim.Spec.With...) {
		if d.client.Get(ctx, client.ObjectKey{Name: wanted.Pool}, &v1.SeatPool{}) != nil {
			return false
		}
	}
	return true
}

func readyOf(claim *v1.SeatClaim) metav1.Condition {
	if ready := meta.FindStatusCondition(claim.Status.Conditions, v1.ConditionReady); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}

func isDecided(claim *v1.SeatClaim) bool {
	return isGranted(claim) || isRefused(claim) || claim.Status.Phase.Final()
}

func isGranted(claim *v1.SeatClaim) bool {
	return claim.Status.Phase == v1.PhaseGranted && claim.DeletionTimestamp == nil
}

func isQueued(claim *v1.SeatClaim) bool {
	return claim.Status.Phase == v1.PhasePending && claim.Spec.WhenExhausted == v1.WhenExhaustedWait && readyOf(claim).Reason != ""
}

// isRefused includes a Fail claim that waits for a pool or a class to be made. That suits a
// manifest, but a program that will not wait needs its answer now.
func isRefused(claim *v1.SeatClaim) bool {
	reason := readyOf(claim).Reason
	missing := reason == v1.ReasonPoolNotFound || reason == v1.ReasonPriorityClassNotFound
	return claim.Status.Phase == v1.PhaseDenied ||
		claim.Status.Phase == v1.PhasePending && claim.Spec.WhenExhausted == v1.WhenExhaustedFail && missing
}
