package main

import (
	"context"
	"errors"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// sharedName is the same for each four requests in a row. A tenant's first request has one to itself.
func sharedName(i int) string { return "n" + strconv.Itoa((i+2)/4) }

func groups() system {
	s := seatgatePods("groups")
	s.shares = true
	s.request = func(pool string, i int) client.Object {
		pod := newPod(seatLabels(pool))
		pod.Labels["run"], pod.Annotations = sharedName(i), map[string]string{v1.GroupByAnnotation: "run"}
		return pod
	}
	return s
}

func machines() system {
	s := seatgateClaims()
	s.name, s.shares = "machines", true
	s.request = func(pool string, i int) client.Object {
		return &v1.SeatClaim{Spec: v1.SeatClaimSpec{Pool: pool, Machine: sharedName(i), LeaseDuration: "1h"}}
	}
	s.setSeats = func(ctx context.Context, plane *controlplane.Plane, pool string, seats int32) error {
		return setPool(ctx, plane, pool, v1.SeatPoolSpec{Seats: seats, CountBy: v1.CountByMachine})
	}
	return s
}

// alternatives splits the seats between two pools.
func alternatives() system {
	const second = "-second"
	s := seatgatePods("alternatives")
	s.request = func(pool string, _ int) client.Object {
		pod := newPod(seatLabels(pool))
		pod.Annotations = map[string]string{v1.OrAnnotation: pool + second + "=1"}
		return pod
	}
	s.setSeats = func(ctx context.Context, plane *controlplane.Plane, pool string, seats int32) error {
		return errors.Join(setPoolSeats(ctx, plane, pool, seats-seats/2), setPoolSeats(ctx, plane, pool+second, seats/2))
	}
	return s
}
