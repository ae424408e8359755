package httpapi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/httpapi/licensekey"
	"seatgate.dev/seatgate/internal/protocol"
)

// authenticate returns the SeatKey of a licence key, and applies that key's rate limit.
func (a *api) authenticate(ctx context.Context, text string) (*v1.SeatKey, error) {
	if text == "" {
		return nil, protocol.ErrInvalidRequest.Because("licenseKey is required")
	}
	key, err := a.lookUp(ctx, text)
	if err == nil && !a.keyRates.allow(key.Spec.Hash) {
		return nil, protocol.ErrRateLimited.Because("a key may send %d a second", requestsPerSecond)
	}
	return key, err
}

// lookUp asks the API server every time, so that a revocation takes effect at once. A key that does
// not exist and a wrong secret look the same, so names cannot be guessed.
func (a *api) lookUp(ctx context.Context, text string) (*v1.SeatKey, error) {
	name, ok := licensekey.SeatKey(text)
	if !ok {
		return nil, protocol.ErrInvalidKey
	}
	key := &v1.SeatKey{}
	switch err := a.seatKeys.Get(ctx, name, key); {
	case apierrors.IsNotFound(err):
		return nil, protocol.ErrInvalidKey
	case err != nil:
		return nil, fmt.Errorf("reading a SeatKey: %w", err)
	case key.DeletionTimestamp != nil || !licensekey.Matches(text, key.Spec.Hash):
		return nil, protocol.ErrInvalidKey
	case licensekey.Expired(key, time.Now()):
		return nil, protocol.ErrKeyExpired.Because("it was good until %s", key.Spec.Expires)
	}
	return key, nil
}

func permit(key *v1.SeatKey, wanted []protocol.ProductSeats) error {
	for _, seats := range wanted {
		if len(key.Spec.Pools) > 0 && !slices.Contains(key.Spec.Pools, seats.Product) {
			return protocol.ErrForbidden.Because("the key is not for the product %q", seats.Product)
		}
	}
	return nil
}

// claimName is the same for every request of one holder, on any replica, which makes acquiring
// idempotent. It depends on the key's hash, so a re-created key gets different claims.
func claimName(key *v1.SeatKey, holder protocol.Holder) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", key.Spec.Hash, holder.Product, holder.Machine, holder.Instance))
	return fmt.Sprintf("key-%x", sum[:16])
}
