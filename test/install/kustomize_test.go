package install

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

func TestKustomizeInstall(t *testing.T) {
	c := newCluster(t)
	c.install("-k", inCheckout("config/default"))
	c.create(namespace("cae"))
	step := func(name string, f func(*cluster)) {
		if !t.Run(name, func(t *testing.T) { f(&cluster{Plane: c.Plane, t: t, namespace: c.namespace}) }) {
			t.FailNow()
		}
	}
	step("the certificate is no drift", certificateIsNoDrift)
	step("each role has its rights and no more", rolesHaveTheirRights)

	operator := c.startOperator(c.build("manager"))
	step("pods and claims hold and wait", holdAndWait)
	step("a shutdown drains admission", func(c *cluster) { shutdownDrainsAdmission(c, operator) })
	step("ungate needs an administrator's yes", ungateNeedsAnAdministratorsYes)
	step("an uninstall spares the data and a reinstall counts all", func(c *cluster) {
		c.kubectl("delete", "-k", inCheckout("config/operator"))
		freeTheRest(c)
		c.install("-k", inCheckout("config/default"))
		countsAfterReinstall(c)
	})
}

func certificateIsNoDrift(c *cluster) {
	r := c.startReplica(c.build("manager"))
	defer r.Stop()
	c.kubectl("diff", "-k", inCheckout("config/default"))
	if len(c.caBundle()) == 0 {
		c.t.Error("the manager is ready, and the webhook has no caBundle")
	}
}

// holdAndWait needs the namespace cae. It leaves a pool of 3 held by a claim and two pods. Three pods and a claim for two
// seats wait, as does a pod on that claim, and one more pod waits behind another's gate.
func holdAndWait(c *cluster) {
	held := claim("cae", "held", "solver", 1)
	c.create(namespace("eda"), pool("solver", 3), held)
	c.awaitPhase(held, v1.PhaseGranted)
	c.ask("cae", "solver", 5)
	c.awaitPods("cae", 2, 3)

	twoGates := licensedPod("eda", "two-gates", "solver")
	twoGates.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/other"}}
	c.create(claim("eda", "late", "solver", 2), controlplane.NewPod("eda", "on-claim", map[string]string{v1.ClaimLabel: "late"}), twoGates)
	c.awaitCounts("solver", 3, 4)
}

// freeTheRest follows holdAndWait and an uninstall.
func freeTheRest(c *cluster) {
	must(c.t, c.refresh(pool("solver", 0)))
	c.awaitPhase(claim("cae", "held", "", 0), v1.PhaseGranted)
	if out, err := c.ungate(c.Kubeconfig, "", "--all-namespaces", "--yes"); err != nil {
		c.t.Fatal(out, err)
	}
	c.awaitPods("cae", 5, 0)
	if gates := c.kubectl("get", "pods", "-n", "eda", "-o", "jsonpath={..schedulingGates[*].name}"); gates != "example.com/other" {
		c.t.Errorf("the gates left are %q, want only the other controller's", gates)
	}
	c.eventually(func() error { return c.Client.Create(c.t.Context(), licensedPod("cae", "while-uninstalled", "solver")) })
}

// countsAfterReinstall follows freeTheRest. Seven pods hold a seat each, one claim holds one, and
// the pod on the other claim fills one of its two, which is no cause to grant that claim the second.
func countsAfterReinstall(c *cluster) {
	c.startOperator(c.build("manager"))
	c.create(licensedPod("cae", "after", "solver"))
	c.eventually(func() error {
		return contains(c.kubectl("get", "pod", "after", "-n", "cae", "-o", "jsonpath={.metadata.annotations}"), v1.ReasonPoolExhausted)
	})
	c.kubectl("wait", "seatpool/solver", "--timeout=2m", "--for=jsonpath={.status.used}=9")
	c.awaitPhase(claim("eda", "late", "", 0), v1.PhasePending)
	c.awaitPods("cae", 6, 1)
}

func contains(text, want string) error {
	if !strings.Contains(text, want) {
		return fmt.Errorf("%q is missing from:\n%s", want, text)
	}
	return nil
}
