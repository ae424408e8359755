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

// noSeats is the value of a pool's label on a pod that needs none of it.
const noSeats = "0"

// DefaultPrecedeGates returns the scheduling gates of Volcano and of KubeVirt's quota. Their controllers
// wait for every other gate to go, as Seatgate does.
func DefaultPrecedeGates() []string {
	return []string{"scheduling.volcano.sh/queue-allocation-gate", "ApplicationAwareQuotaGate"}
}

// Licensed reports whether a pod with these labels asks for seats.
func Licensed(labels map[string]string) bool {
	for key, value := range labels {
		if key == v1.ClaimLabel || strings.HasPrefix(key, v1.PoolLabelPrefix) && value != noSeats {
			return true
		}
	}
	return false
}

// Gated reports whether the pod still carries the seat gate.
func Gated(pod *corev1.Pod) bool {
	return slices.Contains(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: v1.SchedulingGate})
}

// FromPod reads what a pod asks for or holds. A pod that has ended does neither. One that has other
// scheduling gates asks only if Seatgate precedes them all.
func FromPod(pod *corev1.Pod, precede ...string) *Request {
	r := newRequest(v1.KindPod, &pod.ObjectMeta)
	if !Licensed(pod.Labels) || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return r
	}
	r.readNeed(&pod.ObjectMeta)
	r.Subject = pod.Annotations[v1.SubjectAnnotation]
	r.Priority = ptr.Deref(pod.Spec.Priority, 0)
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		r.longRunning = pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && !r.terminating
		r.rolloutNote = rolloutNote(owner, r.Group)
	}
	if Gated(pod) {
		r.readWaiting(pod, precede)
	} else {
		r.readRunning(pod)
	}
	return r
}

// readNeed leaves it to CheckPod to say what cannot be read.
func (r *Request) readNeed(pod *metav1.ObjectMeta) {
	r.Wants, _ = labelledSeats(pod.Labels)
	if len(r.Wants) == 0 {
		r.Claim = pod.Labels[v1.ClaimLabel]
		return
	}
	r.Or, _ = alternatives(r.Wants, pod.Annotations)
	if r.Group = pod.Labels[v1.GroupLabel]; r.Group != "" {
		r.choicesText = fmt.Sprint(r.Choices())
	}
}

func (r *Request) readWaiting(pod *corev1.Pod, precede []string) {
	r.Asking = !r.terminating && !slices.ContainsFunc(pod.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) bool {
		return gate.Name != v1.SchedulingGate && !slices.Contains(precede, gate.Name)
	})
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
	marked := slices.DeleteFunc(sorted(mark.Seats), func(part v1.PoolSeats) bool { return part.Seats < 1 })
	if r.Claim != "" {
		r.Has, r.Subject = marked, mark.Subject
	} else if len(r.Or) > 0 && len(marked) > 0 {
		r.Has = marked
	}
}

// labelledSeats reads the pool labels. A count that cannot be read is an error and counts as one
// seat, so that a pod that runs with it all the same is not free.
func labelledSeats(labels map[string]string) (Seats, error) {
	var seats Seats
	var problems []error
	for key, value := range labels {
		if pool, ok := strings.CutPrefix(key, v1.PoolLabelPrefix); ok && value != noSeats {
			seats = append(seats, v1.PoolSeats{Pool: pool, Seats: 1})
		}
	}
	for i, part := range sorted(seats) {
		key := v1.PoolLabelPrefix + part.Pool
		if count, readable := parseSeats(labels[key]); readable {
			seats[i].Seats = count
		} else {
			problems = append(problems, fmt.Errorf("label %s: %q must be a whole number from 0 to %d", key, labels[key], v1.MaxSeats))
		}
		problems = append(problems, checkName(key, "pool", part.Pool))
	}
	return seats, errors.Join(problems...)
}

func parseSeats(text string) (int32, bool) {
	count, err := strconv.ParseInt(text, 10, 32)
	return int32(count), err == nil && count >= 1 && count <= v1.MaxSeats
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
		err = errors.Join(checkName(v1.ClaimLabel, "claim", claim), checkOnClaim(pod.Annotations))
	default:
		_, err = alternatives(seats, pod.Annotations)
	}
	return errors.Join(err, checkAnnotations(pod.Annotations))
}

func checkOnClaim(annotations map[string]string) error {
	for _, key := range [...]string{v1.OrAnnotation, v1.GroupByAnnotation} {
		if _, set := annotations[key]; set {
			return fmt.Errorf("annotation %s: a pod that runs on a claim has the claim's seats; remove the annotation, or write labels %sPOOL in place of %s", key, v1.PoolLabelPrefix, v1.ClaimLabel)
		}
	}
	return nil
}

func isName(name string) bool {
	return len(name) <= validation.LabelValueMaxLength && len(validation.IsDNS1123Subdomain(name)) == 0
}

func checkName(label, kind, name string) error {
	if !isName(name) {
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
