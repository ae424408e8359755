package install

import (
	"encoding/json"
	"fmt"
	"testing"

	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// health is one state, in the words of kstatus and of Argo CD.
type health struct {
	kstatus kstatus.Status
	argo    string
}

var (
	inProgress = health{kstatus.InProgressStatus, "Progressing"}
	current    = health{kstatus.CurrentStatus, "Healthy"}
	failed     = health{kstatus.FailedStatus, "Degraded"}
)

// healthIsTrue starts the operator part of the way through.
func healthIsTrue(c *cluster) {
	full, holder, waiter := pool("full", 1), claim("default", "a-holder", "full", 1), claim("default", "b-waiter", "full", 1)
	c.create(full, holder, waiter)
	c.expectHealth(full, inProgress)
	c.expectHealth(waiter, inProgress)
	history, err := c.Client.Watch(c.t.Context(), &v1.SeatClaimList{}, client.MatchingFields{"metadata.name": waiter.Name})
	must(c.t, err)
	defer history.Stop()

	c.startOperator(c.build("manager"))
	c.awaitPhase(holder, v1.PhaseGranted)
	c.awaitPhase(waiter, v1.PhasePending)
	c.awaitCounts("full", 1, 1)
	c.expectHealth(full, current)
	c.expectHealth(holder, current)

	denied, lapsed := claim("default", "denied", "full", 1), claim("default", "lapsed", "absent", 1)
	denied.Spec.WhenExhausted, lapsed.Spec.LeaseDuration = v1.WhenExhaustedFail, "5s"
	c.create(denied, lapsed)
	c.awaitPhase(denied, v1.PhaseDenied)
	c.expectHealth(denied, failed)

	must(c.t, c.Client.Delete(c.t.Context(), holder))
	c.awaitPhase(waiter, v1.PhaseGranted)
	for event := range history.ResultChan() {
		version, ok := event.Object.(*v1.SeatClaim)
		if !ok {
			c.t.Fatalf("the watch broke: %v", event.Object)
		}
		if version.Status.Phase == v1.PhaseGranted {
			break
		}
		c.expectHealth(version, inProgress)
	}
	c.expectHealth(waiter, current)

	c.kubectl("scale", "seatclaim", waiter.Name, "--replicas=2")
	c.awaitPhase(waiter, v1.PhaseGranted)
	c.expectHealth(waiter, inProgress) // It keeps one seat, and asked for two.

	c.awaitPhase(lapsed, v1.PhaseExpired)
	c.expectHealth(lapsed, failed)
}

// expectHealth judges a claim as it is given, and a pool as it is now.
func (c *cluster) expectHealth(object client.Object, want health) {
	c.t.Helper()
	if _, isPool := object.(*v1.SeatPool); isPool {
		must(c.t, c.refresh(object))
	}
	kind, err := c.Client.GroupVersionKindFor(object)
	must(c.t, err)
	object.GetObjectKind().SetGroupVersionKind(kind)
	data, err := json.Marshal(object)
	must(c.t, err)
	u := &unstructured.Unstructured{}
	must(c.t, u.UnmarshalJSON(data))
	result, err := kstatus.Compute(u)
	must(c.t, err)
	if got := (health{result.Status, argoHealth(c.t, u)}); got != want {
		c.t.Errorf("got %v, want %v, for %s", got, want, data)
	}
}

// argoHealth runs the shipped check as Argo CD does by default: on the global obj, with no library
// but the base one.
func argoHealth(t *testing.T, object *unstructured.Unstructured) string {
	patch, err := controlplane.ReadManifests(inCheckout("config/gitops/argocd/health.yaml"))
	must(t, err)
	script, _, err := unstructured.NestedString(patch[0].Object, "data", "resource.customizations.health.seatgate.dev_"+object.GetKind())
	must(t, err)

	vm := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer vm.Close()
	lua.OpenBase(vm)
	vm.SetGlobal("obj", toLua(vm, object.Object))
	must(t, vm.DoString(script))
	return vm.GetField(vm.Get(-1), "status").String()
}

func toLua(vm *lua.LState, value any) lua.LValue {
	table := vm.NewTable()
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, toLua(vm, item))
		}
	case []any:
		for _, item := range value {
			table.Append(toLua(vm, item))
		}
	case int64:
		return lua.LNumber(value)
	case nil:
		return lua.LNil
	default:
		return lua.LString(fmt.Sprint(value))
	}
	return table
}
