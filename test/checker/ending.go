package checker

import (
	"time"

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
	case r.isClaim(), before.waiting && r.onClaim == "" && (r.reason != v1.ReasonPoolNotFound || r.hasAlternatives()):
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
