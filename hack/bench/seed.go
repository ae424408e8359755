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
	"seatgate.dev/seatgate/test/controlplane"
)

// The pool that seeded pods wait on, their namespace, and the namespace of timed single requests.
const (
	seededPool     = "solver"
	queueNamespace = "queue"
	probeNamespace = "probe"
)

// seed lets store create objects as an earlier manager would have left them, and only then installs
// admission. That costs one write an object, where going through the operator costs up to three.
func (c *cluster) seed(ctx context.Context, store func(context.Context, *cluster) error) error {
	started := time.Now()
	if err := errors.Join(
		c.installCRDs(ctx),
		c.createNamespace(ctx, queueNamespace),
		c.createNamespace(ctx, probeNamespace),
		store(ctx, c),
		c.plane.Install(ctx),
	); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%-12s seeded in %s\n", c.column, time.Since(started).Round(time.Second))
	return nil
}

// learnWaitingReason copies the reason that the manager writes on a pod that waits for a full pool.
// Seeded waiters carry it, so that the manager need not write to each of them.
func (b *bench) learnWaitingReason(ctx context.Context) error {
	return b.onNewCluster(ctx, "one waiter", func(ctx context.Context, c *cluster) error {
		if err := startSeatgate(ctx, c); err != nil {
			return err
		}
		t, err := c.newTenant(ctx, seatgatePods("pods"), seededPool, 0)
		if err != nil {
			return err
		}
		waiter := t.object("waiter", 0)
		if err := c.plane.Client.Create(ctx, waiter); err != nil {
			return err
		}
		return controlplane.WaitFor(ctx, func(ctx context.Context) error {
			err := c.plane.Client.Get(ctx, client.ObjectKeyFromObject(waiter), waiter)
			if b.waitingReason = waiter.GetAnnotations()[v1.WaitingAnnotation]; b.waitingReason == "" {
				return errors.Join(err, errors.New("the waiter has no reason yet"))
			}
			return nil
		})
	})
}

func (c *cluster) seedPods(ctx context.Context, namespace string, n int, template *corev1.Pod) error {
	return c.inParallel(ctx, n, func(ctx context.Context, i int) error {
		pod := template.DeepCopy()
		pod.Namespace, pod.Name = namespace, requestName(i)
		return c.plane.Client.Create(ctx, pod)
	})
}

func (c *cluster) seedPool(ctx context.Context, name string, spec v1.SeatPoolSpec) error {
	pool := &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
	if err := c.plane.Client.Create(ctx, pool); err != nil {
		return err
	}
	// Without a stamp the pool looks re-created, and the manager would first write to every waiter.
	pool.Status.Ledger = v1.Ledger{Stamp: "seeded", Holds: []v1.Hold{}}
	return c.plane.Client.Status().Update(ctx, pool)
}

func managedPod(annotation, value string, pools ...string) *corev1.Pod {
	pod := newPod(seatLabels(pools...))
	pod.Labels[v1.ManagedLabel] = v1.ManagedValue
	pod.Annotations = map[string]string{annotation: value}
	return pod
}

func runningPod(pool string) (*corev1.Pod, error) {
	mark, err := json.Marshal(v1.Mark{Seats: []v1.PoolSeats{{Pool: pool, Seats: 1}}, At: metav1.Now()})
	return managedPod(v1.GrantAnnotation, string(mark), pool), err
}

// waitingPod returns the ith waiter for a seat of the seeded pool, and of each other pool given.
func (b *bench) waitingPod(i int, otherPools ...string) *corev1.Pod {
	pod := managedPod(v1.WaitingAnnotation, b.waitingReason, append([]string{seededPool}, otherPools...)...)
	pod.Namespace, pod.Name = queueNamespace, requestName(i)
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: v1.SchedulingGate}}
	return pod
}
