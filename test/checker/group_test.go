package checker_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/checker"
)

func inGroup(name string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.Labels[v1.GroupLabel] = name }
}

func annotated(key, value string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.Annotations[key] = value }
}

func impatient(pod *corev1.Pod) {
	pod.Annotations[v1.WhenExhaustedAnnotation] = string(v1.WhenExhaustedFail)
}

func terminating(pod *corev1.Pod) { pod.DeletionTimestamp = &metav1.Time{} }
func failed(pod *corev1.Pod)      { pod.Status.Phase = corev1.PodFailed }

func (h *history) editPod(pod *corev1.Pod, change func(*corev1.Pod)) *corev1.Pod {
	pod = pod.DeepCopy()
	change(pod)
	h.write(pod)
	return pod
}

// waitingPod asks for one solver seat.
func (h *history) waitingPod(options ...func(*corev1.Pod)) *corev1.Pod {
	return h.gatedPod(v1.PoolLabelPrefix+solver, "1", options...)
}

// holdTogether holds one solver seat for each pod, in one commit.
func (h *history) holdTogether(pods ...*corev1.Pod) {
	h.edit(func(pool *v1.SeatPool) {
		for _, pod := range pods {
			pool.Status.Ledger.Holds = append(pool.Status.Ledger.Holds, v1.Hold{
				RequestRef:      v1.RequestRef{Kind: v1.KindPod, Namespace: pod.Namespace, Name: pod.Name},
				ResourceVersion: pod.ResourceVersion, Seats: []v1.Grant{{Pool: solver, Seats: 1}},
			})
		}
	})
}

func TestWhatAGroupUses(t *testing.T) {
	two, mpi := v1.SeatPoolSpec{Seats: 2}, inGroup("mpi")
	differing := func(name string, seats int32, option func(*corev1.Pod)) pair {
		return pair{name, checker.Oversold, two, func(h *history, bad bool) {
			h.run(2, mpi)
			h.run(either(bad, 2, seats), mpi, either(bad, ofJob, option))
		}}
	}
	check(t, []pair{
		differing("another label is another group", 2, inGroup("other")),
		differing("so is another ask", 1, ofJob),
		differing("or subject", 2, annotated(v1.SubjectAnnotation, "bob")),
		differing("or alternative", 2, annotated(v1.OrAnnotation, "tokens=1")),
		differing("or namespace", 2, func(pod *corev1.Pod) { pod.Namespace = "eda" }),
		{"its seats come back with its last pod", checker.Oversold, two, func(h *history, bad bool) {
			pods := []*corev1.Pod{h.run(2, mpi), h.run(2, mpi)}
			for _, pod := range pods[:either(bad, 2, 1)] {
				h.delete(pod)
			}
			h.grant("eda", "", 1)
		}},
		{"it is counted once", checker.Miscounted, two, func(h *history, bad bool) {
			h.run(1, mpi)
			h.run(1, mpi)
			h.rest(either[int64](bad, 1, 2), 0)
		}},
	})
}

