package checker

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "seatgate.dev/seatgate/api/v1"
)

// AtRest returns what is wrong with the store as it stands, if the managers have nothing left to do.
func (c *Checker) AtRest(now time.Time) []Violation {
	c.now, c.found = now, nil
	s := c.present()
	for _, name := range slices.Sorted(maps.Keys(s.pools)) {
		c.checkStatus(c.pools[name], s.pools[name])
	}
	for _, r := range s.requests {
		switch {
		case r.waiting && r.fail:
			c.checkMayWait(s, r)
		case r.waiting && r.onClaim != "":
			c.checkClaimIsFull(s, r)
		case r.isClaim() && !r.final:
			c.checkResized(s, r)
		}
	}
	for _, r := range s.queue().serve() {
		c.report(Stuck, "%s waits for %v, which the queue gives it", r.ref, r.wants)
	}
	return c.found
}

func (c *Checker) checkStatus(p *pool, t poolRules) {
	type counts struct{ generation, capacity, used, outside, available, waiting int64 }
	used := p.useUnder(specs{t.SeatPoolSpec}).total()
	want := counts{p.object.Generation, t.capacity, used, t.outside, max(0, t.room()-used), int64(len(p.waiters))}
	stopped := t.stale && !t.observing()
	if stopped {
		want.available = 0
	}
	status := p.object.Status
	if got := (counts{status.ObservedGeneration, status.Capacity, status.Used, status.Outside, status.Available, status.Waiting}); got != want {
		c.report(Miscounted, "pool %s says %+v, and should say %+v", p.name, got, want)
	}
	if ready := meta.IsStatusConditionTrue(status.Conditions, v1.ConditionReady); t.Mode != v1.ModePaused && ready == stopped {
		c.report(Miscounted, "pool %s says that Ready is %t, and should not", p.name, ready)
	}
	if holds := p.holds(); len(holds) > 0 {
		c.report(SeatLost, "pool %s has %d holds left, the first for %s", p.name, len(holds), holds[0].RequestRef)
	}
}

// checkMayWait checks that a request that is to fail waits only for an object that may yet be applied.
func (c *Checker) checkMayWait(s *snapshot, r *request) {
	if _, hasPriority := s.classes.priority(r); !r.isClaim() || hasPriority && s.hasAll(r.wants) {
		c.report(Stuck, "%s is to fail rather than wait, and waits", r.ref)
	}
}

func (s *snapshot) hasAll(pools seats) bool {
	return !slices.ContainsFunc(pools.pools(), func(name string) bool { return s.pools[name].SeatPoolSpec == nil })
}

// checkClaimIsFull checks that something keeps a waiting pod from its claim's seats.
func (c *Checker) checkClaimIsFull(s *snapshot, r *request) {
	m := c.members(r.holderKey())
	claim := m.claim()
	if claim == nil || len(claim.has) == 0 || claim.onMachine() {
		return
	}
	marks := append(m.marks(claim.subject), claim.usable())
	for pool, count := range claim.usable() {
		if !s.serves(pool, r.ref.Namespace, false) || !s.pools[pool].observing() && s.sharing().parts(marks, pool) > count {
			return
		}
	}
	c.report(Stuck, "%s waits, though its claim holds %v and has room for it", r.ref, claim.has)
}

// checkResized checks that a claim's grant and its pods' marks have followed what it asks for.
func (c *Checker) checkResized(s *snapshot, claim *request) {
	if !s.hasAll(claim.wants) {
		return
	}
	if claim.has.exceeds(claim.wants) {
		c.report(SeatLost, "%s asks for %v, yet holds %v", claim.ref, claim.wants, claim.has)
	}
	for _, pod := range c.members(claim.holderKey()) {
		switch {
		case pod.unmarked():
			c.report(Miscounted, "%s runs on %s with no mark", pod.ref, claim.ref)
		case pod.running && len(claim.has) > 0 && pod.subject == claim.subject && pod.has.exceeds(s.sharing().shrunk(pod.has, claim.wants)):
			c.report(SeatLost, "%s asks for %v, yet %s is still marked %v", claim.ref, claim.wants, pod.ref, pod.has)
		}
	}
}
