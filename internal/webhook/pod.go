// Package webhook puts the seat gate on licensed pods as they are created. It writes nothing.
package webhook

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// Path is where the API server calls the webhook.
const Path = "/mutate-pod"

// +kubebuilder:webhookconfiguration:mutating=true,name=seatgate
// +kubebuilder:webhook:name=pods.seatgate.dev,path=/mutate-pod,serviceName=seatgate-webhook,serviceNamespace=seatgate-system,mutating=true,failurePolicy=fail,sideEffects=None,reinvocationPolicy=IfNeeded,timeoutSeconds=10,groups="",versions=v1,resources=pods,verbs=create,admissionReviewVersions=v1,patch=`{"matchConditions":[{"name":"licensed","expression":"has(object.metadata.labels) && object.metadata.labels.exists(key, key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/'))"}]}`

// Gate is the admission handler.
type Gate struct {
	// Refusal says why a pod plainly cannot be seated, if it cannot.
	Refusal func(context.Context, *scheduler.Request) (scheduler.Reason, bool)
	// ClaimPools lists the pools of a pod's claim, as far as they are known.
	ClaimPools func(*scheduler.Request) string
	// Refused is told of each pod that would not wait and was turned away.
	Refused func(pools []string, reason string)
}

// submitted is the part of a pod that admission reads. The rest is neither decoded nor written back.
type submitted struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		NodeName        string                     `json:"nodeName"`
		Priority        *int32                     `json:"priority"`
		SchedulingGates []corev1.PodSchedulingGate `json:"schedulingGates"`
	} `json:"spec"`
}

// Handle gates a licensed pod. Called again on its own result, it changes nothing.
func (g *Gate) Handle(ctx context.Context, request admission.Request) admission.Response {
	var in submitted
	if err := json.Unmarshal(request.Object.Raw, &in); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if !scheduler.Licensed(in.Metadata.Labels) {
		return admission.Allowed("")
	}
	if err := scheduler.CheckPod(&in.Metadata); err != nil {
		return admission.Denied(err.Error())
	}
	if in.Spec.NodeName != "" {
		return admission.Denied("spec.nodeName: a licensed pod waits for its seats before it is scheduled, so it cannot name its node; use nodeSelector or node affinity")
	}
	pod := &corev1.Pod{ObjectMeta: in.Metadata, Spec: corev1.PodSpec{Priority: in.Spec.Priority, SchedulingGates: in.Spec.SchedulingGates}}
	pod.Namespace = request.Namespace
	changes := gate(pod)
	r := scheduler.FromPod(pod)
	if reason, refused := g.refuses(ctx, r); refused {
		return admission.Denied(reason.String())
	}
	if r.Claim != "" {
		changes = append(changes, annotate(pod, v1.ClaimPoolsAnnotation, g.ClaimPools(r))...)
	}
	return admission.Patched("", changes...)
}

func (g *Gate) refuses(ctx context.Context, r *scheduler.Request) (scheduler.Reason, bool) {
	if !r.FailFast || !r.Asking {
		return scheduler.Reason{}, false
	}
	reason, refused := g.Refusal(ctx, r)
	if refused {
		g.Refused(r.Pools(), reason.Code)
	}
	return reason, refused
}

// gate adds the gate to pod, and returns the patch that does so, labels it as managed and removes
// what the operator wrote on a pod that this one is a copy of.
func gate(pod *corev1.Pod) []jsonpatch.Operation {
	var changes []jsonpatch.Operation
	if !scheduler.Gated(pod) {
		pod.Spec.SchedulingGates = append(slices.Clone(pod.Spec.SchedulingGates), corev1.PodSchedulingGate{Name: v1.SchedulingGate})
		changes = append(changes, addGate(pod.Spec.SchedulingGates))
	}
	if pod.Labels[v1.ManagedLabel] != v1.ManagedValue {
		changes = append(changes, jsonpatch.NewOperation("add", "/metadata/labels/"+escape(v1.ManagedLabel), v1.ManagedValue))
	}
	for _, key := range [...]string{v1.GrantAnnotation, v1.WaitingAnnotation} {
		if _, copied := pod.Annotations[key]; copied {
			changes = append(changes, jsonpatch.NewOperation("remove", "/metadata/annotations/"+escape(key), nil))
		}
	}
	return changes
}

func annotate(pod *corev1.Pod, key, value string) []jsonpatch.Operation {
	switch present, ok := pod.Annotations[key]; {
	case ok && present == value:
		return nil
	case pod.Annotations == nil:
		return []jsonpatch.Operation{jsonpatch.NewOperation("add", "/metadata/annotations", map[string]string{key: value})}
	}
	return []jsonpatch.Operation{jsonpatch.NewOperation("add", "/metadata/annotations/"+escape(key), value)}
}

// addGate returns the operation that adds the last of gates and leaves the others as they came.
func addGate(gates []corev1.PodSchedulingGate) jsonpatch.Operation {
	if len(gates) == 1 {
		return jsonpatch.NewOperation("add", "/spec/schedulingGates", gates)
	}
	return jsonpatch.NewOperation("add", "/spec/schedulingGates/-", gates[len(gates)-1])
}

// escape writes one of our keys as a step of a JSON pointer.
func escape(key string) string {
	return strings.ReplaceAll(key, "/", "~1")
}
