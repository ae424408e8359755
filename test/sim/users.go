package main

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

const (
	licensedLabel = "licensed"
	urgent        = "urgent"
	critical      = "system-cluster-critical"
	// Seatgate waits for the first of these gates to be lifted, and goes before the second.
	quotaGate, volcanoGate = "example.com/quota", "scheduling.volcano.sh/queue-allocation-gate"
	staleAfter             = 20 * time.Second
)

// Names are few, so that they come back while writes to their last bearer are still in flight.
func (w *world) namespace() string { return oneOf(w, "cae", "cae", "eda") }
func (w *world) subject() string   { return oneOf(w, "", "", "alice", "bob") }
func (w *world) claimName() string { return oneOf(w, w.claims...) }
func (w *world) podName() string   { return oneOf(w, "run-9", "run-10", "run-11", "p4", "p5") }
func (w *world) seats() int32      { return oneOf[int32](w, 1, 1, 1, 2, 3) }

// A user's write that is refused, such as for a name that is taken, is simply not made.
func (w *world) create(object client.Object) { _ = w.store.create(object) }

// editOne edits one of the objects of a kind, if there is any.
func editOne[T client.Object](w *world, edit func(T)) {
	if objects := list[T](w.store); len(objects) > 0 {
		object := oneOf(w, objects...)
		_, _ = update(w.store, object.GetNamespace(), object.GetName(), "", edit)
	}
}

// deleteOne deletes one of the objects of a kind, if there is any, and returns a copy.
func deleteOne[T client.Object](w *world) (deleted T, ok bool) {
	objects := list[T](w.store)
	if len(objects) == 0 {
		return deleted, false
	}
	object := oneOf(w, objects...)
	return object.DeepCopyObject().(T), w.store.delete(keyOf(object), "") == nil
}

// needs is seats of one pool, or of several in any order.
func (w *world) needs() []v1.PoolSeats {
	var needs []v1.PoolSeats
	for _, i := range w.random.Perm(len(w.pools)) {
		if len(needs) == 0 || w.chance(0.5) {
			needs = append(needs, v1.PoolSeats{Pool: w.pools[i], Seats: w.seats()})
		}
	}
	return needs
}

func (w *world) whenExhausted() v1.WhenExhausted {
	if w.chance(0.2) {
		return v1.WhenExhaustedFail
	}
	return v1.WhenExhaustedWait
}

func (w *world) newClaim() *v1.SeatClaim {
	needs := w.needs()
	claim := &v1.SeatClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace(), Name: w.claimName()},
		Spec: v1.SeatClaimSpec{
			Pool: needs[0].Pool, Seats: needs[0].Seats, With: needs[1:], Subject: w.subject(), WhenExhausted: w.whenExhausted(),
			PriorityClassName: oneOf(w, "", "", "", "", "", urgent, urgent, critical), LeaseDuration: oneOf[v1.Duration](w, "", "", "", "", "", "5s", "5s", "1h"),
		},
	}
	if w.chance(w.machines) {
		claim.Spec.Machine, claim.Spec.LeaseDuration = w.machine(), oneOf[v1.Duration](w, "", "5s", "1h", "1h", "1h")
	}
	return claim
}

func (w *world) createClaim() { w.create(w.newClaim()) }
func (w *world) deleteClaim() { deleteOne[*v1.SeatClaim](w) }

func (w *world) recreateClaim() {
	if claim, ok := deleteOne[*v1.SeatClaim](w); ok {
		if w.chance(0.3) {
			claim.Spec = w.newClaim().Spec
		}
		w.after(w.latency(), func() { w.create(claim) })
	}
}

func (w *world) resizeClaim() {
	editOne(w, func(claim *v1.SeatClaim) {
		claim.Spec.Seats = w.seats()
		for i := range claim.Spec.With {
			claim.Spec.With[i].Seats = w.seats()
		}
	})
}

func (w *world) renewClaim() {
	editOne(w, func(claim *v1.SeatClaim) {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, v1.RenewedAtAnnotation, w.store.version())
	})
}

