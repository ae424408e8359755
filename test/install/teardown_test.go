//go:build install

package install

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// TestTeardownFinishesInEveryOrder gives each order a namespace and a pool of its own, so that they
// can share the one uninstall: all that comes before it in any order is done first.
func TestTeardownFinishesInEveryOrder(t *testing.T) {
	c := newCluster(t)
	c.make("deploy", "KUBECTL="+c.Kubectl)
	c.awaitInstalled()
	operator := c.startOperator(c.build("manager"))
	orders := teardownOrders(nil, []string{"pods", "claims", "pool", "namespace", "operator"})
	t.Logf("%d orders", len(orders))
	for n := range orders {
		name := teardownName(n)
		c.create(namespace(name), pool(name, 1), claim(name, "a", name, 1), claim(name, "b", name, 1),
			controlplane.NewPod(name, "runs", map[string]string{v1.ClaimLabel: "a"}), licensedPod(name, "waits", name))
	}
	for n := range orders {
		c.awaitPods(teardownName(n), 1, 1)
	}

	c.tearDown(orders, func(order []string) []string { return order[:slices.Index(order, "operator")] })
	operator.Stop()
	c.make("undeploy", "KUBECTL="+c.Kubectl)
	c.tearDown(orders, func(order []string) []string { return order[slices.Index(order, "operator")+1:] })
	c.kubectl("delete", "--ignore-not-found", "--timeout=2m", "-k", inCheckout("config/default"))
}

func (c *cluster) make(args ...string) {
	run(c.t, c.command("make", append([]string{"-C", inCheckout(".")}, args...)...))
}

func teardownName(n int) string { return fmt.Sprint("order-", n) }

// teardownOrders lists the distinct orders of the steps left. A namespace takes its pods and claims
// with it, so those are no steps after it.
func teardownOrders(done, left []string) (orders [][]string) {
	if slices.Contains(done, "namespace") {
		left = slices.DeleteFunc(slices.Clone(left), func(step string) bool { return step == "pods" || step == "claims" })
	}
	if len(left) == 0 {
		return [][]string{done}
	}
	for n, step := range left {
		orders = append(orders, teardownOrders(slices.Concat(done, []string{step}), slices.Concat(left[:n], left[n+1:]))...)
	}
	return orders
}

// tearDown takes a part of every order, side by side. Each deletion finishes before the next starts.
func (c *cluster) tearDown(orders [][]string, part func([]string) []string) {
	var all errgroup.Group
	for n, order := range orders {
		all.Go(func() error {
			for _, step := range part(order) {
				if err := c.deleteAndWait(teardownObjects(teardownName(n), step)); err != nil {
					return fmt.Errorf("order %v, at %s: %w", order, step, err)
				}
			}
			return nil
		})
	}
	must(c.t, all.Wait())
}

func teardownObjects(name, step string) []client.Object {
	return map[string][]client.Object{
		"pods":      {licensedPod(name, "runs", ""), licensedPod(name, "waits", "")},
		"claims":    {claim(name, "a", "", 0), claim(name, "b", "", 0)},
		"pool":      {pool(name, 0)},
		"namespace": {namespace(name)},
	}[step]
}

// deleteAndWait polls slowly, since many run at once.
func (c *cluster) deleteAndWait(objects []client.Object) error {
	for _, object := range objects {
		if err := c.Client.Delete(c.t.Context(), object); err != nil {
			return err
		}
		err := wait.PollUntilContextTimeout(c.t.Context(), 500*time.Millisecond, 5*time.Minute, true, func(context.Context) (bool, error) {
			return apierrors.IsNotFound(c.refresh(object)), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
