package claims

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/protocol"
)

// Renew extends the lease of held. It returns ErrLeaseLost unless the same claim still has all
// of those seats.
func (c *Client) Renew(ctx context.Context, held Held) (Held, error) {
	claim, err := c.writeRenewal(ctx, held)
	switch {
	case apierrors.IsNotFound(err) || err != nil && c.wasReplaced(ctx, held, err):
		return Held{}, protocol.ErrLeaseLost.Because("its claim was deleted")
	case err != nil:
		return Held{}, apiFailure(err)
	case claim.Status.Phase == v1.PhaseExpired:
		return Held{}, protocol.ErrLeaseLost.Because("its claim has expired")
	case !isGranted(claim) || !covers(claim.Status.Granted, held.Granted):
		return Held{}, protocol.ErrLeaseLost.Because("its claim no longer holds the seats")
	}
	return heldBy(claim), nil
}

// Release deletes the claim of held, if it exists. Without a UID, it goes by the name alone.
func (c *Client) Release(ctx context.Context, held Held) error {
	return apiFailure(c.remove(ctx, held))
}

func (c *Client) remove(ctx context.Context, held Held) error {
	var only client.Preconditions
	if held.UID != "" {
		only.UID = &held.UID
	}
	err := c.kube.Delete(ctx, named(held.Namespace, held.Name), only)
	if apierrors.IsConflict(err) { // The name is another claim's now.
		return nil
	}
	return client.IgnoreNotFound(err)
}

// writeRenewal puts the UID in the patch. UIDs are immutable, so it fails if the claim was replaced.
func (c *Client) writeRenewal(ctx context.Context, held Held) (*v1.SeatClaim, error) {
	metadata := fmt.Sprintf(`"annotations":{%q:%q}`, v1.RenewedAtAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
	if held.UID != "" {
		metadata += fmt.Sprintf(`,"uid":%q`, held.UID)
	}
	claim := named(held.Namespace, held.Name)
	return claim, c.kube.Patch(ctx, claim, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{`+metadata+`}}`)))
}

// wasReplaced reports whether a patch failed because of its UID, and not, say, because of a policy.
func (c *Client) wasReplaced(ctx context.Context, held Held, patchErr error) bool {
	if !apierrors.IsInvalid(patchErr) && !apierrors.IsConflict(patchErr) {
		return false
	}
	claim := named(held.Namespace, held.Name)
	err := c.kube.Get(ctx, client.ObjectKeyFromObject(claim), claim)
	return apierrors.IsNotFound(err) || err == nil && claim.UID != held.UID
}

func covers(granted, needed []v1.Grant) bool {
	for _, need := range needed {
		if !slices.ContainsFunc(granted, func(have v1.Grant) bool { return have.Pool == need.Pool && have.Seats >= need.Seats }) {
			return false
		}
	}
	return true
}
