package install

import (
	"errors"
	"os/exec"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"seatgate.dev/seatgate/internal/scheduler"
	"seatgate.dev/seatgate/test/controlplane"
)

// replica is a manager process that stands in for a pod of the Deployment.
type replica struct {
	*controlplane.Process
	webhook, metrics, probes string
}

func (c *cluster) deployment() *appsv1.Deployment {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: "seatgate-manager"}}
	must(c.t, c.refresh(deployment))
	return deployment
}

// startReplica does a kubelet's part: it runs binary with the installed Deployment's arguments, as
// its ServiceAccount, and waits for its probes. Only the addresses differ, which are on loopback.
func (c *cluster) startReplica(binary string) *replica {
	pod, r := c.deployment().Spec.Template.Spec, &replica{}
	manager := pod.Containers[0]
	kubeconfig, err := c.ServiceAccountKubeconfig(c.t.Context(), c.namespace, pod.ServiceAccountName, "")
	must(c.t, errors.Join(err, c.ReserveAddresses(&r.webhook, &r.metrics, &r.probes)))

	cmd := exec.Command(binary, slices.Concat(manager.Args, []string{
		"--kubeconfig=" + kubeconfig,
		"--webhook-bind-address=" + r.webhook, "--metrics-bind-address=" + r.metrics, "--health-probe-bind-address=" + r.probes,
	})...)
	// The image has no folder to write to, and the pod no other environment.
	cmd.Env = []string{"POD_NAMESPACE=" + c.namespace, "TMPDIR=/nonexistent", "GORACE=halt_on_error=1"}
	r.Process, err = c.StartProcess(cmd)
	must(c.t, err)
	c.t.Cleanup(func() {
		if c.t.Failed() {
			c.t.Log(r.LogTail())
		}
	})
	for _, path := range []string{manager.LivenessProbe.HTTPGet.Path, manager.ReadinessProbe.HTTPGet.Path} {
		must(c.t, r.WaitReady(c.t.Context(), controlplane.Answers("http://"+r.probes+path)))
	}
	return r
}

func (c *cluster) build(command string) string {
	binary, err := c.Build(c.t.Context(), command)
	must(c.t, err)
	return binary
}

// startOperator starts a replica and sends admission to it. The certificate is the manager's own.
func (c *cluster) startOperator(binary string) *replica {
	r := c.startReplica(binary)
	c.editWebhook(func(config *admissionv1.WebhookClientConfig) {
		config.URL, config.Service = new("https://"+r.webhook+*config.Service.Path), nil
	})
	c.eventually(func() error {
		pod := licensedPod(metav1.NamespaceDefault, "probe", "probe")
		if err := c.Client.Create(c.t.Context(), pod, client.DryRunAll); err != nil || scheduler.Gated(pod) {
			return err
		}
		return errors.New("a licensed pod is not gated")
	})
	return r
}

func (c *cluster) webhookConfiguration() *admissionv1.MutatingWebhookConfiguration {
	config := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "seatgate"}}
	must(c.t, c.refresh(config))
	return config
}

func (c *cluster) caBundle() []byte {
	return c.webhookConfiguration().Webhooks[0].ClientConfig.CABundle
}

func (c *cluster) editWebhook(edit func(*admissionv1.WebhookClientConfig)) {
	config := c.webhookConfiguration()
	patch := client.StrategicMergeFrom(config.DeepCopy())
	edit(&config.Webhooks[0].ClientConfig)
	must(c.t, c.Client.Patch(c.t.Context(), config, patch))
}
