package scheduler

import (
	"iter"
	"maps"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// MarksToChange yields each running pod of a claim that needs another mark, and that mark. It is the
// pods that have none, and those marked with more than a granted claim now asks for. A part depends on
// every pool of the claim, so there are none while a pool is missing.
func (s *Snapshot) MarksToChange(claim *Request) iter.Seq2[*Request, Seats] {
	return func(yield func(*Request, Seats) bool) {
		h := s.holders[claim.ownKey()]
		if h == nil || slices.ContainsFunc(claim.Wants, func(part v1.PoolSeats) bool { return !s.pools[part.Pool].exists() }) {
			return
		}
		more := true
		for _, pod := range slices.SortedFunc(maps.Keys(s.unmarked[claim.RequestRef]), QueueOrder) {
			more = more && yield(pod, s.firstMark(claim, h))
		}
		for _, key := range slices.Sorted(maps.Keys(h.marks)) {
			g := h.marks[key]
			if mark := s.lowered(g.mark, claim.Wants); more && claim.Granted() && !slices.Equal(mark, g.mark) {
				g.running.Ascend(func(pod *Request) bool {
					more = yield(pod, mark)
					return more
				})
			}
		}
	}
}

// HasMarksToChange reports whether MarksToChange may yield any, now or once the pools have changed.
func (s *Snapshot) HasMarksToChange(claim *Request) bool {
	if h := s.holders[claim.ownKey()]; h != nil && claim.Granted() {
		for _, g := range h.marks {
			if g.mark.Exceeds(g.mark.AtMost(claim.Wants)) {
				return true
			}
		}
	}
	return len(s.unmarked[claim.RequestRef]) > 0
}

// lowered brings a mark down to what its claim asks for. The pod runs on as before, so its part must
// not rise: when 2 solver seats and 32 tokens become 1 and 32, each of two pods still uses 16 tokens.
// If no whole numbers manage that, the mark stays.
func (s *Snapshot) lowered(mark, wants Seats) Seats {
	lower := mark.AtMost(wants)
	if !mark.Exceeds(lower) {
		return mark
	}
	was, now := s.podsAllowed(mark), s.podsAllowed(lower)
	for i, part := range mark {
		lower[i].Seats = max(1, min(lower[i].Seats, int32(int64(part.Seats)*now/was)))
	}
	now = s.podsAllowed(lower)
	for i, part := range mark {
		if int64(lower[i].Seats)*was > int64(part.Seats)*now {
			return mark
		}
	}
	return lower
}

// firstMark returns the mark for a pod that got past the gate without one: its claim's grant, or else
// the share of the claim that its running pods fill. More would let the claim be granted seats that no
// pool has given.
func (s *Snapshot) firstMark(claim *Request, h *holder) Seats {
	if claim.Granted() {
		return claim.Has.AtMost(claim.Wants)
	}
	pods, allowed := int64(len(s.unmarked[claim.RequestRef])), s.podsAllowed(claim.Wants)
	for _, g := range h.marks {
		pods += g.pods(withoutAssumed)
	}
	mark := slices.Clone(claim.Wants)
	for i, part := range mark {
		mark[i].Seats = int32((int64(part.Seats)*min(pods, allowed) + allowed - 1) / allowed)
	}
	return mark
}

// GrantedReason is the answer to a claim that holds all that it asks for.
func (s *Snapshot) GrantedReason(claim *Request) Reason {
	if h := s.holders[claim.ownKey()]; h != nil && s.usedByPods(h, withoutAssumed).Exceeds(claim.Wants) {
		return Reason{v1.ReasonGranted, "Its running pods use more seats than it asks for. Those are freed as the pods end."}
	}
	return Reason{v1.ReasonGranted, "It holds all the seats that it asks for."}
}
