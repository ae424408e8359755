package checker

import (
	"maps"
	"slices"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

// A holderKey names what is counted once: a pod with seats of its own, a group, or a claim's name with
// its pods. How a machine is counted depends on each pool's spec, so its key serves only to find its claims.
type holderKey struct{ namespace, claim, pod, group, machine string }

func (r *request) holderKey() holderKey {
	switch {
	case r.isClaim():
		return holderKey{namespace: r.ref.Namespace, claim: r.ref.Name}
	case r.onClaim != "":
		return holderKey{namespace: r.ref.Namespace, claim: r.onClaim}
	case r.group != "":
		return holderKey{namespace: r.ref.Namespace, group: r.group}
	}
	return holderKey{namespace: r.ref.Namespace, pod: r.ref.Name}
}

func (k holderKey) claimRef() v1.RequestRef {
	return v1.RequestRef{Kind: v1.KindClaim, Namespace: k.namespace, Name: k.claim}
}

// A slot is one owner's place in one pool. A claim that comes back for another subject pays anew.
type slot struct {
	owner
	pool string
}

// A holding is the seats that one holder uses.
type holding map[slot]int64

// members are the claim and the pods of one holder.
type members []*request

// claim is nil if the claim is gone, denied or expired.
func (m members) claim() *request {
	if i := slices.IndexFunc(m, func(r *request) bool { return r.isClaim() && !r.final }); i >= 0 {
		return m[i]
	}
	return nil
}

// published leaves out the pods that are only held, which give their claim no credit.
func (m members) published() members {
	return slices.DeleteFunc(slices.Clone(m), func(r *request) bool { return r.onClaim != "" && r.held != nil })
}

// marks are those of the pods that run on the claim for a subject.
func (m members) marks(subject string) (marks []seats) {
	for _, r := range m {
		if r.onClaim != "" && r.subject == subject && len(r.has) > 0 {
			marks = append(marks, r.has)
		}
	}
	return marks
}

// paid is, in each slot, the largest of the grant, the marks and the sum of the pods' parts.
// A claim need not take these seats from the pool again. Those on a machine are left out.
func (m members) paid(s sharing) holding {
	paid := holding{}
	for _, r := range m {
		for pool, count := range r.has {
			if r.placed[pool] == "" {
				paid[slot{r.owner(), pool}] = max(paid[slot{r.owner(), pool}], count)
			}
		}
	}
	for at, count := range paid {
		if marks := m.marks(at.subject); len(marks) > 1 {
			paid[at] = max(count, s.parts(marks, at.pool))
		}
	}
	return paid
}

// use is what is paid for. While a pod has no mark, it is also all that its claim asks for, even
// a claim that is denied or expired: the pod runs all the same.
func (m members) use(s sharing) holding {
	use := m.paid(s)
	if i := slices.IndexFunc(m, (*request).isClaim); i >= 0 && slices.ContainsFunc(m, (*request).unmarked) {
		claim := m[i]
		for pool, count := range claim.wants {
			use[slot{claim.owner(), pool}] = max(use[slot{claim.owner(), pool}], count)
		}
	}
	return use
}

// A holder is all that has happened under one holderKey.
type holder struct {
	// names are those of every claim and pod that has been a member.
	names []v1.RequestRef
	use   holding
	// paidAt is, by slot, the version of the pool that committed the latest new seats.
	paidAt map[slot]int
	// forcedAt is when the holder last gained seats, or may have, with no grant: by a gate lifted by
	// hand or an edit of podsPerSeat. A manager cannot count those until it has heard of them.
	forcedAt time.Time
}

func (c *Checker) holder(key holderKey) *holder {
	if c.holders[key] == nil {
		c.holders[key] = &holder{paidAt: map[slot]int{}}
	}
	return c.holders[key]
}

func (h *holder) add(ref v1.RequestRef) {
	if !slices.Contains(h.names, ref) {
		h.names = append(h.names, ref)
	}
}

func (h *holder) forcedSince(t time.Time) bool { return !h.forcedAt.IsZero() && !h.forcedAt.Before(t) }

func (c *Checker) force(key holderKey) {
	c.holder(key).forcedAt, c.forced[key] = c.now, true
}

func (c *Checker) members(key holderKey) (m members) {
	for _, ref := range c.holder(key).names {
		if r := c.requests[ref]; r != nil && r.holderKey() == key {
			m = append(m, r)
		}
	}
	return m
}

// paidFor is what a request's holder has paid for so far.
func (c *Checker) paidFor(r *request) holding { return c.members(r.holderKey()).paid(c.sharingNow()) }

// replace counts a request's new version in place of its old one. Either may be nil.
func (c *Checker) replace(before, after *request) {
	c.replaceOnMachines(before, after)
	if before != nil {
		c.dequeue(before)
	}
	if after != nil {
		c.enqueue(after)
		c.holder(after.holderKey()).add(after.ref)
		if c.forces(before, after) {
			c.force(after.holderKey())
		}
		c.recount(after.holderKey())
	}
	if before != nil && (after == nil || after.holderKey() != before.holderKey()) {
		c.recount(before.holderKey())
	}
}

// forces reports whether a write can add to a holder's use although it is no grant.
func (c *Checker) forces(before, after *request) bool {
	if after.isClaim() {
		return after.askedAt.Equal(c.now) && slices.ContainsFunc(c.members(after.holderKey()), (*request).unmarked)
	}
	return after.running && (before == nil || c.event.ByHand || before.unmarked() && !after.unmarked())
}

// recount brings the pools' use in line with a holder's members. It reports whether any of it rose.
func (c *Checker) recount(key holderKey) (rose bool) {
	h := c.holder(key)
	before := h.use
	h.use = c.members(key).use(c.sharingNow())
	for at, count := range before {
		p := c.pool(at.pool)
		p.use[at.owner] -= count
		if count > h.use[at] {
			p.freed = p.freed.with(c.now, release{at.owner, count - h.use[at]})
		}
	}
	for at, count := range h.use {
		c.pool(at.pool).use[at.owner] += count
		rose = rose || count > before[at]
	}
	return rose
}

// recountParts follows a change of podsPerSeat, or of which pools exist.
func (c *Checker) recountParts() {
	for r := range maps.Values(c.requests) {
		if r.running && r.onClaim != "" && c.recount(r.holderKey()) {
			c.force(r.holderKey())
		}
	}
}

// mostCounted is the most that a manager can have counted for a request's holder in a pool, apart
// from the request's own hold. It takes every pod that ran or was held in a span as running at once.
func (c *Checker) mostCounted(r *request, pool string, s span) (most int64) {
	var marks []seats
	for _, ref := range c.holder(r.holderKey()).names {
		var seen []seats
		for version := range c.versions[ref].during(s) {
			if version == nil || version.holderKey() != r.holderKey() {
				continue
			}
			if version.hold != nil && version.version != r.version {
				version = version.granted(version.hold.Subject, version.hold.Seats)
			}
			if version.subject == r.subject && version.placed[pool] == "" {
				most = max(most, version.has[pool])
			}
			if version.subject == r.subject && version.onClaim != "" && len(version.has) > 0 {
				seen = append(seen, version.has)
			}
		}
		marks = append(marks, slices.CompactFunc(seen, maps.Equal)...)
	}
	for _, mix := range c.sharingsDuring(s, poolsOf(marks)) {
		most = max(most, mix.parts(marks, pool))
	}
	return most
}

func poolsOf(marks []seats) []string {
	all := seats{}
	for _, mark := range marks {
		maps.Copy(all, mark)
	}
	return all.pools()
}
