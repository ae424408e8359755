package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/httpapi/licensekey"
	"seatgate.dev/seatgate/internal/protocol"
	"seatgate.dev/seatgate/pkg/seats"
	"seatgate.dev/seatgate/pkg/seats/kubeconfig"
	"seatgate.dev/seatgate/test/controlplane"
)

// officeSize bounds a burst through the SDK, to stay within the HTTP API's rate limit for one key.
const officeSize = 200

func interfaces() []exercise {
	return []exercise{{"sdk", sdkOverKubeconfig}, {"http", sdkOverHTTP}, {"plugin", plugin}}
}

func runInterfaces(ctx context.Context, b *bench) error {
	chosen := slices.DeleteFunc(interfaces(), func(e exercise) bool { return !b.interfaces.has(e.name) })
	return b.eachRound(ctx, "seatgate", func(ctx context.Context, r *rig) (err error) {
		if r.httpAddress, err = r.plane.FreeAddress(); err != nil {
			return err
		}
		return r.exercise(ctx, chosen...)
	})
}

func sdkOverKubeconfig(ctx context.Context, r *rig) error {
	l, err := r.openLane(ctx, seatgateClaims(), "sdk", officeSize)
	if err != nil {
		return err
	}
	sdk, err := kubeconfig.NewClient(r.plane.Config, l.namespace)
	if err != nil {
		return err
	}
	return l.acquireThrough(ctx, sdk, "SDK by kubeconfig")
}

func sdkOverHTTP(ctx context.Context, r *rig) error {
	l, err := r.openLane(ctx, seatgateClaims(), "http", officeSize)
	if err != nil {
		return err
	}
	key := &v1.SeatKey{ObjectMeta: metav1.ObjectMeta{Namespace: l.namespace, Name: "office"}}
	config := seats.HTTPConfig{URL: "http://" + r.httpAddress, LicenseKey: licensekey.New(client.ObjectKeyFromObject(key))}
	key.Spec.Hash = licensekey.Hash(config.LicenseKey)
	jwks, err := controlplane.Fetch(ctx, config.URL+protocol.KeysPath)
	if err := errors.Join(err, r.plane.Client.Create(ctx, key)); err != nil {
		return err
	}
	if config.PublicKeys, err = seats.ParsePublicKeys(jwks); err != nil {
		return err
	}
	sdk, err := seats.NewHTTPClient(config)
	if err != nil {
		return err
	}
	return l.acquireThrough(ctx, sdk, "SDK by HTTP")
}

func (l *lane) acquireThrough(ctx context.Context, sdk *seats.Client, heading string) error {
	if err := l.recordMedian(ctx, figure{heading + ": one Acquire", "ms"}, func(ctx context.Context) (time.Duration, error) {
		return l.timeAcquire(ctx, sdk, 1)
	}); err != nil {
		return err
	}
	n := min(l.size, officeSize)
	took, err := l.timeAcquire(ctx, sdk, n)
	if err != nil {
		return err
	}
	l.record(figure{fmt.Sprintf("%s: a burst of %d", heading, n), "s"}, took.Seconds())
	if _, err := l.await(ctx, 1+l.samples+n); err != nil {
		return err
	}
	return l.awaitUsed(ctx, l.pool, 1)
}

// timeAcquire times the taking of n leases, and then releases them.
func (l *lane) timeAcquire(ctx context.Context, sdk *seats.Client, n int) (time.Duration, error) {
	leases := make([]*seats.Lease, n)
	started := time.Now()
	if err := l.inParallel(ctx, n, func(ctx context.Context, i int) (err error) {
		leases[i], err = sdk.Acquire(ctx, seats.Request{Pool: l.pool, Machine: machine(i)})
		return err
	}); err != nil {
		return 0, err
	}
	took := time.Since(started)
	return took, l.inParallel(ctx, n, func(ctx context.Context, i int) error { return leases[i].Release(ctx) })
}

func machine(i int) string { return fmt.Sprintf("ws-%d", i) }
