package checker

import (
	"maps"
	"slices"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

// A promise is what the first request in an Ordered queue may count on: once the holders that are in
// its way have ended, it has what it is short of, whoever else has come since.
type promise struct {
	askedAt time.Time
	// steps are the request's, of which it has gathered those before short.
	steps []step
	short int
	// waitsFor are the holders in that step's pool that were not standing.
	waitsFor map[holderKey]bool
	// ahead is how many requests were before it, none of which could be served.
	ahead int
}

// Starving returns the requests that have outlived all the holders that they waited for. It is for a
// store that comes to rest again and again with no faults: each call follows up the one before. Between
// calls, requests may come at the back of the queue and holders may end, and nothing else may change.
func (c *Checker) Starving(now time.Time) []Violation {
	c.now, c.found = now, nil
	for ref := range c.promises {
		if r := c.requests[ref]; r != nil && !r.waiting && !r.final {
			c.counts.Promises++
		}
	}
	q, promises := c.present().queue(), map[v1.RequestRef]promise{}
	for i, r := range q.requests {
		if made, ok := q.promise(r, q.requests[:i]); ok {
			promises[r.ref] = c.followUp(r, c.promises[r.ref], made)
		}
	}
	c.promises = promises
	return c.found
}

// followUp returns the promise that stands: the old one, unless the request has got further.
func (c *Checker) followUp(r *request, old, made promise) promise {
	if !old.askedAt.Equal(made.askedAt) || old.ahead != made.ahead || !slices.Equal(old.steps, made.steps) || made.short > old.short {
		return made
	}
	if !exists(maps.Keys(old.waitsFor), func(key holderKey) bool { return made.waitsFor[key] }) {
		c.report(Starved, "%s is first for %v, and still waits although the %d holders in its way have ended", r.ref, r.wants, len(old.waitsFor))
	}
	return old
}

// promise is false unless the request is first, in pools that are all Ordered, and can be served. With
// alternatives, it is about the choice that seats are kept for.
func (q *queue) promise(r *request, earlier []*request) (promise, bool) {
	choices, pools := q.openChoices(r), poolsOf(r.choices)
	if slices.ContainsFunc(choices, q.fits) {
		return promise{}, false
	}
	if r = q.keptChoice(choices); r == nil {
		return promise{}, false
	}
	p := promise{askedAt: r.askedAt, steps: q.steps(r)}
	for _, other := range earlier {
		if !other.waiting || !slices.ContainsFunc(pools, other.names) {
			continue
		}
		if p.ahead++; slices.ContainsFunc(q.openChoices(other), func(one *request) bool { return q.servable(one, q.steps(one)) }) {
			return promise{}, false
		}
	}
	p.short = q.firstShort(r, p.steps)
	if slices.ContainsFunc(p.steps, q.promisesNothing) {
		return promise{}, false
	}
	p.waitsFor = q.expectedToEnd(p.steps[p.short].pool)
	return p, true
}

// promisesNothing reports whether a step is in a Backfill pool, or one that cannot honour all its allowances.
func (q *queue) promisesNothing(s step) bool {
	t := q.pools[s.pool]
	return !t.ordered() || t.drawn(q.standingUse[s.pool]).total() > t.shared()
}

// expectedToEnd is the holders in a pool that are not standing.
func (q *queue) expectedToEnd(pool string) map[holderKey]bool {
	found := map[holderKey]bool{}
	for key, m := range q.holders {
		for at := range m.use(q.sharing()) {
			if at.pool == pool && !q.standing(m, at.subject) {
				found[key] = true
			}
		}
	}
	for key, m := range q.machines {
		if key.pool == pool && !m.anyGrows() {
			found[holderKey{namespace: key.namespace, machine: key.machine}] = true
		}
	}
	return found
}
