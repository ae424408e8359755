package install

import (
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
	"seatgate.dev/seatgate/test/controlplane"
)

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func pool(name string, seats int32) *v1.SeatPool {
	return &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1.SeatPoolSpec{Seats: seats}}
}

func claim(namespace, name, pool string, seats int32) *v1.SeatClaim {
	return &v1.SeatClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: v1.SeatClaimSpec{Pool: pool, Seats: seats}}
}

func licensedPod(namespace, name, pool string) *corev1.Pod {
	return controlplane.NewPod(namespace, name, map[string]string{v1.PoolLabelPrefix + pool: "1"})
}

// ask creates that many pods at once, each for one seat.
func (c *cluster) ask(namespace, pool string, pods int) {
	var creates errgroup.Group
	creates.SetLimit(32)
	for n := range pods {
		creates.Go(func() error {
			return c.Client.Create(c.t.Context(), licensedPod(namespace, fmt.Sprintf("%s-%03d", pool, n), pool))
		})
	}
	must(c.t, creates.Wait())
}

func (c *cluster) awaitCounts(name string, used, waiting int64) {
	c.t.Helper()
	c.eventually(func() error {
		p := pool(name, 0)
		if err := c.refresh(p); err != nil || p.Status.Used == used && p.Status.Waiting == waiting {
			return err
		}
		return fmt.Errorf("pool %s has %d used and %d waiting, want %d and %d", name, p.Status.Used, p.Status.Waiting, used, waiting)
	})
}

func (c *cluster) awaitPods(namespace string, running, gated int) {
	c.t.Helper()
	c.eventually(func() error {
		var pods corev1.PodList
		if err := c.Client.List(c.t.Context(), &pods, client.InNamespace(namespace)); err != nil {
			return err
		}
		all := len(pods.Items)
		free := slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return scheduler.Gated(&pod) })
		started := !slices.ContainsFunc(free, func(pod corev1.Pod) bool { return pod.Status.Phase != corev1.PodRunning })
		if !started || len(free) != running || all-len(free) != gated {
			return fmt.Errorf("%d pods are free (all running: %t) and %d gated, want %d and %d", len(free), started, all-len(free), running, gated)
		}
		return nil
	})
}

func (c *cluster) awaitPhase(claim *v1.SeatClaim, phase v1.ClaimPhase) {
	c.t.Helper()
	c.eventually(func() error {
		if err := c.refresh(claim); err != nil || claim.Status.Phase == phase && claim.Status.ObservedGeneration == claim.Generation {
			return err
		}
		return fmt.Errorf("claim %s has the status %+v, want %s", claim.Name, claim.Status, phase)
	})
}
