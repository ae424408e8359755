package webhook

import (
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// gate adds the gate to pod, and returns the patch that does so.
func gate(pod *corev1.Pod) []jsonpatch.Operation {
	if scheduler.Gated(pod) {
		return nil
	}
	pod.Spec.SchedulingGates = append(slices.Clone(pod.Spec.SchedulingGates), corev1.PodSchedulingGate{Name: v1.SchedulingGate})
	return []jsonpatch.Operation{addGate(pod.Spec.SchedulingGates)}
}

// label sets a label of pod, and returns the patch that does so.
func label(pod *corev1.Pod, key, value string) []jsonpatch.Operation {
	if pod.Labels[key] == value {
		return nil
	}
	pod.Labels[key] = value
	return []jsonpatch.Operation{jsonpatch.NewOperation("add", "/metadata/labels/"+escape(key), value)}
}

// writtenLater are the annotations that the operator writes once a pod exists.
func writtenLater() []string {
	return []string{v1.GrantAnnotation, v1.WaitingAnnotation, v1.PoolsAnnotation, v1.ServerAnnotation}
}

// removeCopied removes what the operator wrote on a pod that this one is a copy of.
func removeCopied(pod *corev1.Pod) (changes []jsonpatch.Operation) {
	for _, key := range writtenLater() {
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