// ageClaim makes a claim's grant a day old, or nearly, without the day's other effects.
func (w *world) ageClaim() {
	editOne(w, func(claim *v1.SeatClaim) {
		if len(claim.Status.Granted) > 0 {
			w.tally["claims aged"]++
			claim.Status.GrantedAt = v1.NewInstant(w.now.Add(oneOf(w, -time.Hour, 2*time.Second, time.Minute) - 24*time.Hour))
		}
	})
}

// newPod is a pod as admission leaves it.
func (w *world) newPod(namespace string) *corev1.Pod {
	priority := oneOf[int32](w, 0, 0, 0, 100)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: w.podName(), Labels: map[string]string{v1.ManagedLabel: v1.ManagedValue},
			Annotations: map[string]string{v1.SubjectAnnotation: w.subject(), v1.WhenExhaustedAnnotation: string(w.whenExhausted())},
		},
		Spec: corev1.PodSpec{
			Priority: &priority, RestartPolicy: oneOf(w, corev1.RestartPolicyAlways, corev1.RestartPolicyAlways, corev1.RestartPolicyNever),
			SchedulingGates: []corev1.PodSchedulingGate{{Name: v1.SchedulingGate}},
		},
	}
	if w.chance(0.5) {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "owner", UID: "owner", Controller: new(true)}}
	}
	for _, gate := range []string{quotaGate, volcanoGate} {
		if w.chance(0.1) {
			pod.Spec.SchedulingGates = append(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: gate})
		}
	}
	return pod
}

func (w *world) createPod() { w.create(w.newLicensedPod(w.needs())) }

func (w *world) newLicensedPod(needs []v1.PoolSeats) *corev1.Pod {
	pod := w.newPod(w.namespace())
	if w.chance(0.1) {
		pod.Labels[v1.PoolLabelPrefix+oneOf(w, poolNames()...)] = "0"
	}
	for _, need := range needs {
		pod.Labels[v1.PoolLabelPrefix+need.Pool] = strconv.Itoa(int(need.Seats))
	}
	if or := w.alternativesTo(needs); or != "" {
		pod.Annotations[v1.OrAnnotation] = or
	}
	if w.chance(w.groups) {
		pod.Labels[v1.GroupLabel] = oneOf(w, "mpi", "mpi", "flow")
	}
	return pod
}

func (w *world) createPodOnClaim() {
	claims := append(list[*v1.SeatClaim](w.store), w.newClaim())
	granted := slices.DeleteFunc(slices.Clone(claims), func(claim *v1.SeatClaim) bool { return len(claim.Status.Granted) == 0 })
	claim := oneOf(w, slices.Concat(claims, granted, granted, granted)...)
	pod := w.newPod(claim.Namespace)
	pod.Labels[v1.ClaimLabel] = claim.Name
	// The webhook may have seen another claim of that name, or none. An older release wrote nothing.
	if listed := oneOf(w, poolsOf(claim), poolsOf(claim), poolsOf(w.newClaim()), ""); w.chance(0.85) {
		pod.Annotations[v1.ClaimPoolsAnnotation] = listed
	}
	w.create(pod)
}

func poolsOf(claim *v1.SeatClaim) string {
	pools := []string{claim.Spec.Pool}
	for _, more := range claim.Spec.With {
		pools = append(pools, more.Pool)
	}
	slices.Sort(pools)
	return strings.Join(pools, ",")
}

func gated(pod *corev1.Pod) bool {
	return slices.Contains(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: v1.SchedulingGate})
}

func (w *world) deletePod() { deleteOne[*corev1.Pod](w) }

// advancePod takes a pod one step through its life, as other controllers and a kubelet would.
func (w *world) advancePod() {
	editOne(w, func(pod *corev1.Pod) {
		gates := pod.Spec.SchedulingGates
		switch {
		case len(gates) > 1, len(gates) == 1 && !gated(pod):
			pod.Spec.SchedulingGates = gates[:len(gates)-1]
		case pod.DeletionTimestamp == nil && w.chance(0.2):
			pod.DeletionTimestamp = &metav1.Time{Time: w.now}
		case len(gates) == 1:
			pod.Annotations["example.com/note"] = w.store.version()
		case pod.Status.Phase == corev1.PodPending:
			pod.Status.Phase = corev1.PodRunning
		default:
			pod.Status.Phase = corev1.PodSucceeded
		}
	})
}
