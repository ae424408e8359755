package scheduler

import (
	"math"
	"slices"
)

// A quota is something in a pool that a request can be short of, and keep from later ones: the room
// under a limit, an allowance, or the shared seats.
type quota struct {
	kind  quotaKind
	scope scope
}

type quotaKind int

const (
	sharedSeats quotaKind = iota
	allowance
	limitRoom
)

// A keeper is a request that keeps some of a quota. A quota's keepers are listed in queue order.
type keeper struct {
	request *Request
	// upTo is the seats kept by this request and all before it. It is everything for one that is short.
	upTo int64
}

const everything = math.MaxInt64

// keptFrom returns how much of a quota the requests before r keep.
func (p *pool) keptFrom(r *Request, q quota) int64 {
	for _, k := range slices.Backward(p.kept[q]) {
		if before(k.request, r) {
			return k.upTo
		}
	}
	return 0
}

// A step is one thing that a request must gather: room under one limit, or seats in one pool.
type step struct {
	pool *pool
	need int64
	// sources are drawn on in order, and give at most so much together.
	sources []source
	atMost  int64
}

type source struct {
	quota
	free int64
}

// steps lists what a demand must gather, in the order that it does so. A request that is short keeps
// only as far as its first shortage, so it never idles a large pool while it waits for a rare one.
// The order is fixed and nothing that it has gathered is given away, so it cannot starve.
func (d *demand) steps(v countMode) []step {
	steps := make([]step, 0, len(d.needs))
	for _, s := range [...]scope{d.subject(), d.namespace()} {
		for _, n := range d.needs {
			if room, limited := n.pool.limitStep(s, v); limited && n.seats > 0 {
				room.need = n.in(v)
				steps = append(steps, room)
			}
		}
	}
	for _, n := range d.needs {
		if n.seats > 0 {
			seats := n.pool.seatsStep(d.Owner, v)
			seats.need = n.in(v)
			steps = append(steps, seats)
		}
	}
	return steps
}

// in returns the new seats that a need takes. If the mode does not count its holder, that is its total.
func (n need) in(v countMode) int64 {
	if v == standingOnly && !n.standing {
		return n.total
	}
	return n.seats
}

func (p *pool) limitStep(s scope, v countMode) (step, bool) {
	limit, ok := p.rules.limitOn(s)
	if !ok {
		return step{}, false
	}
	room := max(0, limit-p.usage[v].by[s])
	return step{pool: p, sources: []source{{quota{limitRoom, s}, room}}, atMost: room}, true
}

// seatsStep lists where an owner's seats come from: its own allowance, its namespace's, the shared seats.
func (p *pool) seatsStep(o Owner, v countMode) step {
	st := step{pool: p, atMost: p.available(v)}
	for _, s := range [...]scope{o.subject(), o.namespace()} {
		if seats := p.rules.allowances[s]; seats > 0 {
			st.sources = append(st.sources, source{quota{allowance, s}, seats - p.usage[v].drawnBy(p.rules, s)})
		}
	}
	st.sources = append(st.sources, source{free: p.shared(v)})
	return st
}

// limit returns whose limit the step is about, if it is about one.
func (st *step) limit() (scope, bool) {
	return st.sources[0].scope, st.sources[0].kind == limitRoom
}

func (st *step) obstacle(ofSeats, ofLimit string) obstacle {
	if s, ok := st.limit(); ok {
		return obstacle{code: ofLimit, pool: st.pool, limit: s}
	}
	return obstacle{code: ofSeats, pool: st.pool, onAllowances: st.need <= st.atMost}
}

// room returns what the step could give if nothing were kept.
func (st *step) room() (room int64) {
	for _, from := range st.sources {
		room += from.free
	}
	return min(room, st.atMost)
}

// roomFor returns what the step can give to r, after what earlier requests keep.
func (st *step) roomFor(r *Request) (room int64) {
	for _, from := range st.sources {
		room += st.leftFor(r, from)
	}
	return min(room, st.atMost)
}

func (st *step) leftFor(r *Request, from source) int64 {
	return max(0, from.free-st.pool.keptFrom(r, from.quota))
}

// allowanceLeft returns what the allowances of a step of seats can give to r.
func (st *step) allowanceLeft(r *Request) (seats int64) {
	for _, from := range st.sources[:len(st.sources)-1] {
		seats += st.leftFor(r, from)
	}
	return seats
}

func (st *step) shortFor(r *Request) bool { return st.need > st.roomFor(r) }

// shortAfterPostponed reports whether r would be short if the postponed admissions had their seats.
func (st *step) shortAfterPostponed(r *Request) bool {
	return st.need > st.roomFor(r)-st.pool.postponed
}

// firstThat returns the first of some steps that passes a test for r, or nil.
func firstThat(steps []step, test func(*step, *Request) bool, r *Request) *step {
	for i := range steps {
		if test(&steps[i], r) {
			return &steps[i]
		}
	}
	return nil
}

// closedTo reports whether earlier requests keep all that the step could ever give to r.
func (st *step) closedTo(r *Request) bool {
	return !slices.ContainsFunc(st.sources, func(from source) bool { return st.pool.keptFrom(r, from.quota) != everything })
}

// keep keeps what r needs of the step from later requests, or all of it if r is short.
func (st *step) keep(r *Request, short bool) {
	if !st.pool.rules.ordered() {
		return
	}
	need := st.need
	for _, from := range st.sources {
		seats, kept := min(need, st.leftFor(r, from)), st.pool.keptFrom(r, from.quota)
		need -= seats
		switch {
		case kept == everything:
		case short:
			st.pool.kept[from.quota] = append(st.pool.kept[from.quota], keeper{r, everything})
		case seats > 0:
			st.pool.kept[from.quota] = append(st.pool.kept[from.quota], keeper{r, kept + seats})
		}
	}
}

// moveKept follows r's admission. Its seats are charged to its allowances first, even if an earlier request
// keeps those. That request then keeps as many seats of the next source.
func (p *pool) moveKept(r *Request) {
	if len(p.kept) == 0 {
		return
	}
	var moved int64
	for _, from := range p.seatsStep(Owner{r.Namespace, r.Subject}, withAssumed).sources {
		was := p.keptFrom(r, from.quota)
		if was == everything {
			return
		}
		kept := min(was+moved, from.free)
		moved += was - kept
		if kept != was {
			p.kept[from.quota] = append(p.kept[from.quota], keeper{r, kept})
		}
	}
}
