package httpapi

import (
	"context"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/claims"
	"seatgate.dev/seatgate/internal/protocol"
)

func (a *api) acquire(ctx context.Context, body protocol.AcquireRequest) (reply, error) {
	key, err := a.admit(ctx, body)
	if err != nil {
		return reply{}, err
	}
	// Seats are not taken for a lease that cannot be signed.
	if _, err := a.signingKeys.recent(ctx); err != nil {
		return reply{}, err
	}
	sent := time.Now()
	held, waiting, err := a.claims.Ask(ctx, claimFor(key, body))
	if err != nil {
		return reply{}, err
	}
	if waiting != nil {
		return reply{http.StatusAccepted, *waiting}, nil
	}
	// The key may have been revoked or edited during the wait.
	if key, err = a.lookUp(ctx, body.LicenseKey); err != nil {
		return reply{}, err
	}
	lease := leaseOf(held, body.Holder, sent)
	if err := permit(key, lease.Granted); err != nil {
		return reply{}, err
	}
	return a.grant(ctx, lease)
}

// admit returns the key of a request that is well formed and within what the key permits.
func (a *api) admit(ctx context.Context, body protocol.AcquireRequest) (*v1.SeatKey, error) {
	if err := validateAcquire(body); err != nil {
		return nil, err
	}
	key, err := a.authenticate(ctx, body.LicenseKey)
	if err != nil {
		return nil, err
	}
	return key, permit(key, productsOf(body))
}

// validateAcquire leaves the rest, such as the form of a pool's name, to the claim's schema.
func validateAcquire(body protocol.AcquireRequest) error {
	if slices.ContainsFunc(productsOf(body), func(p protocol.ProductSeats) bool { return p.Seats < 1 || p.Seats > v1.MaxSeats }) {
		return protocol.ErrInvalidRequest.Because("seats must be from 1 to %d", v1.MaxSeats)
	}
	if seconds := body.LeaseSeconds; seconds != nil && (*seconds < minLeaseSeconds || *seconds > maxLeaseSeconds) {
		return protocol.ErrInvalidRequest.Because("leaseSeconds must be from %d to %d", minLeaseSeconds, maxLeaseSeconds)
	}
	return validateHolder(body.Holder)
}

func validateHolder(holder protocol.Holder) error {
	switch {
	case holder.Product == "":
		return protocol.ErrInvalidRequest.Because("product is required")
	case holder.Machine == "" || utf8.RuneCountInString(holder.Machine) > maxMachineLength:
		return protocol.ErrInvalidRequest.Because("machine must have 1 to %d characters", maxMachineLength)
	case utf8.RuneCountInString(holder.Instance) > maxTokenLength:
		return protocol.ErrInvalidRequest.Because("instance may have %d characters", maxTokenLength)
	}
	return nil
}

func productsOf(body protocol.AcquireRequest) []protocol.ProductSeats {
	return append([]protocol.ProductSeats{{Product: body.Product, Seats: ptr.Deref(body.Seats, 1)}}, body.With...)
}

func claimFor(key *v1.SeatKey, body protocol.AcquireRequest) *v1.SeatClaim {
	spec := v1.SeatClaimSpec{Pool: body.Product, Seats: ptr.Deref(body.Seats, 1), Machine: body.Machine, Subject: key.Spec.Subject}
	for _, more := range body.With {
		spec.With = append(spec.With, v1.PoolSeats{Pool: more.Product, Seats: more.Seats})
	}
	lease := protocol.DefaultLeaseDuration
	if body.LeaseSeconds != nil {
		lease = time.Duration(*body.LeaseSeconds) * time.Second
	}
	// No owner reference: a revoked key's leases must run out, not vanish under their holders.
	return &v1.SeatClaim{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace,
			Name:      claimName(key, body.Holder),
			Labels:    map[string]string{v1.KeyLabel: key.Name},
		},
		Spec: claims.Leased(spec, lease, body.Wait),
	}
}
