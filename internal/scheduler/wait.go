package scheduler

import "slices"

// wait deals with a class of which no choice fits: it keeps what it should, and is hidden together with
// as much of its lane as is sure to fare the same.
func (p *pass) wait(c *class, choices []*demand) {
	switch {
	case len(choices) == 0:
		c.lane.unexplained[c] = true
		c.park()
	case c.lane.hasAlternatives():
		p.waitForAny(c, choices)
	default:
		p.waitFor(c, choices[0])
	}
}

func (p *pass) waitFor(c *class, d *demand) {
	steps := d.steps(withAssumed)
	closed, empty := firstThat(steps, (*step).closedTo, c.first), firstThat(steps, (*step).emptyBackfill, c.first)
	switch {
	case closed != nil: // It is not next there, so its other pools would idle for nothing.
		p.skip(c.sharing(closed))
	case c.ask.failFast:
		p.skip(&c.node)
	case empty != nil: // No size fits, so a waitlist would only move them one by one.
		p.hideAllAt(c, empty)
	case p.moveToWaitlist(c, d, steps):
	default:
		if stop := gather(c.first, steps); stop != nil {
			p.hideAllAt(c, stop)
		} else {
			p.postpone(c.lane)
		}
	}
}

// waitForAny keeps seats for the first choice that is worth it. The requests of c's lane ask for the same
// numbers, so each cause that it meets holds for the whole lane, or for all of it that is under one limit.
func (p *pass) waitForAny(c *class, choices []*demand) {
	if c.ask.failFast {
		p.skip(&c.node)
		return
	}
	if st := subjectLimitOnAll(choices); st != nil && p.parkOwner(c, st) {
		return
	}
	causes, known := keepForOne(c.first, choices)
	if !known {
		p.postpone(c.lane)
		return
	}
	for _, d := range choices {
		steps := d.steps(withAssumed)
		slices.Reverse(steps) // The last steps are those that the most requests share.
		causes = append(causes, firstThat(steps, (*step).shortFor, c.first))
	}
	p.skip(c.sharingAll(causes))
}

// subjectLimitOnAll returns a step under the subject's limit if each choice is short of room under one.
func subjectLimitOnAll(choices []*demand) (st *step) {
	for _, d := range choices {
		steps := d.steps(withAssumed)
		i := slices.IndexFunc(steps, func(st step) bool { return st.need > st.room() })
		if i < 0 || steps[i].sources[0].quota != (quota{limitRoom, d.subject()}) {
			return nil
		}
		st = &steps[i]
	}
	return st
}

// keepForOne goes through r's choices until one is not next or keeps seats. It returns the step that
// settled each. It is false if that depends on the postponed admissions.
func keepForOne(r *Request, choices []*demand) (causes []*step, known bool) {
	for _, d := range choices {
		steps := d.steps(withAssumed)
		if closed := firstThat(steps, (*step).closedTo, r); closed != nil {
			return append(causes, closed), true
		}
		hopeless := d.notWorthKeeping(steps)
		if hopeless == nil {
			stop := gather(r, steps)
			return append(causes, stop), stop != nil
		}
		causes = append(causes, hopeless)
	}
	return causes, true
}

// gather keeps the steps up to the first that r is short of, and returns that one. It keeps nothing and
// returns nil if how far r gets depends on the postponed admissions.
func gather(r *Request, steps []step) *step {
	stop := slices.IndexFunc(steps, func(st step) bool { return st.shortAfterPostponed(r) })
	if !steps[stop].shortFor(r) {
		return nil
	}
	for i := range steps[:stop+1] {
		steps[i].keep(r, i == stop)
	}
	return &steps[stop]
}

func (st *step) emptyBackfill(*Request) bool { return !st.pool.rules.ordered() && st.room() == 0 }

// hideAllAt hides the requests in c's lane that must pass a step which has nothing left for them.
func (p *pass) hideAllAt(c *class, st *step) {
	if !p.parkOwner(c, st) {
		p.skip(c.sharing(st))
	}
}

// notWorthKeeping returns a step for which a request may keep nothing, or nil: one that it is short of in a
// Backfill pool, or would be short of even if only the standing holders stayed.
func (d *demand) notWorthKeeping(steps []step) *step {
	for i, standing := range d.steps(standingOnly) {
		if st := &steps[i]; !st.pool.rules.ordered() && st.need > st.room() || standing.need > standing.room() {
			return st
		}
	}
	return nil
}

// moveToWaitlist puts a class on a waitlist if it is not worth keeping anything for, and reports whether it did.
func (p *pass) moveToWaitlist(c *class, d *demand, steps []step) bool {
	st := d.notWorthKeeping(steps)
	if st == nil || c.ask.failFast {
		return false
	}
	var needs sizes
	for _, n := range d.needs {
		needs[slices.Index(c.lane.pools, n.pool)] = n.seats
	}
	c.lane.unexplained[c] = true
	p.toWaitlist = append(p.toWaitlist, newEntry(c, c.sharing(st), needs))
	c.setHidden(true)
	return true
}

// sharing returns the node of all the requests in c's lane that must pass the same step.
func (c *class) sharing(st *step) *node {
	if owner, limited := st.limit(); limited {
		return c.lane.owners[owner]
	}
	return &c.lane.node
}

// sharingAll returns the node of the requests in c's lane that have the same choices open, and share
// every one of some steps.
func (c *class) sharingAll(steps []*step) *node {
	subject, namespace := c.parent, c.parent.parent
	shared := func(n *node) bool {
		return slices.ContainsFunc(steps, func(st *step) bool { return c.sharing(st) == n })
	}
	switch {
	case shared(subject):
		return subject
	case shared(namespace) || slices.ContainsFunc(c.lane.pools, (*pool).selects):
		return namespace
	}
	return &c.lane.node
}
