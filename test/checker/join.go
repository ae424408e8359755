package checker

import (
	"slices"
	"time"
)

// joinable is how many seats of a pool a new member of a group or machine need not ask for.
func (m members) joinable(pool string) (most int64) {
	for _, r := range m {
		most = max(most, r.joinable[pool])
	}
	return most
}

// most is what a group or machine uses of a pool.
func (m members) most(pool string) (most int64) {
	for _, r := range m {
		most = max(most, r.has[pool])
	}
	return most
}

// joinableSince is the members that have offered the same seats since before a time.
func (m members) joinableSince(t time.Time) members {
	return slices.DeleteFunc(m, func(r *request) bool { return len(r.joinable) == 0 || !r.joinableAt.Before(t) })
}

// fellows is the members of the group or machine that a request is, or would be, part of in a pool.
// It is false if the seats are the request's own.
func (q *queue) fellows(r *request, pool string) (members, bool) {
	spec := q.pools[pool].SeatPoolSpec
	if machine := r.machineIn(pool, spec); machine != "" {
		return q.machines[specs{spec}.machineKey(r, pool, machine)], true
	}
	return q.holders[r.holderKey()], r.group != ""
}

// awaitsFellow reports whether a request needs new seats, and will need none once its holder's holds are published.
func (q *queue) awaitsFellow(r *request) bool {
	needed := slices.DeleteFunc(r.wants.pools(), func(pool string) bool { return q.need(r, pool) <= 0 })
	return len(needed) > 0 && !slices.ContainsFunc(needed, func(pool string) bool {
		m, shared := q.fellows(r, pool)
		return !shared || !slices.ContainsFunc(m, func(other *request) bool { return !other.stuck && other.held[pool] >= r.wants[pool] })
	})
}

// fellowsSince is every version since a time of the others in a pod's group, or of all claims on a machine.
func (c *Checker) fellowsSince(r *request, machine string, from time.Time) (m members) {
	key := r.holderKey()
	if machine != "" {
		key = holderKey{namespace: r.ref.Namespace, machine: machine}
	}
	for _, ref := range c.holder(key).names {
		for _, other := range c.versionsSince(ref, from) {
			if other != r && (machine != "" || other.holderKey() == key) {
				m = append(m, other)
			}
		}
	}
	return m
}

// sharingWith keeps the members that some specs count together with a request. A group's all are.
func (m members) sharingWith(r *request, pool, machine string, s specs) members {
	return slices.DeleteFunc(m, func(other *request) bool {
		return other.has[pool] == 0 || other.placed[pool] != machine || s.payer(other.owner()) != s.payer(r.owner())
	})
}

// checkSharedGrant checks one pool's part of a grant to a member of a group or machine.
func (c *Checker) checkSharedGrant(p *pool, committed commit, before, after *request) {
	machine, version := after.placed[p.name], p.versions[committed]
	seen := c.fellowsSince(after, machine, version.known.from).sharingWith(after, p.name, machine, specs{version.spec})
	from, newSeats := committed, true
	for _, other := range seen {
		// Its manager may not have seen the member end, so a join is judged by when the seats were paid for.
		if other.joinable[p.name] >= after.has[p.name] && !other.joinableAt.After(version.known.to) {
			from, newSeats = min(from, other.paidAt[p.name]), false
		}
	}
	c.checkOpen(p, version, after, newSeats)
	after.paidAt = withEntry(after.paidAt, p.name, from)
	present := slices.DeleteFunc(seen, func(other *request) bool { return other != before && other != c.requests[other.ref] })
	if after.has[p.name] > present.most(p.name) {
		c.checkCounts(p, from, after)
	}
	c.countJoin(p.name, present, after, newSeats)
}

// countJoin counts a grant that surely took no new seat in a pool.
func (c *Checker) countJoin(pool string, present members, r *request, newSeats bool) {
	switch {
	case newSeats || present.joinable(pool) < r.has[pool]:
	case r.isClaim():
		c.counts.MachineShares++
	case pool == r.has.pools()[0]:
		c.counts.Joins++
	}
}

// surelyJoinable is the seats that a request's machine or group has had for it, by one spec, all its life.
func (c *Checker) surelyJoinable(r *request, pool string, t poolRules) int64 {
	machine := r.machineIn(pool, t.SeatPoolSpec)
	if machine == "" {
		return c.elders(r).joinable(pool)
	}
	return c.fellowsSince(r, machine, c.now).sharingWith(r, pool, machine, specs{t.SeatPoolSpec}).joinableSince(r.born).joinable(pool)
}
