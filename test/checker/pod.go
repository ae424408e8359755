package checker

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "seatgate.dev/seatgate/api/v1"
)

func readPod(pod *corev1.Pod) *request {
	r := newRequest(v1.KindPod, pod)
	r.subject, r.wants, r.reason = pod.Annotations[v1.SubjectAnnotation], labelledSeats(pod), pod.Status.Reason
	r.choices = readChoices(r.wants, pod.Annotations[v1.OrAnnotation])
	r.podFields = podFields{
		podPriority: ptr.Deref(pod.Spec.Priority, 0),
		longRunning: metav1.GetControllerOf(pod) != nil && pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && pod.DeletionTimestamp == nil,
		onClaim:     pod.Labels[v1.ClaimLabel], claimPools: pod.Annotations[v1.ClaimPoolsAnnotation],
		group: groupOf(pod.Labels[v1.GroupLabel], r.subject, r.choices), otherGates: otherGates(pod),
	}
	r.fail = pod.Annotations[v1.WhenExhaustedAnnotation] == string(v1.WhenExhaustedFail)
	r.final = pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	switch {
	case r.final || r.onClaim == "" && len(r.wants) == 0:
	case len(r.otherGates) < len(pod.Spec.SchedulingGates):
		r.waiting = !slices.ContainsFunc(r.otherGates, goesFirst) && pod.DeletionTimestamp == nil
	default:
		r.readRunning(pod)
	}
	return r
}

func (r *request) readRunning(pod *corev1.Pod) {
	var mark v1.Mark
	_ = json.Unmarshal([]byte(pod.Annotations[v1.GrantAnnotation]), &mark) // A bad mark is no mark, which is reported.
	r.marked, r.markedAt, r.markedPools = seatsOf(mark.Seats), mark.At.Time, pod.Annotations[v1.PoolsAnnotation]
	r.running, r.has = true, r.wants
	if r.onClaim != "" {
		r.subject, r.has = mark.Subject, r.marked
	} else if r.hasAlternatives() && len(r.marked) > 0 {
		r.has = r.marked
	}
	if pod.DeletionTimestamp == nil {
		r.joinable = r.has
	}
}

func labelledSeats(pod *corev1.Pod) seats {
	s := seats{}
	for key, value := range pod.Labels {
		if pool, ok := strings.CutPrefix(key, v1.PoolLabelPrefix); ok && value != "0" {
			s[pool], _ = strconv.ParseInt(value, 10, 32) // Admission refuses what is no number.
		}
	}
	return s
}

func otherGates(pod *corev1.Pod) (names []string) {
	for _, gate := range pod.Spec.SchedulingGates {
		if gate.Name != v1.SchedulingGate {
			names = append(names, gate.Name)
		}
	}
	return names
}

// goesFirst reports whether a pod asks only once a gate is lifted, by the default of --precede-gates.
func goesFirst(gate string) bool {
	return gate != "scheduling.volcano.sh/queue-allocation-gate" && gate != "ApplicationAwareQuotaGate"
}

// checkUngating checks what the write that lets a pod through does to the pod.
func (c *Checker) checkUngating(before, after *request) {
	if !before.waiting || !slices.Equal(before.otherGates, after.otherGates) {
		c.report(Forbidden, "%s was let through before it asked, or its other gates went from %q to %q", after.ref, before.otherGates, after.otherGates)
	}
	if pools := strings.Join(after.marked.pools(), ","); after.markedPools != pools {
		c.report(Forbidden, "%s was granted pools %q, but its annotation lists %q", after.ref, pools, after.markedPools)
	}
	if after.onClaim == "" {
		c.checkChoice(after)
	}
	if after.group != "" {
		c.checkGroup(after)
	}
}
