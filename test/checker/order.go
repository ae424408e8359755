package checker

import (
	"fmt"
	"maps"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// A decision is a request, and what a new hold gives it.
type decision struct {
	*request
	given []v1.Grant
}

func (d decision) String() string { return fmt.Sprint(d.ref, " ", seatsGranted(d.given)) }

// checkOrder checks that the queue gives a pool's new holds their seats, in at least one of the views
// that their writer can have had. It is called before the write is recorded.
func (c *Checker) checkOrder(p *pool, fresh []decision) {
	if fresh = c.decidedJustNow(p, fresh); len(fresh) == 0 {
		return
	}
	var requests []*request
	for _, d := range fresh {
		requests = append(requests, d.request)
	}
	views, ok := c.possibleViews(p, requests)
	if !ok {
		return
	}
	if views.someoneWaitsFor(p.name, requests) {
		c.counts.Ordered += len(fresh)
	}
	// Holds that break a count or go to a closed pool are left to the checks at their publish.
	if !exists(views.all(), func(s *snapshot) bool { return s.grantsAll(fresh) }) &&
		exists(views.all(), func(s *snapshot) bool { return s.hasRoomFor(fresh) }) {
		c.report(OutOfOrder, "pool %s holds %v, which is not what the queue gives", p.name, fresh)
	}
}

// decidedJustNow leaves out the holds that name a slow pool. Such a hold may have been decided long
// before, and sent to that pool first.
func (c *Checker) decidedJustNow(p *pool, fresh []decision) []decision {
	return slices.DeleteFunc(slices.Clone(fresh), func(d decision) bool { return c.namesSlowPool(p, d.request) })
}

func (s *snapshot) grantsAll(fresh []decision) bool {
	return slices.ContainsFunc([]bool{false, true}, func(retrying bool) bool {
		q := s.queue()
		q.retrying = retrying
		return covers(q.serve(), fresh)
	})
}

func covers(granted []*request, fresh []decision) bool {
	return !slices.ContainsFunc(fresh, func(d decision) bool {
		return !slices.ContainsFunc(granted, func(r *request) bool {
			return r.ref == d.ref && (!d.hasAlternatives() || maps.Equal(r.wants, seatsGranted(d.given)))
		})
	})
}

// hasRoomFor reports whether the pools would be open, and within their counts, with some holds published.
func (s *snapshot) hasRoomFor(fresh []decision) bool {
	before := s.census().use
	for _, d := range fresh {
		s.requests[slices.Index(s.requests, d.request)] = d.granted(d.subject, d.given)
	}
	after := s.census().use
	return !slices.ContainsFunc(fresh, func(d decision) bool {
		return slices.ContainsFunc(d.given, func(g v1.Grant) bool {
			t, use := s.pools[g.Pool], after[g.Pool]
			rose := use.total() > before[g.Pool].total()
			return !s.serves(g.Pool, d.ref.Namespace, rose) || rose && (!t.withinLimits(use, d.owner()) || !t.withinSeats(use, d.owner()))
		})
	})
}

// checkNoneAlikePassed checks that no new hold went ahead of an earlier request for just the same. It
// needs no bound on the lag: a watch is in order, so whoever saw a request made has seen all of its
// kind that were made before.
func (c *Checker) checkNoneAlikePassed(p *pool, fresh []decision) {
	for _, d := range c.decidedJustNow(p, fresh) {
		r := d.request
		var alike []*request
		for other := range p.waiters {
			if other.hold == nil && !other.maybeRefused && c.alike(other, r) {
				alike = append(alike, other)
			}
		}
		if len(alike) > 0 {
			c.counts.Alike++
		}
		order := c.classes.latest().queueOrder
		alike = slices.DeleteFunc(alike, func(other *request) bool { return !other.askedAt.Before(r.born) || order(other, r) > 0 })
		if len(alike) > 0 {
			c.report(OutOfOrder, "pool %s holds seats for %s before %s, which asked for the same earlier", p.name, r.ref, slices.MinFunc(alike, order).ref)
		}
	}
}

// alike reports whether two requests differ in nothing but name and age.
func (c *Checker) alike(a, b *request) bool {
	return a.ref.Kind == b.ref.Kind && a.owner() == b.owner() && a.className == b.className && a.podPriority == b.podPriority &&
		slices.EqualFunc(a.choices, b.choices, maps.Equal) && len(a.has)+len(b.has) == 0 && a.machine+b.machine == "" &&
		len(c.holder(a.holderKey()).names) == 1 && len(c.holder(b.holderKey()).names) == 1
}

// namesSlowPool reports whether a request names a slow pool, other than the one that has just been written.
func (c *Checker) namesSlowPool(written *pool, r *request) bool {
	return slices.ContainsFunc(c.event.SlowPools, func(name string) bool { return name != written.name && r.names(name) })
}
