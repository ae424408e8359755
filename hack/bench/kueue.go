package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"seatgate.dev/seatgate/test/controlplane"
)

// kueueSettings overrides the configuration in Kueue's manifests. It turns the rate limit off, leaves
// only plain pods to manage, and binds every server to loopback or turns it off.
const kueueSettings = `
clientConnection: {qps: -1}
integrations: {frameworks: [pod]}
leaderElection: {leaderElect: false}
webhook: {host: %q, port: %s, certDir: %q}
health: {healthProbeBindAddress: %q}
metrics: {bindAddress: "0"}
pprofBindAddress: "0"
featureGates: {VisibilityOnDemand: false}
`

const kueuePool = `
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: default}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: %[1]q}
spec:
  namespaceSelector: {}
  queueingStrategy: StrictFIFO
  resourceGroups:
  - coveredResources: [%[2]q]
    flavors: [{name: default, resources: [{name: %[2]q, nominalQuota: %[3]d}]}]
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: %[1]q, namespace: %[1]q}, spec: {clusterQueue: %[1]q}}
`

func kueue() system {
	return system{name: "kueue", start: startKueue, setSeats: setKueueQuota, queues: true,
		request: func(pool string, _ int) client.Object {
			return newPod(map[string]string{"kueue.x-k8s.io/queue-name": pool})
		}}
}

func setKueueQuota(ctx context.Context, plane *controlplane.Plane, pool string, seats int32) error {
	objects, err := controlplane.DecodeManifests(strings.NewReader(fmt.Sprintf(kueuePool, pool, seatResource, seats)))
	if err != nil {
		return err
	}
	return plane.Apply(ctx, objects...)
}

// startKueue installs Kueue from its manifests, with a local process in place of its Deployment.
func startKueue(ctx context.Context, c *cluster) error {
	objects, err := c.readKueueManifests(ctx)
	if err != nil {
		return err
	}
	var webhookAddress, probeAddress string
	if err := c.plane.ReserveAddresses(&webhookAddress, &probeAddress); err != nil {
		return err
	}
	kept, webhooks, shipped := splitKueueManifests(objects, webhookAddress)
	if err := c.plane.Apply(ctx, kept...); err != nil {
		return err
	}
	c.crdsInstalledAt = time.Now()
	host, port, _ := net.SplitHostPort(webhookAddress)
	if err := c.runKueue(ctx, shipped, fmt.Sprintf(kueueSettings, host, port, c.plane.CertDir, probeAddress)); err != nil {
		return err
	}
	if err := c.plane.ApplyWebhooks(ctx, webhookAddress, webhooks...); err != nil {
		return err
	}
	return c.process.WaitReady(ctx, controlplane.Answers("http://"+probeAddress+"/readyz"))
}

func (c *cluster) readKueueManifests(ctx context.Context) ([]*unstructured.Unstructured, error) {
	if info, err := os.Stat(c.kueueManifests); err != nil || !info.IsDir() {
		return controlplane.ReadManifests(c.kueueManifests)
	}
	var rendered, problems strings.Builder
	kustomize := exec.CommandContext(ctx, c.plane.Kubectl, "kustomize", "--", c.kueueManifests)
	kustomize.Stdout, kustomize.Stderr = &rendered, &problems
	if err := kustomize.Run(); err != nil {
		return nil, fmt.Errorf("kubectl kustomize: %w: %s", err, &problems)
	}
	return controlplane.DecodeManifests(strings.NewReader(rendered.String()))
}

// splitKueueManifests leaves out what needs a Service: the Deployment and the visibility API.
func splitKueueManifests(objects []*unstructured.Unstructured, webhookAddress string) (kept, webhooks []*unstructured.Unstructured, configuration string) {
	for _, object := range objects {
		switch object.GetKind() {
		case "CustomResourceDefinition":
			keepStoredVersionOnly(object, webhookAddress)
			kept = append(kept, object)
		case "Namespace", "ServiceAccount", "Secret", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding":
			kept = append(kept, object)
		case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
			// Under its own name, Kueue would replace the plane's CA with one for its Service.
			object.SetName("local-" + object.GetName())
			webhooks = append(webhooks, object)
		case "ConfigMap":
			configuration, _, _ = unstructured.NestedString(object.Object, "data", "controller_manager_config.yaml")
		}
	}
	return kept, webhooks, configuration
}

// keepStoredVersionOnly leaves a CRD only the version that it stores, so that no object is ever converted.
// The conversion webhook has to stay, since Kueue does not start until it has put a CA there.
func keepStoredVersionOnly(crd *unstructured.Unstructured, webhookAddress string) {
	if _, converts, _ := unstructured.NestedMap(crd.Object, "spec", "conversion", "webhook"); !converts {
		return
	}
	versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
	versions = slices.DeleteFunc(versions, func(version any) bool {
		fields, _ := version.(map[string]any)
		return fields["storage"] != true
	})
	// Both paths were read above, so neither write can fail.
	_ = unstructured.SetNestedSlice(crd.Object, versions, "spec", "versions")
	_ = unstructured.SetNestedStringMap(crd.Object, map[string]string{"url": "https://" + webhookAddress + "/convert"},
		"spec", "conversion", "webhook", "clientConfig")
}

func (c *cluster) runKueue(ctx context.Context, shipped, settings string) error {
	configuration, err := overlay(shipped, settings)
	if err != nil {
		return err
	}
	path := filepath.Join(c.plane.Dir, "kueue.yaml")
	if err := os.WriteFile(path, configuration, 0o600); err != nil {
		return err
	}
	kubeconfig, err := c.plane.ServiceAccountKubeconfig(ctx, "kueue-system", "kueue-controller-manager", "")
	if err != nil {
		return err
	}
	c.process, err = c.plane.StartProcess(exec.Command(c.kueue, "--config="+path, "--kubeconfig="+kubeconfig))
	return err
}

// overlay replaces the top-level fields of one YAML document with those of another.
func overlay(base, top string) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := errors.Join(yaml.Unmarshal([]byte(base), &fields), yaml.Unmarshal([]byte(top), &fields)); err != nil {
		return nil, err
	}
	return yaml.Marshal(fields)
}
