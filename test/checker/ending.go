package checker

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	v1 "seatgate.dev/seatgate/api/v1"
)

const (
	// A lease that goes unrenewed for half its time, or for this long, is recorded in the claim's status.
	recordWithin = 10 * time.Minute
	// restartGrace is how long after its end a recorded lease may outlive a restart of the manager.
	restartGrace = time.Minute
)

// checkEnd checks a request that has just become final.
func (c *Checker) checkEnd(before, r *request) {
	switch {
	case r.phase == v1.PhaseExpired:
		c.checkExpiry(r)
	case r.isClaim(), before.waiting && r.onClaim == "" && r.reason != v1.ReasonPoolNotFound:
		c.checkDenial(r)
	}
}

func (c *Checker) checkExpiry(r *request) {
	if age := c.now.Sub(r.renewed); r.lease == 0 || age < r.lease-2*c.skew {
		c.report(SeatLost, "%s expired %s into a lease of %s", r.ref, age, r.lease)
	}
}

// Overdue returns the claims that have outlived their lease, or whose lease a restart would begin
// again. It is for a store at rest that a manager has watched since a time.
func (c *Checker) Overdue(watchedSince, now time.Time) []Violation {
	c.found = nil
	for _, r := range c.sortedRequests() {
		if r.lease == 0 || r.final {
			continue
		}
		unrenewed := min(now.Sub(r.renewed), now.Sub(watchedSince))
		seenAt, _ := r.renewal.SeenAt.Time()
		if unrenewed > r.lease || r.recorded && now.Sub(seenAt) > r.lease+restartGrace {
			c.report(SeatLost, "%s has outlived its lease of %s", r.ref, r.lease)
		} else if !r.recorded && unrenewed > min(r.lease/2, recordWithin)+time.Second {
			c.report(SeatLost, "%s has gone unrenewed for %s, and its status does not record that", r.ref, unrenewed)
		}
	}
	return c.found
}

func (c *Checker) checkDenial(r *request) {
	if !r.fail || !slices.ContainsFunc(r.wants.pools(), func(name string) bool { return c.wasShort(c.pool(name), r) }) {
		c.report(WronglyDenied, "%s was denied %v, which it could have had or waited for", r.ref, r.wants)
	}
}

// wasShort reports whether a manager can have seen a cause, in one pool, to deny a request. Only
// seats that were really held during its life are a cause: a hold that came to nothing is none.
func (c *Checker) wasShort(p *pool, r *request) bool {
	life := span{r.born, c.now}
	versions, known := p.versionsDuring(life), life
	for _, v := range versions[1:] {
		if v.known.from.Before(known.from) {
			known.from = v.known.from
		}
	}
	use := p.use.with(r.owner(), r.wants[p.name])
	for _, freed := range p.freed.since(r.born) {
		use[freed.value.owner] += freed.value.seats
	}
	queued := r.reason == v1.ReasonQueued && exists(p.queue.during(life), func(waiting int) bool { return waiting > 0 })
	return exists(c.rulesOf(p, knownOver(versions, known)...), func(t poolRules) bool {
		return !t.open(true) || !t.withinLimits(use, r.owner()) || !t.withinSeats(use, r.owner()) || queued && t.ordered() ||
			exists(c.namespaces[r.ref.Namespace].during(known), func(set labels.Set) bool { return !t.admits(set) })
	})
}
