package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// detail is how much of a run is traced.
type detail int

const (
	writes detail = iota + 1 // what reached the store, and the faults
	steps                    // also what each manager started and heard
)

func (w *world) note(level detail, format string, args ...any) {
	if w.detail >= level && !w.failed() {
		w.trace = append(w.trace, fmt.Sprintf("%9.4fs  ", w.now.Sub(w.began).Seconds())+fmt.Sprintf(format, args...))
	}
}

func (w *world) noteWrite(c change) {
	if w.detail < writes {
		return
	}
	state := "deleted"
	if !c.deleted {
		state = describe(c.object)
	}
	name := strings.TrimPrefix(c.object.GetNamespace()+"/"+c.object.GetName(), "/")
	w.note(writes, "@%-3d %-4s %s %s: %s", w.store.revision, cmp.Or(w.writer.name, "user"), keyOf(c.object).kind.Elem().Name(), name, state)
}

func describe(object client.Object) string {
	var words []string
	switch object := object.(type) {
	case *v1.SeatPool:
		words = describePool(object)
	case *v1.SeatClaim:
		words = append(describeClaim(object), labelled("nonce %.4s", object.Status.Nonce))
	case *corev1.Pod:
		_, nonce, _ := strings.Cut(object.Status.Message, v1.NoncePrefix)
		words = append(describePod(object), labelled("nonce %.4s", nonce))
	case *v1.SeatReport:
		words = []string{fmt.Sprintf("%d issued, %d outside, at %s", object.Spec.Issued, object.Spec.Outside, object.Spec.ObservedAt)}
	case *corev1.Namespace:
		words = []string{fmt.Sprint(object.Labels)}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
}

// labelled formats a value, unless it is empty.
func labelled(format string, value any) string {
	if slices.Contains([]string{"", "[]", "<nil>"}, fmt.Sprint(value)) {
		return ""
	}
	return fmt.Sprintf(format, value)
}

func describePool(pool *v1.SeatPool) []string {
	spec, status := pool.Spec, pool.Status
	if status.ObservedGeneration != pool.Generation {
		return []string{
			fmt.Sprintf("%d seats, %s, %s, %d pods a seat", spec.Seats, spec.Mode, spec.Queueing, spec.PodsPerSeat), labelled("by %s", spec.CountBy),
			labelled("add-ons %v", spec.AddOns), labelled("allowances %v", spec.Allowances), labelled("limits %v", spec.Limits),
			labelled("selector %v", spec.NamespaceSelector), labelled("server %v", spec.Server), fmt.Sprintf("stamp %.4q", status.Ledger.Stamp),
		}
	}
	words := []string{fmt.Sprintf("used %d of %d, %d waiting, stamp %.4q", status.Used, status.Capacity, status.Waiting, status.Ledger.Stamp)}
	for _, hold := range status.Ledger.Holds {
		word := fmt.Sprintf("holds %s for %s/%s@%s", scheduler.SeatsOf(hold.Seats), hold.Namespace, hold.Name, hold.ResourceVersion)
		if word += labelled(" on %s", machinesOf(hold.Seats)); hold.Doubtful {
			word += " in doubt"
		}
		words = append(words, word)
	}
	return words
}

func machinesOf(grants []v1.Grant) (machines []string) {
	for _, grant := range grants {
		if grant.Machine != "" {
			machines = append(machines, grant.Pool+":"+grant.Machine)
		}
	}
	return machines
}

func describeClaim(claim *v1.SeatClaim) []string {
	spec, reason := claim.Spec, ""
	if ready := meta.FindStatusCondition(claim.Status.Conditions, v1.ConditionReady); ready != nil && ready.Reason != v1.ReasonGranted {
		reason = ready.Reason
	}
	return []string{
		string(claim.Status.Phase), reason, "wants " + scheduler.FromClaim(claim).Wants.String(), labelled("has %s", scheduler.SeatsOf(claim.Status.Granted)),
		labelled("machine %s", spec.Machine), labelled("counted on %s", machinesOf(claim.Status.Granted)),
		labelled("for %s", spec.Subject), spec.PriorityClassName, "or " + string(spec.WhenExhausted),
		labelled("lease %s", spec.LeaseDuration), labelled("renewal %s", claim.Annotations[v1.RenewedAtAnnotation]),
	}
}

func describePod(pod *corev1.Pod) []string {
	r := scheduler.FromPod(pod)
	return []string{
		string(pod.Status.Phase), pod.Status.Reason, fmt.Sprint(len(pod.Spec.SchedulingGates), " gates"), r.LastReason.Code,
		labelled("on %s", r.Claim), labelled("wants %s", r.Wants), labelled("has %s", r.Has), labelled("for %s", r.Subject),
		labelled("group %s", pod.Labels[v1.GroupLabel]), labelled("else %q", pod.Annotations[v1.OrAnnotation]),
		fmt.Sprint("priority ", r.Priority), "or " + pod.Annotations[v1.WhenExhaustedAnnotation], labelled("terminating%.0s", pod.DeletionTimestamp),
	}
}

// explain plays a seed again and tells how it went. Only the last lines are kept, unless it is in steps.
func explain(seed uint64, s settings) string {
	const lastLines = 60
	s.detail = max(s.detail, writes)
	w := simulate(seed, s)
	lines := w.trace
	if s.detail == writes {
		lines = lines[max(0, len(lines)-lastLines):]
	}
	for _, violation := range w.violations {
		lines = append(lines, fmt.Sprintf("seed %d: %s", seed, violation))
	}
	return strings.Join(lines, "\n")
}
