package checker

import (
	"cmp"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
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
	// retrying says that the rewritten requests have a failed write on record, so that their holds are stuck from the start.
	retrying bool
}

func (s *snapshot) queue() *queue {
	own := *s
	own.requests = slices.SortedFunc(slices.Values(s.requests), s.classes.queueOrder)
	return &queue{&own, own.census(), map[step]usage{}, map[source]bool{}, false}
}

// serve goes down the queue, and returns the requests that it grants, each for the choice that it gets.
func (q *queue) serve() (granted []*request) {
	for i, r := range q.requests {
		choices := q.openChoices(r)
		if first := slices.IndexFunc(choices, q.fits); first >= 0 {
			granted = append(granted, choices[first])
			q.requests[i] = r.granted(r.subject, q.grantsFor(choices[first]))
			q.requests[i].stuck = q.retrying && r.rewritten
			q.census = q.snapshot.census()
		} else if kept := q.keptChoice(choices); kept != nil {
			q.keep(kept)
		}
	}
	return granted
}

func (q *queue) fits(r *request) bool { return q.firstShort(r, q.steps(r)) < 0 }

func (q *queue) grantsFor(r *request) []v1.Grant {
	list := r.wants.grants()
	for i, grant := range list {
		list[i].Machine = r.machineIn(grant.Pool, q.pools[grant.Pool].SeatPoolSpec)
	}
	return list
}

// isServed reports whether all of a request's pools are open to it.
func (q *queue) isServed(r *request) bool {
	return !slices.ContainsFunc(r.wants.pools(), func(pool string) bool { return !q.serves(pool, r.ref.Namespace, q.need(r, pool) > 0) })
}

// need is how many new seats a request needs of a pool.
func (q *queue) need(r *request, pool string) int64 {
	m, shared := q.fellows(r, pool)
	if shared {
		return r.wants[pool] - m.joinable(pool)
	}
	return r.wants[pool] - m.published().paid(q.sharing())[slot{r.owner(), pool}]
}

// counted is how much of what a request asks for is in a pool's use already.
func (q *queue) counted(r *request, pool string) int64 {
	m, shared := q.fellows(r, pool)
	if shared {
		return m.joinable(pool)
	}
	return m.published().use(q.sharing())[slot{r.owner(), pool}]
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

// servable reports whether a request would fit if every holder but the standing ones had ended.
func (q *queue) servable(r *request, steps []step) bool {
	return !slices.ContainsFunc(steps, func(s step) bool {
		need := r.wants[s.pool]
		if q.holderStands(r, s.pool) {
			need -= q.counted(r, s.pool)
		}
		return !q.pools[s.pool].has(s.resource, q.standingUse[s.pool].with(r.owner(), need), r.owner())
	})
}

func (q *queue) holderStands(r *request, pool string) bool {
	m, shared := q.fellows(r, pool)
	if shared && r.isClaim() {
		return m.anyGrows()
	}
	return q.standing(m, r.subject)
}

// keep sets aside all of what a request is short of, and what it needs of everything before that.
func (q *queue) keep(r *request) {
	steps := q.steps(r)
	short := q.firstShort(r, steps)
	for _, s := range steps[:short] {
		if q.pools[s.pool].ordered() {
			q.gathered[s] = q.gathered[s].with(r.owner(), r.wants[s.pool]-q.counted(r, s.pool))
		}
	}
	for _, from := range q.sources(r, steps[short]) {
		q.closed[from] = true
	}
}
