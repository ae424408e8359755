package main

import (
	"context"
	"os"
	"os/exec"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"seatgate.dev/seatgate/test/controlplane"
)

// floor is the least that any gate can cost: no webhook and no counting.
func floor() system {
	return system{
		name:     "floor",
		start:    func(_ context.Context, c *cluster) error { return c.startController("floor") },
		setSeats: func(context.Context, *controlplane.Plane, string, int32) error { return nil },
		request: func(string, int) client.Object {
			pod := newPod(nil)
			pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/gate"}}
			return pod
		},
	}
}

// perClaimCAS writes the pool once for each claim. It uses Seatgate's kinds.
func perClaimCAS() system {
	return system{name: "cas", setSeats: setPoolSeats, request: newClaim, start: func(ctx context.Context, c *cluster) error {
		if err := c.installCRDs(ctx); err != nil {
			return err
		}
		return c.startController("cas")
	}}
}

// startController runs this program again as the controller of floor or cas, so that it has a
// process, a connection and a watch of its own, as Seatgate and Kueue do.
func (c *cluster) startController(name string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "-cas-workers="+strconv.Itoa(c.casWorkers))
	cmd.Env = append(os.Environ(), controllerVariable+"="+name, "KUBECONFIG="+c.plane.Kubeconfig)
	c.process, err = c.plane.StartProcess(cmd)
	return err
}

// resourceQuota is the API server's own admission. A pod that was created has its seat.
func resourceQuota() system {
	return system{
		name:     "quota",
		start:    func(context.Context, *cluster) error { return nil },
		setSeats: createQuota,
		request:  func(string, int) client.Object { return newPod(nil) },
	}
}

// createQuota also writes the first status, as kube-controller-manager would.
func createQuota(ctx context.Context, plane *controlplane.Plane, pool string, seats int32) error {
	amount := func(n int32) corev1.ResourceList {
		return corev1.ResourceList{"requests." + seatResource: *resource.NewQuantity(int64(n), resource.DecimalSI)}
	}
	quota := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: pool, Name: pool},
		Spec:       corev1.ResourceQuotaSpec{Hard: amount(seats)},
	}
	if err := plane.Client.Create(ctx, quota); err != nil {
		return err
	}
	quota.Status = corev1.ResourceQuotaStatus{Hard: amount(seats), Used: amount(0)}
	return plane.Client.Status().Update(ctx, quota)
}
