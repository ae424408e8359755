package scheduler

import (
	"hash/maphash"

	v1 "seatgate.dev/seatgate/api/v1"
)

// sizes is a number of seats in each pool of a lane.
type sizes [v1.MaxPoolsPerRequest]int64

func (s *sizes) within(room *sizes) bool {
	for i := range s {
		if s[i] > room[i] {
			return false
		}
	}
	return true
}

// A waitlist is some classes that are too large for now, and keep nothing. It is a treap in queue
// order, in which each entry knows the least that any below it needs of each pool. So the search for the
// first that fits passes over a whole branch that is too large for one pool. Nil is the empty list.
type waitlist struct {
	class *class
	// on is the node whose waitlist it is.
	on           *node
	first        *Request
	needs, least sizes
	weight       uint64
	left, right  *waitlist
}

var weightSeed = maphash.MakeSeed() // It shapes the treap, and has no effect on any result.

func newEntry(c *class, on *node, needs sizes) *waitlist {
	return &waitlist{class: c, on: on, first: c.first, needs: needs, least: needs, weight: maphash.Comparable(weightSeed, c)}
}

func (w *waitlist) with(entry *waitlist) *waitlist {
	earlier, later := w.split(entry.first)
	return earlier.join(entry).join(later)
}

func (w *waitlist) without(entry *waitlist) *waitlist {
	switch {
	case w == entry:
		return w.left.join(w.right)
	case before(entry.first, w.first):
		return w.link(w.left.without(entry), w.right)
	}
	return w.link(w.left, w.right.without(entry))
}

// firstWithin returns the earliest class that fits in room, or nil.
func (w *waitlist) firstWithin(room *sizes) *class {
	if w == nil || !w.least.within(room) {
		return nil
	}
	if c := w.left.firstWithin(room); c != nil {
		return c
	}
	if w.needs.within(room) {
		return w.class
	}
	return w.right.firstWithin(room)
}

func (w *waitlist) split(at *Request) (earlier, later *waitlist) {
	switch {
	case w == nil:
		return nil, nil
	case before(w.first, at):
		earlier, later = w.right.split(at)
		return w.link(w.left, earlier), later
	}
	earlier, later = w.left.split(at)
	return earlier, w.link(later, w.right)
}

// join appends a list whose entries are all later.
func (w *waitlist) join(later *waitlist) *waitlist {
	switch {
	case w == nil:
		return later
	case later == nil:
		return w
	case w.weight > later.weight:
		return w.link(w.left, w.right.join(later))
	}
	return later.link(w.join(later.left), later.right)
}

func (w *waitlist) link(left, right *waitlist) *waitlist {
	w.left, w.right, w.least = left, right, w.needs
	for _, child := range [...]*waitlist{left, right} {
		for i := 0; child != nil && i < len(w.least); i++ {
			w.least[i] = min(w.least[i], child.least[i])
		}
	}
	return w
}
