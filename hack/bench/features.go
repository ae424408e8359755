package main

import (
	"context"
	"errors"
	"fmt"

	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

const (
	ruleCount       = 500
	priorityClasses = 10
)

// features are the ways to ask Seatgate for a seat. Each goes through the same scenarios.
func features() []system {
	return []system{seatgatePods("pods"), seatgateClaims(), twoPools(), podsOnClaim(), manyRules(), priorities(), groups(), machines(), alternatives()}
}

// runFeatures shares one plane in each round, so the later features run with more objects in the cluster.
func runFeatures(ctx context.Context, b *bench) error {
	return b.eachRound(ctx, "features", func(ctx context.Context, c *cluster) error {
		if err := errors.Join(c.createPriorityClasses(ctx), seatgatePods("pods").prepare(ctx, c)); err != nil {
			return err
		}
		for _, s := range features() {
			if c.column = s.name; !b.features.has(s.name) {
				continue
			}
			if err := c.runScenarios(ctx, s); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *bench) eachRound(ctx context.Context, column string, work func(context.Context, *cluster) error) error {
	for range b.rounds {
		if err := b.onNewCluster(ctx, column, work); err != nil {
			return err
		}
	}
	return nil
}

func twoPools() system {
	const second = "-second"
	s := seatgatePods("two-pools")
	s.request = func(pool string, _ int) client.Object { return newPod(seatLabels(pool, pool+second)) }
	s.setSeats = func(ctx context.Context, plane *controlplane.Plane, pool string, seats int32) error {
		return errors.Join(setPoolSeats(ctx, plane, pool+second, v1.MaxSeats), setPoolSeats(ctx, plane, pool, seats))
	}
	return s
}

// podsOnClaim runs its pods on one shared claim, so it resizes that claim and not the pool.
func podsOnClaim() system {
	s := seatgatePods("on-claim")
	s.request = func(pool string, _ int) client.Object { return newPod(map[string]string{v1.ClaimLabel: pool}) }
	s.setSeats = func(ctx context.Context, plane *controlplane.Plane, pool string, seats int32) error {
		if err := setPoolSeats(ctx, plane, pool, v1.MaxSeats); err != nil {
			return err
		}
		claim := &v1.SeatClaim{ObjectMeta: metav1.ObjectMeta{Namespace: pool, Name: pool}}
		_, err := controllerutil.CreateOrPatch(ctx, plane.Client, claim, func() error {
			claim.Spec.Pool, claim.Spec.Seats = pool, seats
			return nil
		})
		return err
	}
	return s
}

// manyRules has a limit for each of the subjects that ask, and as many allowances for other
// namespaces, which the pool has seats for on top of the shared ones.
func manyRules() system {
	subject := func(i int) string { return fmt.Sprintf("user-%d", i%ruleCount) }
	s := seatgatePods("rules")
	s.request = func(pool string, i int) client.Object {
		pod := newPod(seatLabels(pool))
		pod.Annotations = map[string]string{v1.SubjectAnnotation: subject(i)}
		return pod
	}
	s.setSeats = func(ctx context.Context, plane *controlplane.Plane, pool string, seats int32) error {
		spec := v1.SeatPoolSpec{Seats: seats + ruleCount}
		for i := range ruleCount {
			spec.Allowances = append(spec.Allowances, v1.Allowance{Namespace: fmt.Sprintf("team-%d", i), Seats: 1})
			spec.Limits = append(spec.Limits, v1.Limit{Namespace: pool, Subject: subject(i), Seats: maxCount})
		}
		return setPool(ctx, plane, pool, spec)
	}
	return s
}

func priorityClass(i int) string { return fmt.Sprintf("rank-%d", i%priorityClasses) }

func priorities() system {
	s := seatgateClaims()
	s.name = "priorities"
	s.request = func(pool string, i int) client.Object {
		return &v1.SeatClaim{Spec: v1.SeatClaimSpec{Pool: pool, PriorityClassName: priorityClass(i)}}
	}
	return s
}

func (c *cluster) createPriorityClasses(ctx context.Context) error {
	return c.inParallel(ctx, priorityClasses, func(ctx context.Context, i int) error {
		return c.plane.Client.Create(ctx, &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: priorityClass(i)}, Value: int32(i)})
	})
}