func TestJoining(t *testing.T) {
	one, mpi := v1.SeatPoolSpec{Seats: 1}, inGroup("mpi")
	check(t, []pair{
		{"a joiner does not wait", checker.Stuck, one, func(h *history, bad bool) {
			h.run(1, mpi)
			h.ask("eda", "", 1)
			h.waitingPod(either(bad, inGroup("other"), mpi))
			h.rest(1, 2)
		}},
		{"nor is it denied", checker.WronglyDenied, one, func(h *history, bad bool) {
			h.run(1, mpi)
			h.editPod(h.waitingPod(impatient, either(bad, inGroup("other"), mpi)), failed)
		}},
		{"nobody joins a terminating pod", checker.OutOfOrder, one, func(h *history, bad bool) {
			h.editPod(h.run(1, mpi), either(bad, ofJob, terminating))
			h.run(1, mpi)
		}},
		{"nor a hold", checker.OutOfOrder, one, func(h *history, bad bool) {
			first, second := h.waitingPod(mpi), h.waitingPod(mpi)
			if h.hold(v1.KindPod, first, []v1.PoolSeats{ofSolver(1)}); !bad {
				h.mark(first, ofSolver(1))
			}
			h.start(second, ofSolver(1))
		}},
		{"one that is about to join takes no seats of its own", checker.OutOfOrder, v1.SeatPoolSpec{Seats: 2}, func(h *history, bad bool) {
			h.holdTogether(h.waitingPod(mpi), h.waitingPod(either(bad, inGroup("other"), mpi)))
		}},
		{"unless a write to the first may have failed", checker.OutOfOrder, v1.SeatPoolSpec{Seats: 2}, func(h *history, bad bool) {
			first := h.waitingPod(mpi)
			if !bad {
				first = h.editPod(first, func(pod *corev1.Pod) { pod.Status.Message = v1.NoncePrefix + "retried" })
			}
			h.holdTogether(first, h.waitingPod(mpi))
		}},
		{"a member that waits for a hold keeps nothing", checker.OutOfOrder, v1.SeatPoolSpec{Seats: 3}, func(h *history, bad bool) {
			h.hold(v1.KindPod, h.gatedPod(v1.PoolLabelPrefix+solver, "2", mpi), []v1.PoolSeats{ofSolver(2)})
			h.gatedPod(v1.PoolLabelPrefix+solver, "2", either(bad, mpi, ofJob))
			h.grant("eda", "", 1)
		}},
		{"a stale report stops no joiner", checker.Forbidden, v1.SeatPoolSpec{Seats: 2, Server: &v1.LicenseServer{StaleAfter: "5m"}}, func(h *history, bad bool) {
			h.report(2, 0)
			first := h.run(1, mpi)
			if h.now = h.now.Add(time.Hour); bad {
				h.delete(first)
			}
			h.run(1, mpi)
		}},
		{"a pause does", checker.Forbidden, one, func(h *history, bad bool) {
			h.run(1, mpi)
			h.edit(func(pool *v1.SeatPool) { pool.Spec.Mode = either(bad, v1.ModeEnforce, v1.ModePaused) })
			h.run(1, mpi)
		}},
		{"a late joiner may refill an overcommitted pool, but not seats given to another", checker.Oversold, v1.SeatPoolSpec{Seats: 2}, func(h *history, bad bool) {
			first := h.run(2, mpi)
			h.resize(1)
			if h.delete(first); bad {
				h.grant("eda", "", 1)
			}
			h.lag = time.Minute
			h.run(2, mpi)
		}},
		{"a joiner is marked with its group's time", checker.Forbidden, one, func(h *history, bad bool) {
			for _, at := range []time.Time{start, either(bad, start, start.Add(time.Minute))} {
				pod := h.waitingPod(mpi)
				h.hold(v1.KindPod, pod, []v1.PoolSeats{ofSolver(1)})
				h.editPod(pod, func(pod *corev1.Pod) {
					ungate(pod, v1.Mark{Seats: []v1.PoolSeats{ofSolver(1)}, At: metav1.NewTime(at)})
				})
			}
		}},
	})
	checkKeeping(t, []keeping{{"a group with a Deployment's pod is standing", v1.SeatPoolSpec{Seats: 10}, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
		h.run(6, mpi)
		h.run(6, mpi, either(kept, ofDeployment, ofJob))
		h.ask("cae", "", 6)
		return h.ask("eda", "", 1), []int64{6, 2}
	}}})
}

func TestJoinsAndChoicesAreCounted(t *testing.T) {
	h := newHistory(v1.SeatPoolSpec{Seats: 2, CountBy: v1.CountByMachine})
	h.addPool(tokens, v1.SeatPoolSpec{Seats: 1})
	h.grantOn("desk", "", 1)
	h.grantOn("desk", "", 1)
	first, second := h.waitingPod(inGroup("mpi"), orTokens), h.waitingPod(inGroup("mpi"), orTokens)
	h.start(first, ofSolver(1))
	h.hold(v1.KindPod, second, []v1.PoolSeats{ofSolver(1)})
	h.start(second, ofTokens(1))
	h.delete(first)
	h.start(h.waitingPod(inGroup("mpi"), orTokens), ofTokens(1))
	got := h.checker.Counts()
	got.Ordered, got.Alike = 0, 0
	if want := (checker.Counts{Grants: 5, Joins: 1, MachineShares: 1, LaterChoices: 2, RivalChoices: 1, SplitGroups: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
