package scheduler

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Licensed reports whether a pod with these labels asks for seats.
func Licensed(labels map[string]string) bool {
	for key := range labels {
		if key == v1.ClaimLabel || strings.HasPrefix(key, v1.PoolLabelPrefix) {
			return true
		}
	}
	return false
}

// Gated reports whether the pod still carries the seat gate.
func Gated(pod *corev1.Pod) bool {
	return slices.Contains(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: v1.SchedulingGate})
}

// FromPod reads what a pod asks for or holds. A pod that has ended does neither.
func FromPod(pod *corev1.Pod) *Request {
	r := newRequest(v1.KindPod, &pod.ObjectMeta)
	if !Licensed(pod.Labels) || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return r
	}
	r.Wants, _ = labelledSeats(pod.Labels)
	if len(r.Wants) == 0 {
		r.Claim = pod.Labels[v1.ClaimLabel]
	}
	r.Subject = pod.Annotations[v1.SubjectAnnotation]
	r.Priority = ptr.Deref(pod.Spec.Priority, 0)
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		r.longRunning = pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && pod.DeletionTimestamp == nil
		r.inDeployment = owner.Kind == "ReplicaSet"
	}
	if Gated(pod) {
		r.readWaiting(pod)
	} else {
		r.readRunning(pod)
	}
	return r
}

func (r *Request) readWaiting(pod *corev1.Pod) {
	r.Asking = len(pod.Spec.SchedulingGates) == 1 && pod.DeletionTimestamp == nil
	r.FailFast = pod.Annotations[v1.WhenExhaustedAnnotation] == string(v1.WhenExhaustedFail)
	r.LastReason.Code, r.LastReason.Message, _ = strings.Cut(pod.Annotations[v1.WaitingAnnotation], ": ")
	if err := CheckPod(&pod.ObjectMeta); err != nil {
		r.invalid = err.Error()
	}
}

func (r *Request) readRunning(pod *corev1.Pod) {
	r.Running = true
	r.Has = r.Wants
	var mark v1.Mark
	if json.Unmarshal([]byte(pod.Annotations[v1.GrantAnnotation]), &mark) != nil {
		return // Let through by an administrator, or older than the install.
	}
	r.GrantedAt = mark.At.Time
	if r.Claim != "" {
		r.Has = slices.DeleteFunc(sorted(mark.Seats), func(part v1.PoolSeats) bool { return part.Seats < 1 })
		r.Subject = mark.Subject
	}
}

// labelledSeats reads the pool labels. A count that cannot be read is an error and counts as one
// seat, so that a pod that runs with it all the same is not free.
func labelledSeats(labels map[string]string) (Seats, error) {
	var seats Seats
	var problems []error
	for key := range labels {
		if pool, ok := strings.CutPrefix(key, v1.PoolLabelPrefix); ok {
			seats = append(seats, v1.PoolSeats{Pool: pool, Seats: 1})
		}
	}
	for i, part := range sorted(seats) {
		key := v1.PoolLabelPrefix + part.Pool
		if count, err := strconv.ParseInt(labels[key], 10, 32); err == nil && count >= 1 && count <= v1.MaxSeats {
			seats[i].Seats = int32(count)
		} else {
			problems = append(problems, fmt.Errorf("label %s: %q must be a whole number from 1 to %d", key, labels[key], v1.MaxSeats))
		}
		problems = append(problems, checkName(key, "pool", part.Pool))
	}
	return seats, errors.Join(problems...)
}

// CheckPod says what is wrong with the way that a licensed pod asks for seats.
func CheckPod(pod *metav1.ObjectMeta) error {
	seats, err := labelledSeats(pod.Labels)
	claim, onClaim := pod.Labels[v1.ClaimLabel]
	switch {
	case err != nil:
		return err
	case onClaim && len(seats) > 0:
		return fmt.Errorf("labels %s and %s%s: a pod runs on a claim or on seats of its own, not both", v1.ClaimLabel, v1.PoolLabelPrefix, seats[0].Pool)
	case len(seats) > v1.MaxPoolsPerRequest:
		return fmt.Errorf("labels %s*: a pod may name 1 to %d pools, not %d", v1.PoolLabelPrefix, v1.MaxPoolsPerRequest, len(seats))
	case onClaim:
		err = checkName(v1.ClaimLabel, "claim", claim)
	}
	return errors.Join(err, checkAnnotations(pod.Annotations))
}

func checkName(label, kind, name string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 || len(name) > validation.LabelValueMaxLength {
		return fmt.Errorf("label %s: %q must be a %s's name: 1 to 63 lower-case letters, digits, '-' and '.'", label, name, kind)
	}
	return nil
}

func checkAnnotations(annotations map[string]string) error {
	if utf8.RuneCountInString(annotations[v1.SubjectAnnotation]) > v1.MaxSubjectLength {
		return fmt.Errorf("annotation %s: must have 0 to %d characters", v1.SubjectAnnotation, v1.MaxSubjectLength)
	}
	when, set := annotations[v1.WhenExhaustedAnnotation]
	if set && when != string(v1.WhenExhaustedWait) && when != string(v1.WhenExhaustedFail) {
		return fmt.Errorf("annotation %s: %.63q must be Wait or Fail", v1.WhenExhaustedAnnotation, when)
	}
	return nil
}
