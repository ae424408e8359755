package main

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

func seatgatePods(name string) system {
	return system{name: name, start: startSeatgate, setSeats: setPoolSeats, queues: true,
		request: func(pool string, _ int) client.Object { return newPod(seatLabels(pool)) }}
}

func seatgateClaims() system {
	return system{name: "claims", start: startSeatgate, setSeats: setPoolSeats, request: newClaim, queues: true}
}

func seatLabels(pools ...string) map[string]string {
	labels := map[string]string{}
	for _, pool := range pools {
		labels[v1.PoolLabelPrefix+pool] = "1"
	}
	return labels
}

func newClaim(pool string, _ int) client.Object {
	return &v1.SeatClaim{Spec: v1.SeatClaimSpec{Pool: pool}}
}

func startSeatgate(ctx context.Context, c *cluster) error {
	if err := c.installCRDs(ctx); err != nil {
		return err
	}
	if err := c.plane.Install(ctx); err != nil {
		return err
	}
	return c.startManager(ctx)
}

func (c *cluster) installCRDs(ctx context.Context) error {
	err := c.plane.InstallCRDs(ctx)
	c.crdsInstalledAt = time.Now()
	return err
}

// startManager runs the operator with its defaults, and with only the servers that this run needs.
func (c *cluster) startManager(ctx context.Context) (err error) {
	options := c.managerOptions
	if c.profile {
		if c.pprofAddress, err = c.plane.FreeAddress(); err != nil {
			return err
		}
		options.Args = append(options.Args, "--pprof-bind-address="+c.pprofAddress)
	}
	if c.httpAddress != "" {
		options.Args = append(options.Args, "--http-bind-address="+c.httpAddress)
	}
	if c.manager, err = c.plane.StartManager(ctx, options); err != nil {
		return err
	}
	c.process = c.manager.Process
	return nil
}

func setPoolSeats(ctx context.Context, plane *controlplane.Plane, pool string, seats int32) error {
	return setPool(ctx, plane, pool, v1.SeatPoolSpec{Seats: seats})
}

func setPool(ctx context.Context, plane *controlplane.Plane, name string, spec v1.SeatPoolSpec) error {
	pool := &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: name}}
	_, err := controllerutil.CreateOrPatch(ctx, plane.Client, pool, func() error {
		pool.Spec = spec
		return nil
	})
	return err
}

// awaitUsed fails unless the operator's own count of a pool comes to agree with the benchmark's.
func (c *cluster) awaitUsed(ctx context.Context, name string, want int) error {
	return controlplane.WaitFor(ctx, func(ctx context.Context) error {
		var pool v1.SeatPool
		if err := c.plane.Client.Get(ctx, client.ObjectKey{Name: name}, &pool); err != nil || pool.Status.Used == int64(want) {
			return err
		}
		return fmt.Errorf("wrong result: pool %s counts %d seats as used, where %d are", name, pool.Status.Used, want)
	})
}
