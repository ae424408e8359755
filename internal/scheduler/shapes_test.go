package scheduler_test

import (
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

func shapes() []shape {
	each := func(seats int32) []v1.Limit { return []v1.Limit{{Namespace: v1.Each, Subject: v1.Each, Seats: seats}} }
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

// Each request that a pass looks at allocates, so this counts the work and is no timed test.
func TestAHandOffDoesNoMoreWorkBehindALongerQueue(t *testing.T) {
	for _, s := range shapes() {
		short, long := testing.AllocsPerRun(50, s.handOffs(t, 100)), testing.AllocsPerRun(50, s.handOffs(t, 1000))
		if long > 1.2*short {
			t.Errorf("%s: %.0f allocations behind 100 waiters, and %.0f behind 1,000", s.name, short, long)
		}
	}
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
