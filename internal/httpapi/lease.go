package httpapi

import (
	"context"
	"net/http"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/types"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/claims"
	"seatgate.dev/seatgate/internal/protocol"
)

// renew takes a lease that is past its expiry, too: its holder may have lost the answer with the
// newer one. The claim decides whether the seats are still held.
func (a *api) renew(ctx context.Context, body protocol.RenewRequest) (reply, error) {
	if body.Lease == "" || utf8.RuneCountInString(body.Nonce) > maxTokenLength {
		return reply{}, protocol.ErrInvalidRequest.Because("lease is required, and nonce may have %d characters", maxTokenLength)
	}
	key, err := a.authenticate(ctx, body.LicenseKey)
	if err != nil {
		return reply{}, err
	}
	old, err := a.openOwnLease(ctx, key, body.Lease)
	if err != nil {
		return reply{}, err
	}
	if err := permit(key, old.Granted); err != nil {
		return reply{}, err
	}
	sent := time.Now()
	held, err := a.claims.Renew(ctx, claimOf(old))
	if err != nil {
		return reply{}, err
	}
	lease := leaseOf(held, old.Holder, sent)
	lease.Nonce = body.Nonce
	return a.grant(ctx, lease)
}

func (a *api) release(ctx context.Context, body protocol.ReleaseRequest) (reply, error) {
	if (body.Lease == "") == (body.Holder == protocol.Holder{}) {
		return reply{}, protocol.ErrInvalidRequest.Because("give either lease, or product and machine")
	}
	key, err := a.authenticate(ctx, body.LicenseKey)
	if err != nil {
		return reply{}, err
	}
	held, err := a.toRelease(ctx, key, body)
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusNoContent}, a.claims.Release(ctx, held)
}

func (a *api) toRelease(ctx context.Context, key *v1.SeatKey, body protocol.ReleaseRequest) (claims.Held, error) {
	if body.Lease == "" {
		return claims.Held{Namespace: key.Namespace, Name: claimName(key, body.Holder)}, validateHolder(body.Holder)
	}
	lease, err := a.openOwnLease(ctx, key, body.Lease)
	return claimOf(lease), err
}

func (a *api) openOwnLease(ctx context.Context, key *v1.SeatKey, token string) (protocol.Lease, error) {
	lease, err := a.signingKeys.open(ctx, token)
	if err == nil && (lease.Namespace != key.Namespace || lease.Claim != claimName(key, lease.Holder)) {
		return protocol.Lease{}, protocol.ErrInvalidLease.Because("it belongs to another licence key")
	}
	return lease, err
}

func (a *api) grant(ctx context.Context, lease protocol.Lease) (reply, error) {
	keys, err := a.signingKeys.recent(ctx)
	if err != nil {
		return reply{}, err
	}
	token, err := lease.Sign(keys.signing)
	if err != nil {
		return reply{}, err
	}
	a.log.V(1).Info("Signed a lease", "namespace", lease.Namespace, "claim", lease.Claim)
	return reply{http.StatusOK, protocol.Granted{
		Lease: token, ExpiresAt: lease.Expires(), LeaseSeconds: lease.LeaseSeconds, Granted: lease.Granted,
	}}, nil
}

// leaseOf times the lease from before its claim was written, and rounds down, so that the lease
// expires before the claim does.
func leaseOf(held claims.Held, holder protocol.Holder, sent time.Time) protocol.Lease {
	lease := protocol.Lease{
		Holder:       holder,
		Namespace:    held.Namespace,
		Claim:        held.Name,
		ClaimUID:     string(held.UID),
		LeaseSeconds: int32(held.LeaseDuration.Seconds()),
		Expiry:       sent.Add(held.LeaseDuration).Unix(),
	}
	for _, pool := range held.Granted {
		lease.Granted = append(lease.Granted, protocol.ProductSeats{Product: pool.Pool, Seats: pool.Seats, FromAllowance: pool.FromAllowance})
	}
	return lease
}

func claimOf(lease protocol.Lease) claims.Held {
	held := claims.Held{Namespace: lease.Namespace, Name: lease.Claim, UID: types.UID(lease.ClaimUID)}
	for _, product := range lease.Granted {
		held.Granted = append(held.Granted, v1.Grant{Pool: product.Product, Seats: product.Seats})
	}
	return held
}
