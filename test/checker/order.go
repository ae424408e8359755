package checker

import (
	"maps"
	"slices"
)

// checkOrder checks that the queue gives a pool's new holds their seats, in at least one of the views
// that their writer can have had. It is called before the write is recorded.
func (c *Checker) checkOrder(p *pool, fresh []*request) {
	// A hold that names a slow pool may have been decided long before, and sent to that pool first.
	fresh = slices.DeleteFunc(slices.Clone(fresh), c.namesSlowPool(p))
	if len(fresh) == 0 {
		return
	}
	views, ok := c.possibleViews(p, fresh)
	if !ok {
		return
	}
	if views.someoneWaitsFor(p.name, fresh) {
		c.counts.Ordered += len(fresh)
	}
	// Holds that do not fit even with nobody else waiting are left to the checks at their publish.
	if !exists(views.all(), func(s *snapshot) bool { return s.grantsAll(fresh) }) &&
		exists(views.all(), func(s *snapshot) bool { return s.withOnly(fresh).grantsAll(fresh) }) {
		c.report(OutOfOrder, "pool %s holds seats for %v, which the queue gives to an earlier request or keeps for one", p.name, refsOf(fresh))
	}
}

func (s *snapshot) grantsAll(requests []*request) bool {
	granted := s.queue().serve()
	return !slices.ContainsFunc(requests, func(r *request) bool { return !slices.Contains(granted, r) })
}

// withOnly sets aside every request but some.
func (s *snapshot) withOnly(requests []*request) *snapshot {
	for i, r := range s.requests {
		if !slices.Contains(requests, r) {
			s.requests[i] = r.passedOver()
		}
	}
	return s
}

func refsOf(requests []*request) (refs []string) {
	for _, r := range requests {
		refs = append(refs, r.ref.String())
	}
	return refs
}

// checkNoneAlikePassed checks that no new hold went ahead of an earlier request for just the same. It
// needs no bound on the lag: a watch is in order, so whoever saw a request made has seen all of its
// kind that were made before.
func (c *Checker) checkNoneAlikePassed(p *pool, fresh []*request) {
	for _, r := range slices.DeleteFunc(slices.Clone(fresh), c.namesSlowPool(p)) {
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
		maps.Equal(a.wants, b.wants) && len(a.has)+len(b.has) == 0 &&
		len(c.holder(a.holderKey()).names) == 1 && len(c.holder(b.holderKey()).names) == 1
}

// namesSlowPool tells the requests that name a slow pool, other than the one that has just been written.
func (c *Checker) namesSlowPool(written *pool) func(*request) bool {
	return func(r *request) bool {
		return slices.ContainsFunc(c.event.SlowPools, func(name string) bool { return name != written.name && r.wants[name] > 0 })
	}
}
