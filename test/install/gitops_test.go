package install

import (
	"strings"
	"testing"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/utils"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

func TestGitOps(t *testing.T) {
	c := newCluster(t)
	flux := ssa.NewResourceManager(c.Client, polling.NewStatusPoller(c.Client, c.Client.RESTMapper(), polling.Options{}),
		ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
	fluxInstallsSeatgateWithNoDrift(c, flux)
	healthIsTrue(c)
	fluxWaitsForTheGrantThenPrunes(c, flux)
}

func within(timeout time.Duration) ssa.WaitOptions {
	return ssa.WaitOptions{Interval: 100 * time.Millisecond, Timeout: timeout, FailFast: true}
}

// fluxInstallsSeatgateWithNoDrift runs the operator only until it has written the caBundle.
func fluxInstallsSeatgateWithNoDrift(c *cluster, flux *ssa.ResourceManager) {
	objects := parse(c.t, c.kubectl("kustomize", inCheckout("config/default")))
	c.fluxApply(flux, objects)
	must(c.t, flux.Wait(objects, within(2*time.Minute)))
	c.startReplica(c.build("manager")).Stop()
	c.expectNoDrift(flux, objects)
}

func (c *cluster) fluxApply(flux *ssa.ResourceManager, objects []*unstructured.Unstructured) *ssa.ChangeSet {
	options := ssa.DefaultApplyOptions()
	options.WaitInterval = 100 * time.Millisecond
	changes, err := flux.ApplyAllStaged(c.t.Context(), objects, options)
	must(c.t, err)
	return changes
}

func (c *cluster) expectNoDrift(flux *ssa.ResourceManager, objects []*unstructured.Unstructured) {
	c.t.Helper()
	if changes := c.fluxApply(flux, objects); len(changes.ToGroupedMap()[ssa.UnchangedAction]) != len(objects) {
		c.t.Errorf("a second apply found drift:\n%s", changes)
	}
}

func fluxWaitsForTheGrantThenPrunes(c *cluster, flux *ssa.ResourceManager) {
	ctx := c.t.Context()
	objects := c.fluxExample()
	rival := claim("default", "a-rival", "solver", 4)
	c.create(pool("solver", 4), rival)
	c.awaitPhase(rival, v1.PhaseGranted)

	c.fluxApply(flux, objects)
	c.awaitCounts("solver", 4, 1)
	c.awaitPods("cae", 0, 2)
	c.eventually(func() error { // A wait can also run out before its first look at the claim.
		err := flux.Wait(objects, within(time.Second))
		if err == nil {
			c.t.Fatal("Flux calls the claim healthy while the pool is full")
		}
		return contains(err.Error(), "SeatClaim/cae/crash-sim status: 'InProgress'")
	})

	must(c.t, c.Client.Delete(ctx, rival))
	must(c.t, flux.Wait(objects, within(2*time.Minute)))
	c.awaitPods("cae", 2, 0)
	c.expectNoDrift(flux, objects)

	_, err := flux.DeleteAll(ctx, objects, ssa.DefaultDeleteOptions())
	must(c.t, err)
	must(c.t, flux.WaitForTermination(objects, within(2*time.Minute)))
}

// fluxExample builds each path that the example's Kustomizations name.
func (c *cluster) fluxExample() (objects []*unstructured.Unstructured) {
	steps, err := controlplane.ReadManifests(inCheckout("config/gitops/flux/kustomizations.yaml"))
	must(c.t, err)
	for _, step := range steps {
		path, _, _ := unstructured.NestedString(step.Object, "spec", "path")
		objects = append(objects, parse(c.t, c.kubectl("kustomize", inCheckout(path)))...)
	}
	return objects
}

func parse(t *testing.T, manifests string) []*unstructured.Unstructured {
	objects, err := utils.ReadObjects(strings.NewReader(manifests))
	must(t, err)
	return objects
}
