package checker_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/checker"
)

func orTokens(pod *corev1.Pod) { pod.Annotations[v1.OrAnnotation] = "tokens=1" }

func TestWhichChoiceIsGranted(t *testing.T) {
	one, mpi := v1.SeatPoolSpec{Seats: 1}, inGroup("mpi")
	check(t, []pair{
		{"the first that fits", checker.OutOfOrder, one, func(h *history, bad bool) {
			if h.addPool(tokens, one); !bad {
				h.grant("eda", "", 1)
			}
			h.start(h.waitingPod(orTokens), ofTokens(1))
		}},
		{"one that it asked for", checker.Forbidden, v1.SeatPoolSpec{}, func(h *history, bad bool) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: 1, Mode: v1.ModeObserve})
			h.slow = []string{solver}
			h.start(h.waitingPod(annotated(v1.OrAnnotation, "other=1,more=2; tokens=2")), ofTokens(either[int32](bad, 2, 1)))
		}},
		{"the one that was held", checker.Protocol, v1.SeatPoolSpec{Seats: 2}, func(h *history, bad bool) {
			h.addPool(tokens, one)
			pod := h.waitingPod(annotated(v1.OrAnnotation, "solver=2"))
			h.hold(v1.KindPod, pod, []v1.PoolSeats{ofSolver(1)})
			h.mark(pod, ofSolver(either[int32](bad, 1, 2)))
		}},
		{"the one that its group runs on, whatever the lag", checker.Forbidden, one, func(h *history, bad bool) {
			h.addPool(tokens, one)
			h.slow, h.lag = []string{solver, tokens}, time.Hour
			h.start(h.waitingPod(mpi, orTokens), ofTokens(1))
			h.start(h.waitingPod(mpi, orTokens), either(bad, ofTokens(1), ofSolver(1)))
		}},
		{"even if the group started while it waited", checker.OutOfOrder, one, func(h *history, bad bool) {
			h.addPool(tokens, one)
			holder := h.grant("eda", "", 1)
			first, second := h.waitingPod(mpi, orTokens), h.waitingPod(mpi, orTokens)
			h.start(first, ofTokens(1))
			h.delete(holder)
			h.start(second, either(bad, ofTokens(1), ofSolver(1)))
		}},
		{"not that of a pod lifted by hand, if another was granted one", checker.Stuck, one, func(h *history, bad bool) {
			h.addPool(tokens, one)
			h.lift(h.waitingPod(mpi, orTokens), true)
			h.slow = []string{solver}
			h.start(h.waitingPod(mpi, orTokens), ofTokens(1))
			h.editPool(either(bad, tokens, solver), func(pool *v1.SeatPool) { pool.Spec.Mode = v1.ModePaused })
			h.waitingPod(mpi, orTokens)
			h.rest(1, 1, 1, 1)
		}},
		{"the earlier of those that a split group runs on", checker.Forbidden, one, func(h *history, bad bool) {
			h.addPool(tokens, one)
			h.slow = []string{solver, tokens}
			first, second := h.waitingPod(mpi, orTokens), h.waitingPod(mpi, orTokens)
			h.start(first, ofTokens(1))
			h.start(second, ofSolver(1))
			h.start(h.waitingPod(mpi, orTokens), either(bad, ofSolver(1), ofTokens(1)))
		}},
		{"none, only if each has a cause", checker.WronglyDenied, v1.SeatPoolSpec{}, func(h *history, bad bool) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: either[int32](bad, 0, 1)})
			h.editPod(h.waitingPod(impatient, orTokens), failed)
		}},
		{"or its group's choice is closed", checker.WronglyDenied, one, func(h *history, bad bool) {
			h.addPool(tokens, one)
			h.run(1, mpi, orTokens)
			h.edit(func(pool *v1.SeatPool) { pool.Spec.Mode = either(bad, v1.ModePaused, v1.ModeEnforce) })
			h.editPod(h.waitingPod(impatient, mpi, orTokens), failed)
		}},
	})
}

func TestHowChoicesAreCounted(t *testing.T) {
	one := v1.SeatPoolSpec{Seats: 1}
	check(t, []pair{
		{"a running pod by its mark, or else by its labels", checker.Miscounted, v1.SeatPoolSpec{}, func(h *history, bad bool) {
			h.addPool(tokens, one)
			if pod := h.waitingPod(orTokens); bad {
				h.lift(pod, true)
			} else {
				h.start(pod, ofTokens(1))
			}
			h.rest(0, 0, 1, 0)
		}},
		{"a waiting pod in every pool that it names", checker.Miscounted, v1.SeatPoolSpec{}, func(h *history, bad bool) {
			h.addPool(tokens, v1.SeatPoolSpec{})
			h.waitingPod(orTokens)
			h.rest(0, 1, 0, either[int64](bad, 1, 0))
		}},
		{"a later choice that fits does not idle", checker.Stuck, v1.SeatPoolSpec{}, func(h *history, bad bool) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: either[int32](bad, 0, 1)})
			h.waitingPod(orTokens)
			h.rest(0, 1, 0, 1)
		}},
	})
}

func TestWhichChoiceIsKept(t *testing.T) {
	// behind is a history in which a pod waits for 2 solver seats or 2 tokens, and a later claim for the free token.
	behind := func(name string, arrange func(h *history, kept bool) (used, waiting int64)) keeping {
		return keeping{name, v1.SeatPoolSpec{Seats: 2}, func(h *history, kept bool) (*v1.SeatClaim, []int64) {
			h.addPool(tokens, v1.SeatPoolSpec{Seats: 2})
			h.grant("eda", "", 1, onlyTokens)
			used, waiting := arrange(h, kept)
			h.gatedPod(v1.PoolLabelPrefix+solver, "2", annotated(v1.OrAnnotation, "tokens=2"))
			return h.ask("eda", "", 1, onlyTokens), []int64{used, waiting + 1, 1, 2}
		}}
	}
	unless := func(name string, change func(*v1.SeatPool)) keeping {
		return behind(name, func(h *history, kept bool) (int64, int64) {
			if h.run(1); kept {
				h.edit(change)
			}
			return 1, 0
		})
	}
	checkKeeping(t, []keeping{
		unless("the first alone, unless it is paused", func(pool *v1.SeatPool) { pool.Spec.Mode = v1.ModePaused }),
		unless("or too small", func(pool *v1.SeatPool) { pool.Spec.Seats = 1 }),
		unless("or Backfill", func(pool *v1.SeatPool) { pool.Spec.Queueing = v1.QueueingBackfill }),
		behind("or behind a standing holder", func(h *history, kept bool) (int64, int64) {
			h.run(1, either(kept, ofJob, ofDeployment))
			return 1, 0
		}),
		behind("none if it is not next for the first", func(h *history, kept bool) (int64, int64) {
			h.run(1, ofDeployment)
			h.run(1)
			h.ask("eda", "", either[int32](kept, 1, 3))
			return 2, 1
		}),
	})
	check(t, []pair{{"a pod does not starve for the choice that it keeps", checker.Starved, v1.SeatPoolSpec{}, func(h *history, bad bool) {
		h.addPool(tokens, v1.SeatPoolSpec{Seats: 2})
		holder := h.grant("eda", "", 1, onlyTokens)
		h.waitingPod(annotated(v1.OrAnnotation, either(bad, "tokens=3", "tokens=2")))
		h.note(h.checker.Starving(h.now))
		h.delete(holder)
		h.lag = time.Hour
		h.grant("eda", "", 1, onlyTokens)
		h.note(h.checker.Starving(h.now))
	}}})
}
