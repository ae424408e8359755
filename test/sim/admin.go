package main

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

func (w *world) setUp() {
	for _, name := range []string{"cae", "eda"} {
		w.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{licensedLabel: "true"}}})
	}
	w.create(priorityClasses()[0])
	w.create(&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: critical}, Value: 2_000_000_000})
	for _, name := range w.pools {
		w.createPool(name)
	}
	w.reportAll()
}

// priorityClasses has two defaults, which a race between their creators can leave in a real cluster.
func priorityClasses() []*schedulingv1.PriorityClass {
	return []*schedulingv1.PriorityClass{
		{ObjectMeta: metav1.ObjectMeta{Name: urgent}, Value: 100},
		{ObjectMeta: metav1.ObjectMeta{Name: "usual"}, Value: 50, GlobalDefault: true},
		{ObjectMeta: metav1.ObjectMeta{Name: "top"}, Value: 200, GlobalDefault: true},
	}
}

func (w *world) createPool(name string) {
	w.create(&v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: w.poolSpec()})
}

// poolSpec is a small pool, so that one seat too many shows. Each rule is in it by chance.
func (w *world) poolSpec() v1.SeatPoolSpec {
	spec := v1.SeatPoolSpec{
		Seats: oneOf[int32](w, 1, 2, 3, 3, 4, 5), Mode: v1.ModeEnforce, PodsPerSeat: oneOf[int32](w, 1, 1, 2),
		Queueing: oneOf(w, v1.QueueingOrdered, v1.QueueingOrdered, v1.QueueingBackfill),
	}
	if w.chance(w.machines) {
		spec.CountBy = v1.CountByMachine
	}
	if w.chance(w.rules) {
		starts := w.now.Add(w.upTo(4*time.Second) - time.Second)
		spec.AddOns = []v1.AddOn{{Name: "trial", Seats: w.seats(), Starts: v1.NewInstant(starts), Expires: v1.NewInstant(starts.Add(2 * time.Second))}}
	}
	if w.chance(w.rules) {
		spec.Seats++
		spec.Allowances = []v1.Allowance{{Namespace: "cae", Subject: "alice", Seats: 1}, {Namespace: w.namespace(), Seats: w.seats()}}[w.random.IntN(2):]
	}
	if w.chance(w.rules) {
		spec.Limits = []v1.Limit{
			{Namespace: oneOf(w, "cae", v1.Each), Seats: w.seats() + 1},
			{Namespace: oneOf(w, "cae", v1.Each), Subject: oneOf(w, "alice", v1.Each), Seats: w.seats()},
		}
	}
	if w.chance(w.rules) {
		spec.NamespaceSelector = &v1.NamespaceSelector{MatchLabels: map[string]v1.LabelValue{licensedLabel: "true"}}
	}
	if w.chance(w.rules) {
		spec.Seats += 2
		spec.Server = &v1.LicenseServer{Feature: "feature", Headroom: w.random.Int32N(2), StaleAfter: v1.Duration(staleAfter.String())}
	}
	return spec
}

func (w *world) editPool() {
	editOne(w, func(pool *v1.SeatPool) {
		switch w.random.IntN(3) {
		case 0:
			pool.Spec.Seats = w.random.Int32N(5)
		case 1:
			pool.Spec.Mode = oneOf(w, v1.ModeEnforce, v1.ModeEnforce, v1.ModePaused, v1.ModeObserve)
		default:
			pool.Spec = w.poolSpec()
		}
	})
}

func (w *world) editPodsPerSeat() {
	editOne(w, func(pool *v1.SeatPool) { pool.Spec.PodsPerSeat = 1 + w.random.Int32N(3) })
}

func (w *world) recreatePool() {
	if pool, ok := deleteOne[*v1.SeatPool](w); ok {
		w.after(w.latency(), func() { w.create(pool) })
	}
}

func (w *world) wipePoolStatus() { editOne(w, wipe) }

func wipe(pool *v1.SeatPool) { pool.Status = v1.SeatPoolStatus{ObservedGeneration: -1} }

func (w *world) reportAll() {
	for _, name := range w.pools {
		spec := v1.SeatReportSpec{ObservedAt: v1.NewInstant(w.now), Issued: 3 + w.random.Int32N(4), Outside: w.random.Int32N(3)}
		if _, err := update(w.store, "", name, "", func(report *v1.SeatReport) { report.Spec = spec }); err != nil {
			w.create(&v1.SeatReport{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec})
		}
	}
}

// spoilReport deletes a report, or dates it so that it is about to go stale, about to count, or far ahead.
func (w *world) spoilReport() {
	if w.chance(0.3) {
		deleteOne[*v1.SeatReport](w)
		return
	}
	editOne(w, func(report *v1.SeatReport) {
		report.Spec.ObservedAt = v1.NewInstant(w.now.Add(oneOf(w, time.Second-staleAfter, time.Second-staleAfter, staleAfter+2*time.Second, 100*time.Hour)))
	})
}

func (w *world) relabelNamespace() {
	editOne(w, func(namespace *corev1.Namespace) { namespace.Labels[licensedLabel] = oneOf(w, "true", "false") })
}

func (w *world) togglePriorityClass() {
	if class := oneOf(w, priorityClasses()...); w.store.delete(keyOf(class), "") != nil {
		w.create(class)
	}
}

// liftGate is an administrator who lets a pod through, whether or not there is a seat.
func (w *world) liftGate() {
	w.as(writer{name: "admin", byHand: true}, func() {
		editOne(w, func(pod *corev1.Pod) {
			if gated(pod) {
				w.tally["gates lifted by hand"]++
				pod.Spec.SchedulingGates = nil
			}
		})
	})
}
