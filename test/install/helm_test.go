//go:build install

package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"seatgate.dev/seatgate/internal/protocol"
	"seatgate.dev/seatgate/test/controlplane"
)

// TestHelmLifecycle uses a namespace other than the default one.
func TestHelmLifecycle(t *testing.T) {
	c := newCluster(t)
	c.namespace = "licensing"
	restricted := namespace(c.namespace)
	restricted.Labels = map[string]string{"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "restricted"}
	c.create(restricted, namespace("cae"), namespace("doomed"))

	c.helm("install", "seatgate", olderChart(t), "--wait")
	must(t, contains(c.kubectl("get", "crd", "seatpools.seatgate.dev", "-o", "yaml"), olderText))
	c.helm("upgrade", "seatgate", inCheckout("charts/seatgate"), "--wait", "--set", "replicas=3")
	if strings.Contains(c.kubectl("get", "crd", "seatpools.seatgate.dev", "-o", "yaml"), olderText) {
		t.Error("the upgrade left the CRD as it was")
	}
	if ready := c.deployment().Status.ReadyReplicas; ready < 3 {
		t.Errorf("%d replicas are ready, want 3", ready)
	}
	c.upgradeKeepsTheBundle()

	operator := c.startOperator(c.build("manager"))
	holdAndWait(c)
	c.create(pool("other", 1), claim("doomed", "held", "other", 1), claim("doomed", "waiting", "other", 1), licensedPod("doomed", "waiting", "absent"))
	c.awaitCounts("other", 1, 1)
	operator.Stop()

	c.helm("uninstall", "seatgate", "--wait")
	must(t, c.refresh(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: "seatgate-signing-key"}}))
	must(t, c.Client.Delete(t.Context(), namespace("doomed")))
	c.awaitGone(namespace("doomed"))
	freeTheRest(c)

	c.helm("install", "seatgate", inCheckout("charts/seatgate"), "--wait")
	countsAfterReinstall(c)
}

// upgradeKeepsTheBundle runs a replica with the HTTP API on, and has it make the signing key too.
func (c *cluster) upgradeKeepsTheBundle() {
	address, err := c.FreeAddress()
	must(c.t, err)
	c.helm("upgrade", "seatgate", inCheckout("charts/seatgate"), "--set", "extraArgs={--http-bind-address="+address+"}")
	r := c.startReplica(c.build("manager"))
	must(c.t, r.WaitReady(c.t.Context(), controlplane.Answers("http://"+address+protocol.KeysPath)))
	r.Stop()

	c.helm("upgrade", "seatgate", inCheckout("charts/seatgate"), "--reset-values")
	if len(c.caBundle()) == 0 {
		c.t.Error("the upgrade wiped the caBundle")
	}
}

const olderText = "An-older-description."

// olderChart is the chart with a CRD that differs.
func olderChart(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(inCheckout("charts/seatgate"))))
	crd := filepath.Join(dir, "base", "customresourcedefinition_seatpools.seatgate.dev.yaml")
	content, err := os.ReadFile(crd)
	must(t, err)
	must(t, os.WriteFile(crd, []byte(strings.Replace(string(content), "SeatPool is a", olderText, 1)), 0o600))
	return dir
}

func (c *cluster) helm(args ...string) {
	c.t.Helper()
	run(c.t, helm(c.t, append(args, "--kubeconfig", c.Kubeconfig, "--namespace", c.namespace)...))
}

// helm prepares Helm to run with none of the user's own settings or clusters.
func helm(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "helm", args...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	return cmd
}
