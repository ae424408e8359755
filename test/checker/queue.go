package checker

import (
	"cmp"
	"slices"
)

// A resource is a sort of thing that a request gathers in a pool, in the order of docs/queue.md.
type resource int

const (
	subjectRoom   resource = iota // under its subject's limit
	namespaceRoom                 // under its namespace's limit
	poolSeats
)

// A step is one resource in one pool.
type step struct {
	resource resource
	pool     string
}

// A source is what one request can keep all of: the room under one limit, one allowance, or, with
// no owner, the shared seats.
type source struct {
	step
	owner owner
}

// A queue is one pass down the requests of a snapshot, by the rules in docs/queue.md.
type queue struct {
	*snapshot
	census
	// gathered is what earlier requests keep as much of as they need, and closed what they keep all of.
	gathered map[step]usage
	closed   map[source]bool
}

func (s *snapshot) queue() *queue {
	own := *s
	own.requests = slices.SortedFunc(slices.Values(s.requests), s.classes.queueOrder)
	return &queue{&own, own.census(), map[step]usage{}, map[source]bool{}}
}

// serve goes down the queue, and returns the requests that it grants.
func (q *queue) serve() (granted []*request) {
	for i, r := range q.requests {
		if !q.competes(r) {
			continue
		}
		steps := q.steps(r)
		if short := q.firstShort(r, steps); short < 0 {
			granted = append(granted, r)
			q.requests[i] = r.granted(r.subject, r.wants)
			q.census = q.snapshot.census()
		} else if q.mayKeep(r, steps) {
			q.keep(r, steps[:short], steps[short])
		}
	}
	return granted
}

// competes reports whether a request waits for nothing but seats, or room under a limit.
func (q *queue) competes(r *request) bool {
	_, hasPriority := q.classes.priority(r)
	return r.waiting && r.onClaim == "" && !r.setAside && hasPriority &&
		!slices.ContainsFunc(r.wants.pools(), func(pool string) bool { return !q.serves(pool, r.ref.Namespace, q.need(r, pool) > 0) })
}

// need is how many new seats a request needs of a pool.
func (q *queue) need(r *request, pool string) int64 {
	return r.wants[pool] - q.holders[r.holderKey()].paid(q.sharing())[slot{r.owner(), pool}]
}

// counted is what a request's holder adds to a pool's use already.
func (q *queue) counted(r *request, pool string) int64 {
	return q.holders[r.holderKey()].use(q.sharing())[slot{r.owner(), pool}]
}

func (q *queue) steps(r *request) (steps []step) {
	pools := slices.DeleteFunc(r.wants.pools(), func(pool string) bool { return q.pools[pool].observing() || q.need(r, pool) <= 0 })
	slices.SortStableFunc(pools, func(a, b string) int { return cmp.Compare(q.pools[a].capacity, q.pools[b].capacity) })
	for _, resource := range []resource{subjectRoom, namespaceRoom, poolSeats} {
		for _, pool := range pools {
			steps = append(steps, step{resource, pool})
		}
	}
	return steps
}

// firstShort is the index of the first step that a request is short of, or -1 if it fits.
func (q *queue) firstShort(r *request, steps []step) int {
	return slices.IndexFunc(steps, func(s step) bool { return q.short(r, s) })
}

// short reports whether a request lacks something, with what earlier requests keep counted out.
func (q *queue) short(r *request, s step) bool {
	t, who := q.pools[s.pool], r.owner()
	held := q.use[s.pool].with(who, r.wants[s.pool]-q.counted(r, s.pool))
	use := held.plus(q.gathered[s])
	switch {
	case q.shutOut(r, s):
		return true
	case s.resource != poolSeats:
		return !t.has(s.resource, use, who)
	case !withinCapacity(t, held, who): // Where allowances promise more than this, their owners compete for it.
		return true
	case q.closed[source{s, owner{namespace: who.namespace}}]:
		return !t.withinOwnAllowance(use, who)
	case q.closed[source{step: s}]:
		return !t.covered(use, who)
	}
	return !t.covered(use, who) && t.drawn(use).total() > t.shared()
}

// has reports whether a pool has enough of a resource. use includes the request.
func (t poolRules) has(what resource, use usage, who owner) bool {
	switch what {
	case subjectRoom:
		return withinSubjectLimit(t, use, who)
	case namespaceRoom:
		return withinNamespaceLimit(t, use, who)
	default:
		return t.withinSeats(use, who)
	}
}

// sources is all that a request can draw on in a step.
func (q *queue) sources(r *request, s step) []source {
	subject, namespace := source{s, r.owner()}, source{s, owner{namespace: r.ref.Namespace}}
	switch s.resource {
	case subjectRoom:
		return []source{subject}
	case namespaceRoom:
		return []source{namespace}
	default:
		allowances := slices.DeleteFunc([]source{subject, namespace}, func(a source) bool { return q.pools[s.pool].allowance(a.owner) == 0 })
		return append(allowances, source{step: s})
	}
}

// shutOut reports whether earlier requests keep all that a request can draw on in a step.
func (q *queue) shutOut(r *request, s step) bool {
	return !slices.ContainsFunc(q.sources(r, s), func(from source) bool { return !q.closed[from] })
}

func (q *queue) mayKeep(r *request, steps []step) bool {
	return !r.fail && q.servable(r, steps) && !slices.ContainsFunc(steps, func(s step) bool {
		return q.shutOut(r, s) || !q.pools[s.pool].ordered() && q.short(r, s)
	})
}

// servable reports whether a request would fit if every holder but the standing ones had ended.
func (q *queue) servable(r *request, steps []step) bool {
	return !slices.ContainsFunc(steps, func(s step) bool {
		need := r.wants[s.pool]
		if q.standing(q.holders[r.holderKey()], r.subject) {
			need -= q.counted(r, s.pool)
		}
		return !q.pools[s.pool].has(s.resource, q.standingUse[s.pool].with(r.owner(), need), r.owner())
	})
}

// keep sets aside all of what a request is short of, and what it needs of everything before that.
func (q *queue) keep(r *request, before []step, short step) {
	for _, s := range before {
		if q.pools[s.pool].ordered() {
			q.gathered[s] = q.gathered[s].with(r.owner(), r.wants[s.pool]-q.counted(r, s.pool))
		}
	}
	for _, from := range q.sources(r, short) {
		q.closed[from] = true
	}
}
