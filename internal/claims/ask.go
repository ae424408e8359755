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

// Ask creates wanted, or renews a live claim of that name and leaves its spec alone. It returns the
// grant, why the claim waits, or the denial. If there is no answer by the time that the next renewal
// is due, it returns ErrConflict and leaves the claim for the next call to find.
func (c *Client) Ask(ctx context.Context, wanted *v1.SeatClaim) (Held, *protocol.Waiting, error) {
	began := time.Now()
	claim, err := c.createOrRenew(ctx, wanted)
	if err != nil {
		return Held{}, nil, err
	}
	timeout := min(protocol.DecisionTimeout, protocol.RenewAfter(claim.Spec.LeaseDuration.Value()))
	if claim, err = c.awaitAnswer(ctx, claim, began.Add(timeout)); err != nil {
		return Held{}, nil, err
	}
	switch ready := readyOf(claim); {
	case isGranted(claim):
		return heldBy(claim), nil, nil
	case isRefused(claim):
		return Held{}, nil, c.withdraw(ctx, claim)
	case isQueued(claim):
		return Held{}, &protocol.Waiting{Reason: ready.Reason, Message: ready.Message}, nil
	}
	return Held{}, nil, protocol.ErrConflict
}

// createOrRenew returns a claim that this call created or renewed, and that was live when it did.
func (c *Client) createOrRenew(ctx context.Context, wanted *v1.SeatClaim) (*v1.SeatClaim, error) {
	for range maxRaces {
		claim, err := c.writeRenewal(ctx, Held{Namespace: wanted.Namespace, Name: wanted.Name})
		if err == nil && !claim.Status.Phase.Final() {
			return claim, nil
		}
		if err == nil { // It was denied or expired earlier. Ask again: the seats may be free by now.
			err = c.remove(ctx, heldBy(claim))
		}
		if client.IgnoreNotFound(err) != nil {
			return nil, apiFailure(err)
		}
		claim = wanted.DeepCopy()
		if err := c.kube.Create(ctx, claim); !apierrors.IsAlreadyExists(err) {
			return claim, apiFailure(err)
		}
	}
	return nil, protocol.ErrConflict
}

// awaitAnswer returns the claim once it is decided or joins the queue, or as it is at the deadline.
// The watch starts at the version of our own write, so it shows nothing older. If the claim is
// replaced, the watch shows its deletion first.
func (c *Client) awaitAnswer(ctx context.Context, claim *v1.SeatClaim, deadline time.Time) (*v1.SeatClaim, error) {
	if isDecided(claim) {
		return claim, nil
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	changes, err := c.kube.Watch(ctx, &v1.SeatClaimList{},
		client.InNamespace(claim.Namespace), client.MatchingFields{metav1.ObjectNameField: claim.Name},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: claim.ResourceVersion}})
	if err != nil {
		if ctx.Err() != nil {
			return claim, nil
		}
		return nil, apiFailure(err)
	}
	defer changes.Stop()
	return readAnswer(claim, changes)
}

func readAnswer(claim *v1.SeatClaim, changes watch.Interface) (*v1.SeatClaim, error) {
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
func (c *Client) withdraw(ctx context.Context, claim *v1.SeatClaim) error {
	if readyOf(claim).Reason == v1.ReasonPoolNotFound && c.poolsExist(ctx, claim) {
		return protocol.ErrConflict.Because("the operator has not seen the pool yet")
	}
	err := c.kube.Delete(ctx, claim, client.Preconditions{UID: &claim.UID, ResourceVersion: &claim.ResourceVersion})
	if client.IgnoreNotFound(err) != nil && !claim.Status.Phase.Final() {
		// It may yet be granted, or just has been, so a denial would be untrue.
		return protocol.ErrConflict
	}
	return denial(readyOf(claim))
}

// poolsExist catches a pool so new that the operator's cache lacks it. It is false if the caller
// may not read pools.
func (c *Client) poolsExist(ctx context.Context, claim *v1.SeatClaim) bool {
	for _, wanted := range append([]v1.PoolSeats{{Pool: claim.Spec.Pool}}, claim.Spec.With...) {
		if c.kube.Get(ctx, client.ObjectKey{Name: wanted.Pool}, &v1.SeatPool{}) != nil {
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
