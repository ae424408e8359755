package checker_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/checker"
)

func gatedBy(name string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) {
		pod.Spec.SchedulingGates = append(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: name})
	}
}

func TestLettingAPodThrough(t *testing.T) {
	const volcano, quota = "scheduling.volcano.sh/queue-allocation-gate", "example.com/quota"
	one := v1.SeatPoolSpec{Seats: 1}
	// startThen lets a pod through, with one more change in the same write.
	startThen := func(h *history, pod *corev1.Pod, change func(*corev1.Pod)) {
		h.hold(v1.KindPod, pod, []v1.PoolSeats{ofSolver(1)})
		h.editPod(pod, func(pod *corev1.Pod) {
			ungate(pod, v1.Mark{Seats: []v1.PoolSeats{ofSolver(1)}})
			change(pod)
		})
	}
	check(t, []pair{
		{"some gates do not delay it", checker.Stuck, one, func(h *history, bad bool) {
			h.waitingPod(gatedBy(either(bad, quota, volcano)))
			h.rest(0, either[int64](bad, 0, 1))
		}},
		{"the others do", checker.Forbidden, one, func(h *history, bad bool) {
			h.run(1, gatedBy(either(bad, volcano, quota)))
		}},
		{"only Seatgate's gate is lifted", checker.Forbidden, one, func(h *history, bad bool) {
			startThen(h, h.waitingPod(gatedBy(volcano)), either(bad, ofJob, func(pod *corev1.Pod) { pod.Spec.SchedulingGates = nil }))
		}},
		{"it is told its pools", checker.Forbidden, one, func(h *history, bad bool) {
			startThen(h, h.waitingPod(), either(bad, ofJob, annotated(v1.PoolsAnnotation, tokens)))
		}},
		{"a label of 0 asks for nothing", checker.Stuck, one, func(h *history, bad bool) {
			h.waitingPod(func(pod *corev1.Pod) { pod.Labels[v1.PoolLabelPrefix+tokens] = either(bad, "1", "0") })
			h.rest(0, 1)
		}},
	})
}
