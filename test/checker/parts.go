package checker

import (
	"maps"
	"math/big"
)

// sharing is podsPerSeat by pool. It is 0 for a pool that does not exist.
type sharing map[string]int64

// places is how many pods a mark allows, by its tightest pool. A missing pool allows one for each seat.
func (s sharing) places(mark seats) (places int64) {
	for pool, count := range mark {
		if allowed := count * max(s[pool], 1); allowed > 0 && (places == 0 || allowed < places) {
			places = allowed
		}
	}
	return places
}

// part is how much of a pool one pod with a mark uses.
func (s sharing) part(mark seats, pool string) *big.Rat {
	if places := s.places(mark); places > 0 {
		return big.NewRat(mark[pool], places)
	}
	return new(big.Rat)
}

// parts is what pods with these marks use of a pool together, rounded up. A missing pool has no parts.
func (s sharing) parts(marks []seats, pool string) int64 {
	if s[pool] == 0 {
		return 0
	}
	sum := new(big.Rat)
	for _, mark := range marks {
		sum.Add(sum, s.part(mark, pool))
	}
	return divideUp(sum.Num().Int64(), sum.Denom().Int64())
}

// raisesPart reports whether a pod would use more of some pool with its mark changed.
func (s sharing) raisesPart(from, to seats) bool {
	for pool := range to {
		if s.part(to, pool).Cmp(s.part(from, pool)) > 0 {
			return true
		}
	}
	return false
}

// shrunk is a mark lowered to an ask, and further in each pool where that would raise the pod's part.
// It is the mark itself if the part would rise all the same.
func (s sharing) shrunk(mark, ask seats) seats {
	lowered := mark.atMost(ask)
	before, after := s.places(mark), s.places(lowered)
	if before == 0 {
		return lowered
	}
	for pool, count := range lowered {
		lowered[pool] = max(1, min(count, mark[pool]*after/before))
	}
	if s.raisesPart(mark, lowered) {
		return mark
	}
	return lowered
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

// sharingNow is that of the pools as they are.
func (c *Checker) sharingNow() sharing {
	now := sharing{}
	for name, p := range c.pools {
		now[name] = p.podsPerSeat.latest()
	}
	return now
}

// sharingsDuring is every mix of the values that some pools have had in a span. A manager sees each
// pool with a lag of its own.
func (c *Checker) sharingsDuring(s span, pools []string) []sharing {
	mixes := []sharing{{}}
	for _, name := range pools {
		var longer []sharing
		for _, podsPerSeat := range distinct(c.pool(name).podsPerSeat.during(s)) {
			for _, mix := range mixes {
				mix = maps.Clone(mix)
				mix[name] = podsPerSeat
				longer = append(longer, mix)
			}
		}
		mixes = longer
	}
	return mixes
}
