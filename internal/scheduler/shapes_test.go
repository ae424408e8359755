package scheduler_test

import (
	"slices"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// A shape is a queue of n requests, in which one seat more lets exactly one through.
type shape struct {
	name string
	spec v1.SeatPoolSpec
	// ahead adds what stands in front of the requests that are served, and waiter makes the ith of those.
	ahead  func(c *cluster, i int)
	waiter func(c *cluster, i int) *corev1.Pod
}

func subject(i int) scheduler.Owner {
	return scheduler.Owner{Namespace: "cae", Subject: strconv.Itoa(i)}
}

func bySubject(c *cluster, i int) *corev1.Pod { return c.newPod(subject(i), map[string]int{"a": 1}) }

func (c *cluster) addRunning(pod *corev1.Pod) {
	pod.Spec.SchedulingGates = nil
	c.setPod(pod)
}

func inGroup(pod *corev1.Pod, group string) *corev1.Pod {
	pod.Labels[v1.GroupLabel] = group
	return pod
}

func or(pod *corev1.Pod, choices string) *corev1.Pod {
	pod.Annotations[v1.OrAnnotation] = choices
	return pod
}

func fillB(c *cluster, i int) {
	if i == 0 {
		c.setPool("b", v1.SeatPoolSpec{Seats: 1})
		c.addRunning(c.newPod(scheduler.Owner{Namespace: "other"}, map[string]int{"b": 1}))
	}
}

func each(seats int32) []v1.Limit {
	return []v1.Limit{{Namespace: v1.Each, Subject: v1.Each, Seats: seats}}
}

func shapes() []shape {
	large := func(c *cluster, i int) { c.setPod(c.newPod(subject(-i-1), map[string]int{"a": 2 + i})) }
	return []shape{
		{name: "identical", waiter: func(c *cluster, _ int) *corev1.Pod { return bySubject(c, 0) }},
		{name: "by subject", spec: v1.SeatPoolSpec{Limits: each(1)}, waiter: bySubject},
		{name: "by namespace", waiter: func(c *cluster, i int) *corev1.Pod {
			return c.newPod(scheduler.Owner{Namespace: strconv.Itoa(i)}, map[string]int{"a": 1})
		}},
		{name: "behind large ones in Backfill", spec: v1.SeatPoolSpec{Queueing: v1.QueueingBackfill}, ahead: large, waiter: bySubject},
		{name: "behind subjects at their limits", spec: v1.SeatPoolSpec{Limits: each(3)}, waiter: bySubject, ahead: func(c *cluster, i int) {
			c.addRunning(c.newPod(subject(-i-1), map[string]int{"a": 2 + i%2}))
			c.setPod(c.newPod(subject(-i-1), map[string]int{"a": 2}))
		}},
		{name: "behind subjects at their limits in two lanes", spec: v1.SeatPoolSpec{Limits: each(1)}, waiter: bySubject, ahead: func(c *cluster, i int) {
			if i == 0 {
				c.setPool("b", v1.SeatPoolSpec{Seats: 1})
			}
			c.addRunning(bySubject(c, -i-1))
			c.setPod(bySubject(c, -i-1))
			c.setPod(c.newPod(subject(-i-1), map[string]int{"a": 1, "b": 1}))
		}},
		{name: "behind large ones under a limit in Backfill", waiter: bySubject, ahead: large, spec: v1.SeatPoolSpec{
			Queueing: v1.QueueingBackfill, Limits: []v1.Limit{{Namespace: "cae", Seats: 1}},
		}},
		{name: "Deployments", waiter: func(c *cluster, i int) *corev1.Pod {
			pod := bySubject(c, i)
			pod.OwnerReferences, pod.Spec.RestartPolicy = []metav1.OwnerReference{{Controller: new(true)}}, corev1.RestartPolicyAlways
			return pod
		}},
		{name: "groups", waiter: func(c *cluster, i int) *corev1.Pod { return inGroup(bySubject(c, 0), strconv.Itoa(i)) }},
		{name: "with an alternative that is full", ahead: fillB, waiter: func(c *cluster, i int) *corev1.Pod { return or(bySubject(c, i), "b=1") }},
		{name: "with an alternative, by subject", spec: v1.SeatPoolSpec{Limits: each(1)}, ahead: fillB, waiter: func(c *cluster, i int) *corev1.Pod {
			return or(bySubject(c, i), "b=1")
		}},
		{name: "behind subjects at their limits in each alternative", spec: v1.SeatPoolSpec{Limits: each(1)}, waiter: bySubject, ahead: func(c *cluster, i int) {
			if i == 0 {
				c.setPool("b", v1.SeatPoolSpec{Seats: v1.MaxSeats, Limits: each(1)})
			}
			c.addRunning(c.newPod(subject(-i-1), map[string]int{"a": 1, "b": 1}))
			c.setPod(or(bySubject(c, -i-1), "b=1"))
		}},
		{name: "beside a large group", waiter: bySubject, ahead: func(c *cluster, _ int) { c.addRunning(inGroup(bySubject(c, -1), "large")) }},
		{name: "behind a thousand full pools", waiter: bySubject, ahead: func(c *cluster, i int) {
			feature := "feature-" + strconv.Itoa(i%1000)
			if i < 1000 {
				c.setPool(feature, v1.SeatPoolSpec{Seats: 1})
				c.addRunning(c.newPod(subject(-1), map[string]int{feature: 1}))
			}
			c.setPod(c.newPod(subject(-i-1), map[string]int{"a": 1, feature: 1}))
		}},
	}
}

// handOffs fills a pool and its queue, and returns a function that frees one seat and refills the queue.
func (s shape) handOffs(tb testing.TB, n int) func() {
	c := newCluster()
	for i := 0; s.ahead != nil && i < n; i++ {
		s.ahead(c, i)
	}
	c.addRunning(c.newPod(scheduler.Owner{Namespace: "other"}, map[string]int{"a": 2 * n}))
	s.spec.Seats = 1
	for _, h := range c.Holders("a") {
		s.spec.Seats += int32(h.Seats)
	}
	c.setPool("a", s.spec)
	for i := range n {
		c.setPod(s.waiter(c, i))
	}
	granted := c.settle()
	return func() {
		if len(granted) != 1 {
			tb.Fatalf("%s: one free seat went to %d requests", s.name, len(granted))
		}
		c.remove(granted[0])
		c.setPod(s.waiter(c, n))
		granted, n = c.settle(), n+1
	}
}

// sameWork compares allocations, since each request that a pass looks at allocates. So it is no timed test.
func sameWork(t *testing.T, name string, behind func(waiters int) (work func())) {
	t.Helper()
	if short, long := testing.AllocsPerRun(50, behind(100)), testing.AllocsPerRun(50, behind(1000)); long > 1.2*short {
		t.Errorf("%s: %.0f allocations behind 100 waiters, and %.0f behind 1,000", name, short, long)
	}
}

func TestAHandOffDoesNoMoreWorkBehindALongerQueue(t *testing.T) {
	for _, s := range shapes() {
		sameWork(t, s.name, func(n int) func() { return s.handOffs(t, n) })
	}
}

// queueOf returns a cluster whose pool has n waiters, each of its own subject.
func queueOf(n int, spec v1.SeatPoolSpec) *cluster {
	c := newCluster()
	c.setPool("a", spec)
	for i := range n {
		c.setPod(bySubject(c, i))
	}
	return c
}

func (c *cluster) addUrgent() v1.RequestRef {
	pod := c.newPod(scheduler.Owner{Namespace: "urgent"}, map[string]int{"a": 1})
	pod.Spec.Priority = new(int32(1))
	c.setPod(pod)
	return scheduler.FromPod(pod).RequestRef
}

func TestAJoinDoesNoMoreWorkInALargerGroup(t *testing.T) {
	sameWork(t, "a join", func(n int) func() {
		c := queueOf(0, v1.SeatPoolSpec{Seats: 1})
		for range n {
			c.addRunning(inGroup(bySubject(c, 0), "large"))
			c.setPod(bySubject(c, 0))
		}
		return func() {
			c.setPod(inGroup(bySubject(c, 0), "large"))
			c.remove(c.settle()[0])
		}
	})
}

func TestAGrantDoesNotVisitTheOtherSubjectsOfItsMachine(t *testing.T) {
	sameWork(t, "a hand-off", func(n int) func() {
		c := queueOf(0, v1.SeatPoolSpec{Seats: 1, CountBy: v1.CountByMachine, Limits: each(1)})
		ask := func() {
			name := strconv.Itoa(c.serial)
			c.setClaim(&v1.SeatClaim{ObjectMeta: c.meta("cae", name), Spec: v1.SeatClaimSpec{Pool: "a", Subject: name, Machine: "login", LeaseDuration: "1h"}})
		}
		for range n {
			ask()
		}
		return func() {
			c.remove(c.settle()[0])
			ask()
		}
	})
}

func TestAPostponedAdmissionDoesNotMakeAPassVisitEverySubject(t *testing.T) {
	sameWork(t, "a pass", func(n int) func() {
		c := queueOf(n, v1.SeatPoolSpec{Seats: 2, Limits: each(1), Allowances: []v1.Allowance{{Namespace: "urgent", Seats: 1}}})
		c.settle()
		c.addUrgent()
		return func() { _ = slices.Collect(c.Schedule("a")) } // Nothing is assumed.
	})
}

func TestAPassLeavesOutTheOtherPoolsOfABusyTokenPool(t *testing.T) {
	sameWork(t, "a pass", func(n int) func() {
		c := newCluster()
		c.setPool("tokens", v1.SeatPoolSpec{Seats: int32(n)})
		for i := range n {
			c.setPool(strconv.Itoa(i), v1.SeatPoolSpec{Seats: 1})
			c.setPod(c.newPod(subject(i), map[string]int{"tokens": 1, strconv.Itoa(i): 1}))
		}
		c.SetBusy("tokens", true)
		return func() { _ = slices.Collect(c.Schedule("0")) } // Nothing is assumed.
	})
}

func TestABackfillQueueStaysPutAsAPoolAndALimitFillInTurn(t *testing.T) {
	sameWork(t, "two hand-offs", func(n int) func() {
		c := queueOf(n, v1.SeatPoolSpec{Seats: 2, Queueing: v1.QueueingBackfill, Limits: []v1.Limit{{Namespace: "cae", Seats: 1}}})
		holder := c.settle()[0]
		return func() {
			first, second := c.addUrgent(), c.addUrgent()
			c.remove(holder)
			c.settle() // The pool is full, and cae has room.
			c.remove(first)
			c.remove(second)
			holder = c.settle()[0] // The pool has room, and cae is at its limit.
		}
	})
}

func BenchmarkHandOff(b *testing.B) {
	for _, s := range shapes() {
		b.Run(s.name, func(b *testing.B) {
			handOff := s.handOffs(b, 20_000)
			for b.Loop() {
				handOff()
			}
		})
	}
}
