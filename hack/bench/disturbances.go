package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

const (
	poolA = seededPool
	poolB = "other"

	slowWrite = 2 * time.Second
	// hangingWrite outlasts the run, so such a write ends only when the manager gives it up.
	hangingWrite = 24 * time.Hour
)

// A disturbance is what goes on in pool A while requests on pool B are timed.
type disturbance struct {
	name, description string
	// store seeds the waiters of A. If it is nil, nothing drains.
	store func(context.Context, *cluster) error
	// statusDelay is added to each write of A's status, from the start of the drain.
	statusDelay time.Duration
}

func disturbances() []disturbance {
	return []disturbance{
		{name: "rest", description: "nothing drains"},
		{"linked", "a claim that can never be granted names A and B", linkedByClaim(), 0},
		{"slow", "as linked, and each write of A's status takes " + slowWrite.String(), linkedByClaim(), slowWrite},
		{"hung", "as linked, and the writes of A's status hang", linkedByClaim(), hangingWrite},
		{"hung-shared", "as hung, and the pods on A also ask for B", linkedByClaim(poolB), hangingWrite},
		{"tokens", "each pod asks for A and one of many feature pools, and B is not linked to them", tokenPool, 0},
	}
}

// linkedByClaim seeds a claim on A and B that is too large for A, and pods that ask for A and otherPools.
func linkedByClaim(otherPools ...string) func(context.Context, *cluster) error {
	return func(ctx context.Context, c *cluster) error {
		return errors.Join(
			c.seedPods(ctx, queueNamespace, 1+c.drain, c.waitingPod(0, otherPools...)),
			c.plane.Client.Create(ctx, &v1.SeatClaim{
				ObjectMeta: metav1.ObjectMeta{Namespace: queueNamespace, Name: "impossible"},
				Spec:       v1.SeatClaimSpec{Pool: poolA, Seats: v1.MaxSeats, With: []v1.PoolSeats{{Pool: poolB, Seats: 1}}},
			}),
		)
	}
}

// tokenPool seeds pods that each ask for A and one of many feature pools. Nothing links B to them.
func tokenPool(ctx context.Context, c *cluster) error {
	feature := func(i int) string { return fmt.Sprintf("feature-%d", i%c.pools) }
	return errors.Join(
		c.inParallel(ctx, 1+c.drain, func(ctx context.Context, i int) error {
			return c.plane.Client.Create(ctx, c.waitingPod(i, feature(i)))
		}),
		c.inParallel(ctx, c.pools, func(ctx context.Context, i int) error {
			return c.seedPool(ctx, feature(i), v1.SeatPoolSpec{Seats: v1.MaxSeats})
		}),
	)
}
