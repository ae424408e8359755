package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

// seed stores the load as an earlier manager would have left it, and only then installs admission.
// That costs one write an object, where going through the operator costs up to three.
func (l load) seed(ctx context.Context, c *cluster) error {
	started := time.Now()
	holder, err := runningPod(seededPool)
	if err != nil {
		return err
	}
	if err := errors.Join(
		c.installCRDs(ctx),
		c.seedPods(ctx, metav1.NamespaceDefault, l.unlicensed, newPod(nil)),
		c.seedPods(ctx, heldNamespace, l.holders, holder),
		c.seedPods(ctx, queueNamespace, l.waiters+c.rounds*(c.samples+1), waitingPod(seededPool)),
		c.seedPods(ctx, probeNamespace, 0, nil),
		c.buildManager(ctx),
		l.seedPools(ctx, c),
		c.plane.Install(ctx),
	); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%-12s seeded in %s\n", c.column, time.Since(started).Round(time.Second))
	return nil
}

// buildManager keeps the build out of the first start, which is timed.
func (c *cluster) buildManager(ctx context.Context) error {
	_, err := c.plane.ManagerBinary(ctx)
	return err
}

func (c *cluster) seedPods(ctx context.Context, namespace string, n int, template *corev1.Pod) error {
	if err := client.IgnoreAlreadyExists(c.createNamespace(ctx, namespace)); err != nil {
		return err
	}
	return c.inParallel(ctx, n, func(ctx context.Context, i int) error {
		pod := template.DeepCopy()
		pod.Namespace, pod.Name = namespace, requestName(i)
		return c.plane.Client.Create(ctx, pod)
	})
}

// seedPools leaves one shared seat free, for the first waiter.
func (l load) seedPools(ctx context.Context, c *cluster) error {
	pause(ctx, time.Until(c.crdsInstalledAt.Add(newCRDDelay)))
	probes := int32(c.rounds * c.samples)
	pool := &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: seededPool}, Spec: v1.SeatPoolSpec{
		Seats:      int32(l.holders) + 1 + probes,
		Allowances: []v1.Allowance{{Namespace: probeNamespace, Seats: probes}},
	}}
	if err := c.plane.Client.Create(ctx, pool); err != nil {
		return err
	}
	// Without a stamp the pool looks re-created, and the manager would first write to every waiter.
	pool.Status.Ledger = v1.Ledger{Stamp: "seeded", Holds: []v1.Hold{}}
	if err := c.plane.Client.Status().Update(ctx, pool); err != nil {
		return err
	}
	return c.inParallel(ctx, l.pools, func(ctx context.Context, i int) error {
		other := metav1.ObjectMeta{Name: fmt.Sprintf("other-%d", i)}
		return c.plane.Client.Create(ctx, &v1.SeatPool{ObjectMeta: other, Spec: v1.SeatPoolSpec{Seats: 10}})
	})
}

func managedPod(pool, annotation, value string) *corev1.Pod {
	pod := newPod(seatLabels(pool))
	pod.Labels[v1.ManagedLabel] = v1.ManagedValue
	pod.Annotations = map[string]string{annotation: value}
	return pod
}

func runningPod(pool string) (*corev1.Pod, error) {
	mark, err := json.Marshal(v1.Mark{Seats: []v1.PoolSeats{{Pool: pool, Seats: 1}}, At: metav1.Now()})
	return managedPod(pool, v1.GrantAnnotation, string(mark)), err
}

func waitingPod(pool string) *corev1.Pod {
	pod := managedPod(pool, v1.WaitingAnnotation, v1.ReasonPoolExhausted+": The pool has no seat available.")
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: v1.SchedulingGate}}
	return pod
}
