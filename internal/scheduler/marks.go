package scheduler

import (
	"math"
	"math/big"
	"slices"

	"github.com/google/btree"

	v1 "seatgate.dev/seatgate/api/v1"
)

// A markSet is the pods of one claim that have the same mark.
type markSet struct {
	mark    Seats
	running *btree.BTreeG[*Request]
	// admitted is how many more have a grant in flight.
	admitted int64
}

func (g *markSet) pods(v countMode) int64 {
	if v == withoutAssumed {
		return int64(g.running.Len())
	}
	return int64(g.running.Len()) + g.admitted
}

func (h *holder) countRunning(pod *Request, sign int64) {
	h.editMarkSet(pod, pod.Has, sign, func(g *markSet) {
		if sign > 0 {
			g.running.ReplaceOrInsert(pod)
		} else if present, _ := g.running.Get(pod); present == pod { // Its next version may be there already.
			g.running.Delete(pod)
		}
	})
}

func (h *holder) countAdmitted(a *Admission, sign int64) {
	h.editMarkSet(a.Request, SeatsOf(a.Seats), sign, func(g *markSet) { g.admitted += sign })
}

func (h *holder) editMarkSet(pod *Request, mark Seats, sign int64, edit func(*markSet)) {
	if pod.longRunning {
		h.longRunning += sign
	}
	if h.marks == nil {
		h.marks = map[string]*markSet{}
	}
	key := mark.String()
	if h.marks[key] == nil {
		h.marks[key] = &markSet{mark: mark, running: btree.NewG(btreeDegree, before)}
	}
	edit(h.marks[key])
	if h.marks[key].pods(withAssumed) == 0 {
		delete(h.marks, key)
	}
}

// podsAllowed returns how many pods may run on some seats, by the tightest pool. A missing pool is
// taken to allow one pod a seat: anything more could free another pool's seats from under running pods.
func (s *Snapshot) podsAllowed(seats Seats) int64 {
	pods := int64(math.MaxInt64)
	for _, part := range seats {
		perSeat := int32(1)
		if p := s.pools[part.Pool]; p.exists() {
			perSeat = p.rules.PodsPerSeat
		}
		pods = min(pods, int64(part.Seats)*int64(perSeat))
	}
	return pods
}

// usedByPods returns what a claim's pods keep counted: the highest mark, and at least the sum of
// their parts.
func (s *Snapshot) usedByPods(h *holder, v countMode) (used Seats) {
	for _, g := range h.marks {
		if g.pods(v) > 0 {
			used = used.Union(g.mark)
		}
	}
	return used.Union(s.sumOfParts(h, v, used, 0))
}

// sumOfParts adds up, in each pool of a mark, the parts of a claim's pods and of some more with that mark,
// and rounds up. A pod's part is the seats in its mark, divided by the pods that those seats allow.
func (s *Snapshot) sumOfParts(h *holder, v countMode, mark Seats, more int64) Seats {
	sums := slices.Clone(mark)
	for i, part := range sums {
		if !s.pools[part.Pool].exists() {
			continue
		}
		var sum fraction
		sum.add(more*int64(part.Seats), s.podsAllowed(mark))
		for _, g := range h.marks {
			sum.add(g.pods(v)*int64(g.mark.In(part.Pool)), s.podsAllowed(g.mark))
		}
		sums[i] = v1.PoolSeats{Pool: part.Pool, Seats: int32(min(sum.roundUp(), math.MaxInt32))}
	}
	return sums
}

// A fraction is an exact sum: three thirds of a seat must not round up to two.
type fraction struct {
	whole int64
	rest  big.Rat
}

func (f *fraction) add(numerator, denominator int64) {
	f.whole += numerator / denominator
	if rest := numerator % denominator; rest > 0 {
		f.rest.Add(&f.rest, big.NewRat(rest, denominator))
	}
}

func (f *fraction) roundUp() int64 {
	if f.rest.IsInt() {
		return f.whole + f.rest.Num().Int64()
	}
	return f.whole + new(big.Int).Quo(f.rest.Num(), f.rest.Denom()).Int64() + 1
}
