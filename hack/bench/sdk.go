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

// maxSDKBurst bounds a burst through the SDK, to stay within the HTTP API's rate limit for one key.
const maxSDKBurst = 200

func interfaces() []measurement {
	return []measurement{{"sdk", sdkOverKubeconfig}, {"http", sdkOverHTTP}, {"plugin", plugin}}
}

func runInterfaces(ctx context.Context, b *bench) error {
	chosen := slices.DeleteFunc(interfaces(), func(m measurement) bool { return !b.interfaces.has(m.name) })
	return b.eachRound(ctx, "seatgate", func(ctx context.Context, c *cluster) (err error) {
		if c.httpAddress, err = c.plane.FreeAddress(); err != nil {
			return err
		}
		return c.runMeasurements(ctx, chosen...)
	})
}

func sdkOverKubeconfig(ctx context.Context, c *cluster) error {
	t, err := c.newTenant(ctx, seatgateClaims(), "sdk", maxSDKBurst)
	if err != nil {
		return err
	}
	sdk, err := kubeconfig.NewClient(c.plane.Config, t.namespace)
	if err != nil {
		return err
	}
	return t.acquireThrough(ctx, sdk, "SDK by kubeconfig")
}

func sdkOverHTTP(ctx context.Context, c *cluster) error {
	t, err := c.newTenant(ctx, seatgateClaims(), "http", maxSDKBurst)
	if err != nil {
		return err
	}
	key := &v1.SeatKey{ObjectMeta: metav1.ObjectMeta{Namespace: t.namespace, Name: "office"}}
	config := seats.HTTPConfig{URL: "http://" + c.httpAddress, LicenseKey: licensekey.New(client.ObjectKeyFromObject(key))}
	key.Spec.Hash = licensekey.Hash(config.LicenseKey)
	jwks, err := controlplane.Fetch(ctx, config.URL+protocol.KeysPath)
	if err := errors.Join(err, c.plane.Client.Create(ctx, key)); err != nil {
		return err
	}
	if config.PublicKeys, err = seats.ParsePublicKeys(jwks); err != nil {
		return err
	}
	sdk, err := seats.NewHTTPClient(config)
	if err != nil {
		return err
	}
	return t.acquireThrough(ctx, sdk, "SDK by HTTP")
}

func (t *tenant) acquireThrough(ctx context.Context, sdk *seats.Client, heading string) error {
	if err := t.recordMedian(ctx, figure{heading + ": one Acquire", "ms"}, func(ctx context.Context) (time.Duration, error) {
		return t.timeAcquire(ctx, sdk, 1)
	}); err != nil {
		return err
	}
	n := min(t.size, maxSDKBurst)
	took, err := t.timeAcquire(ctx, sdk, n)
	if err != nil {
		return err
	}
	t.record(figure{fmt.Sprintf("%s: a burst of %d", heading, n), "s"}, took.Seconds())
	if _, err := t.awaitGrant(ctx, 1+t.samples+n); err != nil {
		return err
	}
	return t.awaitUsed(ctx, t.pool, 1)
}

// timeAcquire times the taking of n leases, and then releases them.
func (t *tenant) timeAcquire(ctx context.Context, sdk *seats.Client, n int) (time.Duration, error) {
	leases := make([]*seats.Lease, n)
	started := time.Now()
	if err := t.inParallel(ctx, n, func(ctx context.Context, i int) (err error) {
		leases[i], err = sdk.Acquire(ctx, seats.Request{Pool: t.pool, Machine: machine(i)})
		return err
	}); err != nil {
		return 0, err
	}
	took := time.Since(started)
	return took, t.inParallel(ctx, n, func(ctx context.Context, i int) error { return leases[i].Release(ctx) })
}

func machine(i int) string { return fmt.Sprintf("ws-%d", i) }
