package checker

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	v1 "seatgate.dev/seatgate/api/v1"
)

// checkDenial checks that a request had a cause against each of its choices, or against the one that its group had.
func (c *Checker) checkDenial(r *request) {
	hadCause := func(choice seats) bool {
		return slices.ContainsFunc(choice.pools(), func(name string) bool { return c.wasShort(c.pool(name), r, choice[name]) })
	}
	justified := !slices.ContainsFunc(r.choices, func(choice seats) bool { return !hadCause(choice) })
	if !justified && r.group != "" {
		group := c.fellowsSince(r, "", r.born)
		justified = slices.ContainsFunc(r.choices, func(choice seats) bool {
			held := slices.ContainsFunc(group, func(other *request) bool { return other.wasHeldOn(choice) })
			return group.runsOn(choice) && c.anyWasClosed(r, choice) || held && hadCause(choice)
		})
	}
	if !r.fail || !justified {
		c.report(WronglyDenied, "%s was denied %v, which it could have had or waited for", r.ref, r.choices)
	}
}

func (c *Checker) anyWasClosed(r *request, choice seats) bool {
	return slices.ContainsFunc(choice.pools(), func(name string) bool { return c.wasClosed(c.pool(name), r) })
}

// versionsInLife is a pool's versions during a request's life, and the time that their writers can have gone by.
func (c *Checker) versionsInLife(p *pool, r *request) ([]version, span) {
	known := span{r.born, c.now}
	versions := p.versionsDuring(known)
	for _, v := range versions[1:] {
		if v.known.from.Before(known.from) {
			known.from = v.known.from
		}
	}
	return knownOver(versions, known), known
}

// wasClosed reports whether a manager can have seen a pool refuse a request even if it needed no seat.
// A claim waits for a missing pool.
func (c *Checker) wasClosed(p *pool, r *request) bool {
	versions, known := c.versionsInLife(p, r)
	if !r.isClaim() && slices.Contains(specsOf(slices.Concat(versions, p.versionsDuring(c.known()))), nil) {
		return true
	}
	return exists(c.rulesOf(p, versions...), func(t poolRules) bool {
		return !t.open(false) || exists(c.namespaces[r.ref.Namespace].during(known), func(set labels.Set) bool { return !t.admits(set) })
	})
}

// wasShort reports whether a manager can have seen a cause to deny a request some seats of one pool. Only
// seats that were really held during its life are a cause: a hold that came to nothing is none.
func (c *Checker) wasShort(p *pool, r *request, count int64) bool {
	freed := usage{}
	for _, change := range p.freed.since(r.born) {
		freed[change.value.owner] += change.value.seats
	}
	// A pod is told the reason of only one of its choices.
	queued := (r.reason == v1.ReasonQueued || r.hasAlternatives()) &&
		exists(p.queue.during(span{r.born, c.now}), func(waiting int) bool { return waiting > 0 })
	versions, _ := c.versionsInLife(p, r)
	return c.wasClosed(p, r) || slices.ContainsFunc(distinct(c.rulesOf(p, versions...)), func(t poolRules) bool {
		need := count - c.surelyJoinable(r, p.name, t)
		use := p.useUnder(specs{t.SeatPoolSpec}).plus(freed).with(r.owner(), need)
		return need > 0 && (!t.open(true) || !t.withinLimits(use, r.owner()) || !t.withinSeats(use, r.owner()) || queued && t.ordered())
	})
}
