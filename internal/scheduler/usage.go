package scheduler

// A countMode is one way of counting a pool's holders.
type countMode int

const (
	// withAssumed counts the holders and the grants in flight. Admissions go by it.
	withAssumed countMode = iota
	// withoutAssumed leaves out the grants in flight, which may come to nothing. Denials go by it.
	withoutAssumed
	// standingOnly counts the holders that are not expected to end.
	standingOnly
	countModes
)

// usage is the seats held in one pool, in one countMode.
type usage struct {
	total int64
	by    map[scope]int64
	// onSubjects is, by namespace, the seats that its subjects hold on their own allowances.
	onSubjects map[string]int64
	// drawn is the seats held on any allowance.
	drawn int64
	// overLimit is how many subjects and namespaces hold more than their limit.
	overLimit int64
}

// add changes what an owner holds, under rules that are nil if the pool does not exist.
func (u *usage) add(r *rules, o Owner, seats int64) {
	u.tally(r, o, -1)
	u.total += seats
	bump(u.by, o.subject(), seats)
	bump(u.by, o.namespace(), seats)
	u.tally(r, o, 1)
}

// tally adds an owner's part of the totals that depend on the rules, or with a sign of -1 takes it out.
func (u *usage) tally(r *rules, o Owner, sign int64) {
	if r == nil || len(r.allowances)+len(r.limits) == 0 {
		return
	}
	own := u.drawnBy(r, o.subject())
	if sign > 0 {
		bump(u.onSubjects, o.Namespace, own)
	}
	u.drawn += sign * (own + u.drawnBy(r, o.namespace()))
	if sign < 0 {
		bump(u.onSubjects, o.Namespace, -own)
	}
	for _, s := range [...]scope{o.subject(), o.namespace()} {
		if limit, ok := r.limitOn(s); ok && u.by[s] > limit {
			u.overLimit += sign
		}
	}
}

// drawnBy returns how much of a scope's allowance is held. Subjects draw on their own first.
func (u *usage) drawnBy(r *rules, s scope) int64 {
	held := u.by[s]
	if s.whole {
		held -= u.onSubjects[s.Namespace]
	}
	return min(held, r.allowances[s])
}

// rebuildUsage rebuilds the totals after a change of allowances or limits.
func (p *pool) rebuildUsage() {
	for v, old := range p.usage {
		p.usage[v] = usage{by: map[scope]int64{}, onSubjects: map[string]int64{}}
		for s, seats := range old.by {
			if !s.whole {
				p.usage[v].add(p.rules, s.Owner, seats)
			}
		}
	}
}

// available is the seats that nobody holds, idle allowances included.
func (p *pool) available(v countMode) int64 {
	return max(0, p.capacity.forCluster()-p.usage[v].total)
}

// shared is the available seats that are set aside for nobody.
func (p *pool) shared(v countMode) int64 {
	return max(0, p.available(v)-(p.rules.allowanceTotal-p.usage[v].drawn))
}
