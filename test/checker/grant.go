package checker

import (
	"maps"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// checkChange checks one write to a request. paid is what its holder had paid for until then.
func (c *Checker) checkChange(before, after *request, paid holding) {
	if after.isClaim() {
		c.checkClaim(before, after)
		c.checkPlacement(before, after)
	}
	switch {
	case c.event.ByHand:
	case after.running && !before.running, after.isClaim() && after.has.exceeds(before.has):
		c.counts.Grants++
		c.checkGrant(before, after, paid)
	case after.running && before.unmarked() && !after.unmarked():
		c.checkFirstMark(after)
	case after.running && !maps.Equal(before.has, after.has):
		c.checkLoweredMark(before, after)
	case after.final && !before.final:
		c.checkEnd(before, after)
	}
}

// checkClaim checks that a claim is given only what it asks for, all at once, and keeps it.
func (c *Checker) checkClaim(before, after *request) {
	if before.final && after.phase != before.phase || after.final && len(after.has) > 0 {
		c.report(Forbidden, "%s was %s and is %s with %v", after.ref, before.phase, after.phase, after.has)
	}
	if after.phase == v1.PhaseExpired {
		return
	}
	grew := after.has.exceeds(before.has)
	for _, name := range after.wants.pools() {
		had, has, wants := before.has[name], after.has[name], after.wants[name]
		if has > max(had, wants) || grew && has < wants {
			c.report(Forbidden, "%s asks for %v and was granted %v", after.ref, after.wants, after.has)
		} else if has < min(had, wants) {
			c.report(SeatLost, "%s asks for %d of %s, and went from %d to %d", after.ref, wants, name, had, has)
		}
	}
}

func (c *Checker) checkGrant(before, after *request, paid holding) {
	if len(after.has) == 0 {
		c.report(TooManyPods, "%s runs with no mark", after.ref)
	}
	if !after.isClaim() {
		c.checkUngating(before, after)
	}
	for _, name := range after.has.pools() {
		if after.has[name] <= before.has[name] {
			continue
		}
		p := c.pool(name)
		if committed := c.checkHeld(p, before, after); after.group != "" || after.placed[name] != "" {
			c.checkSharedGrant(p, committed, before, after)
		} else {
			c.checkOwnGrant(p, committed, before, after, paid)
		}
	}
}

// checkHeld checks that a pool held a grant's seats, and returns the commit to judge the grant by.
func (c *Checker) checkHeld(p *pool, before, after *request) commit {
	committed, held := before.commits[p.name]
	if !held || before.heldIn[p.name] < after.has[p.name] {
		c.report(Protocol, "%s was granted %v with no hold for that in pool %s, for the version it was at", after.ref, after.has, p.name)
		return len(p.versions) - 1
	}
	return committed
}

// checkOwnGrant checks one pool's part of a grant that shares no seats with a group or machine.
func (c *Checker) checkOwnGrant(p *pool, committed commit, before, after *request, paid holding) {
	at, known := slot{after.owner(), p.name}, p.versions[committed].known
	newSeats := after.onClaim == "" && (!after.isClaim() || after.has[p.name] > c.mostCounted(before, p.name, known))
	c.checkOpen(p, p.versions[committed], after, newSeats)
	if after.onClaim != "" {
		c.checkPodFits(p, committed, after)
	}
	// A grant that only takes back what the manager still counted is judged by when that was paid for.
	h := c.holder(after.holderKey())
	if newSeats {
		h.paidAt[at] = committed
	} else if after.isClaim() && len(c.sharingsDuring(known, after.has.pools())) > 1 {
		c.force(after.holderKey()) // Its manager counted pods that had just ended at the new podsPerSeat.
	}
	if after.has[p.name] > paid[at] {
		c.checkCounts(p, min(committed, h.paidAt[at]), after)
	}
}

func (c *Checker) checkOpen(p *pool, committed version, r *request, newSeats bool) {
	if !exists(c.rulesOf(p, committed), func(t poolRules) bool {
		return t.open(newSeats) && exists(c.namespaces[r.ref.Namespace].during(committed.known), t.admits)
	}) {
		c.report(Forbidden, "%s was granted by pool %s while that was missing, paused, stale or closed to it", r.ref, p.name)
	}
}

// checkCounts holds the pool's real use, just after a grant, to the loosest rules since a version.
func (c *Checker) checkCounts(p *pool, from int, r *request) {
	versions := p.versions[from:]
	if c.holder(r.holderKey()).forcedSince(versions[0].known.from) {
		c.force(r.holderKey()) // The grant may rest on seats that no pool gave.
		return
	}
	use := c.useKnownTo(p, versions)
	check := func(within bound, breach string) {
		if !exists(c.rulesOf(p, versions...), func(t poolRules) bool { return t.observing() || within(t, use, r.owner()) }) {
			c.report(Oversold, "%s took pool %s %s: %d in use, by %v", r.ref, p.name, breach, use.total(), use)
		}
	}
	check(withinCapacity, "over its capacity")
	check(withinNamespaceLimit, "over its namespace's limit")
	check(withinSubjectLimit, "over its subject's limit")
	if sameAllowances(versions) {
		check(withinShare, "into another's allowance")
	}
}

// useKnownTo is a pool's use, without the seats that have been added with no grant since the first of
// some versions was decided.
func (c *Checker) useKnownTo(p *pool, versions []version) usage {
	use, t := p.useUnder(specsOf(versions)), versions[0].known.from
	for key := range c.forced {
		for at, count := range c.holders[key].use {
			if at.pool == p.name && c.holders[key].forcedSince(t) {
				use[at.owner] -= count
			}
		}
	}
	return use
}

// sameAllowances is false if the allowances were edited. Grants from before and after the edit can
// then add up to a split that neither version describes.
func sameAllowances(versions []version) bool {
	return !slices.ContainsFunc(versions, func(v version) bool {
		return v.spec == nil || !slices.Equal(v.spec.Allowances, versions[0].spec.Allowances)
	})
}
