package checker

import (
	"maps"
	"slices"
)

// checkPodFits checks that a pod's mark is what its claim could use, and that this covers the parts of
// the pod and of those that were committed no later.
func (c *Checker) checkPodFits(p *pool, committed commit, r *request) {
	since := span{p.versions[committed].known.from, c.now}
	if !slices.ContainsFunc(c.versionsSince(r.holderKey().claimRef(), since.from), func(claim *request) bool {
		return claim.subject == r.subject && !claim.onMachine() && maps.Equal(claim.usable(), r.has)
	}) {
		c.report(TooManyPods, "%s is marked %v, which is not what its claim held for pods", r.ref, r.has)
	}
	h := c.holder(r.holderKey())
	forced := h.forcedSince(since.from)
	marks := slices.DeleteFunc(c.members(r.holderKey()), func(other *request) bool {
		version, granted := other.grantedBy[p.name]
		return version > committed || !granted && forced
	}).marks(r.subject)
	mixes := c.sharingsDuring(since, poolsOf(marks))
	if !slices.ContainsFunc(mixes, func(s sharing) bool { return s.parts(marks, p.name) <= r.has[p.name] }) &&
		!exists(c.rulesOf(p, p.versions[committed]), poolRules.observing) {
		c.report(TooManyPods, "%s makes %d pods, marked %v, on a claim that held %d of pool %s", r.ref, len(marks), marks, r.has[p.name], p.name)
	}
	if (forced || len(mixes) > 1) && h.use[slot{r.owner(), p.name}] > r.has[p.name] {
		c.force(r.holderKey())
	}
}

// checkFirstMark checks the mark of a pod whose gate was lifted by hand. More than its claim's pods
// fill would let the claim be granted seats that no pool has given.
func (c *Checker) checkFirstMark(r *request) {
	key, pods := r.holderKey(), int64(0)
	for _, ref := range c.holder(key).names {
		for _, version := range c.versionsSince(ref, c.known().from) {
			if version.onClaim == key.claim && (version.running || version.hold != nil) {
				pods++
				break
			}
		}
	}
	for _, claim := range c.versionsSince(key.claimRef(), c.known().from) {
		for _, s := range c.sharingsDuring(c.known(), claim.wants.pools()) {
			if claim.subject == r.subject && !r.has.exceeds(firstMark(claim, pods, s)) {
				return
			}
		}
	}
	c.report(Oversold, "%s, one of %d pods, is marked %v, which is more than its share of its claim", r.ref, pods, r.has)
}

// firstMark is what a claim can use, or if it has no grant, the share of its ask that its pods fill.
func firstMark(claim *request, pods int64, s sharing) seats {
	places := s.places(claim.wants)
	if len(claim.has) > 0 || places == 0 {
		return claim.usable()
	}
	mark := seats{}
	for pool, count := range claim.wants {
		mark[pool] = divideUp(count*min(pods, places), places)
	}
	return mark
}

// checkLoweredMark checks that a running pod's mark changes only to follow its claim's shrink.
func (c *Checker) checkLoweredMark(before, after *request) {
	mixes := c.sharingsDuring(c.known(), before.has.pools())
	if len(mixes) > 1 && c.sharingNow().raisesPart(before.has, after.has) {
		c.force(after.holderKey())
	}
	for _, claim := range c.versionsSince(after.holderKey().claimRef(), c.known().from) {
		if slices.ContainsFunc(mixes, func(s sharing) bool { return maps.Equal(after.has, s.shrunk(before.has, claim.wants)) }) {
			return
		}
	}
	c.report(TooManyPods, "the mark of %s went from %v to %v, which no shrink of its claim explains", after.ref, before.has, after.has)
}
