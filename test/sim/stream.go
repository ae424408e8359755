package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

// streamLength is how many holders end, which is enough to empty a pool twice.
const streamLength = 12

// streamSmallJobs tries to starve a large request. With no faults, small jobs keep coming behind it
// while the holders end one at a time, and the store is checked each time that it comes to rest.
func (w *world) streamSmallJobs() {
	w.note(writes, "small jobs start to come")
	if w.chance(0.3) { // An old claim stands in the large request's way.
		w.createClaim()
		w.rest()
		w.ageClaim()
	}
	large := w.newClaim()
	large.Name, large.Spec.WhenExhausted, large.Spec.LeaseDuration = "large", v1.WhenExhaustedWait, ""
	large.Spec.Seats = oneOf[int32](w, 2, 2, 3, 4)
	for range 4 {
		w.createSmallJob(large)
	}
	w.rest()
	w.create(w.claimOrPod(large))
	for i := 0; i < streamLength && !w.failed(); i++ {
		w.rest()
		w.violate(w.checker.Starving(w.now)...)
		w.createSmallJob(large)
		w.runFor(w.upTo(50 * time.Millisecond))
		w.endOldestHolder()
	}
}

// claimOrPod is a claim, or in a run with alternatives a pod whose first choice is the same.
func (w *world) claimOrPod(claim *v1.SeatClaim) client.Object {
	if !w.chance(w.alternatives) {
		return claim
	}
	pod := w.newLicensedPod(append(claim.Spec.With, v1.PoolSeats{Pool: claim.Spec.Pool, Seats: claim.Spec.Seats}))
	pod.Namespace, pod.Name, pod.Spec.SchedulingGates = claim.Namespace, claim.Name, pod.Spec.SchedulingGates[:1]
	pod.Annotations[v1.SubjectAnnotation], pod.Annotations[v1.WhenExhaustedAnnotation] = claim.Spec.Subject, string(v1.WhenExhaustedWait)
	if other := oneOf(w, w.pools...); other != claim.Spec.Pool { // Large too, so that it has to wait for both.
		pod.Annotations[v1.OrAnnotation] = choiceText([]v1.PoolSeats{{Pool: other, Seats: oneOf[int32](w, 2, 3)}})
	}
	return pod
}

// rest lets the managers finish, with the reports kept fresh, and checks the store.
func (w *world) rest() {
	for _, report := range list[*v1.SeatReport](w.store) {
		_, _ = update(w.store, "", report.Name, "", func(report *v1.SeatReport) { report.Spec.ObservedAt = v1.NewInstant(w.now) })
	}
	w.runFor(3 * time.Second)
	w.checkAtRest()
}

// createSmallJob asks for one seat at the lowest priority, mostly in a rival's pool and often in its name.
func (w *world) createSmallJob(rival *v1.SeatClaim) {
	namespace, subject := rival.Namespace, rival.Spec.Subject
	if w.chance(0.5) {
		namespace, subject = w.namespace(), w.subject()
	}
	pod := w.newPod(namespace)
	pod.Name, pod.OwnerReferences, pod.Annotations = "small-"+w.store.version(), nil, map[string]string{v1.SubjectAnnotation: subject}
	pod.Spec.Priority, pod.Spec.SchedulingGates = new(int32(0)), pod.Spec.SchedulingGates[:1]
	pod.Labels[v1.PoolLabelPrefix+oneOf(w, rival.Spec.Pool, oneOf(w, w.pools...))] = "1"
	w.create(pod)
}

// endOldestHolder deletes a running pod or a granted claim. It spares standing pods, and claims that
// are growing or about a day old.
func (w *world) endOldestHolder() {
	var holders []client.Object
	for _, pod := range list[*corev1.Pod](w.store) {
		stands := metav1.GetControllerOf(pod) != nil && pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && pod.DeletionTimestamp == nil
		if !gated(pod) && !ended(pod) && !stands {
			holders = append(holders, pod)
		}
	}
	for _, claim := range list[*v1.SeatClaim](w.store) {
		grantedAt, _ := claim.Status.GrantedAt.Time()
		if meta.IsStatusConditionTrue(claim.Status.Conditions, v1.ConditionReady) && w.now.Sub(grantedAt) < 23*time.Hour {
			holders = append(holders, claim)
		}
	}
	if len(holders) > 0 {
		_ = w.store.delete(keyOf(slices.MinFunc(holders, func(a, b client.Object) int { return cmp.Compare(birth(a), birth(b)) })), "")
	}
}

// birth is the revision at which an object was made.
func birth(object client.Object) int {
	revision, _ := strconv.Atoi(strings.TrimPrefix(string(object.GetUID()), uidPrefix))
	return revision
}
