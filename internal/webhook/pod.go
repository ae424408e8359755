// Package webhook puts the seat gate on licensed pods as they are created. It writes nothing.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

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
// +kubebuilder:webhook:name=pods.seatgate.dev,path=/mutate-pod,serviceName=seatgate-webhook,serviceNamespace=seatgate-system,mutating=true,failurePolicy=fail,sideEffects=None,reinvocationPolicy=IfNeeded,timeoutSeconds=10,groups="",versions=v1,resources=pods,verbs=create,admissionReviewVersions=v1,patch=`{"matchConditions":[{"name":"licensed","expression":"has(object.metadata.labels) && object.metadata.labels.exists(key, key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/') && object.metadata.labels[key] != '0')"}]}`

// Seats is what admission needs to know of the cluster.
type Seats interface {
	// Refusal says why a pod plainly cannot be seated, if it cannot.
	Refusal(context.Context, *scheduler.Request) (scheduler.Reason, bool)
	// ClaimPools lists the pools of a pod's claim, as far as they are known.
	ClaimPools(*scheduler.Request) string
	PoolMissing(ctx context.Context, pool string) bool
}

// Gate is the admission handler.
type Gate struct {
	Seats Seats
	// Refused is told of each pod that would not wait and was turned away.
	Refused      func(pools []string, reason string)
	PrecedeGates []string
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
	group, err := check(&in)
	if err != nil {
		return admission.Denied(err.Error())
	}
	pod := &corev1.Pod{ObjectMeta: in.Metadata, Spec: corev1.PodSpec{Priority: in.Spec.Priority, SchedulingGates: in.Spec.SchedulingGates}}
	pod.Namespace = request.Namespace
	changes := slices.Concat(gate(pod), label(pod, v1.ManagedLabel, v1.ManagedValue), label(pod, v1.GroupLabel, group), removeCopied(pod))
	r := scheduler.FromPod(pod, g.PrecedeGates...)
	if reason, refused := g.refuses(ctx, r); refused {
		return admission.Denied(reason.String())
	}
	if r.Claim != "" {
		changes = append(changes, annotate(pod, v1.ClaimPoolsAnnotation, g.Seats.ClaimPools(r))...)
	}
	return admission.Patched("", changes...).WithWarnings(g.warnings(ctx, r)...)
}

// check says what is wrong with a licensed pod, or else returns its group.
func check(in *submitted) (group string, err error) {
	if err := errors.Join(scheduler.CheckPod(&in.Metadata), checkSpelling(in.Metadata.Annotations)); err != nil {
		return "", err
	}
	if in.Spec.NodeName != "" {
		return "", errors.New("spec.nodeName: a licensed pod waits for its seats before it is scheduled, so it cannot name its node; use nodeSelector or node affinity")
	}
	return scheduler.GroupOf(&in.Metadata)
}

// checkSpelling refuses an annotation of our domain that would have no effect.
func checkSpelling(annotations map[string]string) error {
	options := []string{v1.SubjectAnnotation, v1.WhenExhaustedAnnotation, v1.GroupByAnnotation, v1.OrAnnotation}
	known := slices.Concat(options, writtenLater(), []string{v1.ClaimPoolsAnnotation, v1.ClaimLabel}) // Some tools copy labels to annotations.
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if strings.HasPrefix(key, v1.GroupVersion.Group+"/") && !slices.Contains(known, key) {
			return fmt.Errorf("annotation %s: Seatgate reads no such annotation; a pod may have %s", key, strings.Join(options, ", "))
		}
	}
	return nil
}

func (g *Gate) warnings(ctx context.Context, r *scheduler.Request) (warnings []string) {
	for _, pool := range r.Pools() {
		if g.Seats.PoolMissing(ctx, pool) {
			warnings = append(warnings, "there is no SeatPool "+pool+": check the spelling, or create it")
		}
	}
	return warnings
}

func (g *Gate) refuses(ctx context.Context, r *scheduler.Request) (scheduler.Reason, bool) {
	if !r.FailFast || !r.Asking {
		return scheduler.Reason{}, false
	}
	reason, refused := g.Seats.Refusal(ctx, r)
	if refused {
		g.Refused(r.Pools(), reason.Code)
	}
	return reason, refused
}
