package checker

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

// A pool is all that has happened under one pool name, across deletion and re-creation.
type pool struct {
	name          string
	object        *v1.SeatPool // nil while there is none
	versions      []version
	reports       timeline[*v1.SeatReportSpec]
	podsPerSeat   timeline[int64] // 0 while there is no pool
	use           usage           // of all but machineClaims, which are the claims that it counts by machine
	machineClaims map[*request]bool
	freed         timeline[release]
	// waiters are the requests that wait and so may keep seats, and queue is how many there were.
	waiters map[*request]bool
	queue   timeline[int]
}

// A version is one write of a pool.
type version struct {
	spec *v1.SeatPoolSpec // nil for a deletion
	// known is when the writer's report, namespaces and clock may date from. The pool's
	// resourceVersion vouches for none of them.
	known span
}

// A commit is the write that first stored a hold in a pool, as an index of its versions.
type commit = int

type release struct {
	owner owner
	seats int64
}

func (c *Checker) pool(name string) *pool {
	if c.pools[name] == nil {
		c.pools[name] = &pool{name: name, use: usage{}, versions: []version{{}}, waiters: map[*request]bool{}, machineClaims: map[*request]bool{}}
	}
	return c.pools[name]
}

func (p *pool) holds() []v1.Hold {
	if p.object == nil {
		return nil
	}
	return p.object.Status.Ledger.Holds
}

func (c *Checker) enqueue(r *request) {
	for _, name := range poolsOf(r.choices) {
		if p := c.pool(name); r.waiting && !r.fail {
			p.waiters[r] = true
			p.queue = p.queue.with(c.now, len(p.waiters))
		}
	}
}

func (c *Checker) dequeue(r *request) {
	for _, name := range poolsOf(r.choices) {
		if p := c.pool(name); p.waiters[r] {
			delete(p.waiters, r)
			p.queue = p.queue.with(c.now, len(p.waiters))
		}
	}
}

func (c *Checker) observePool(object *v1.SeatPool) {
	p := c.pool(object.Name)
	if c.event.Deleted {
		c.store(p, nil)
		return
	}
	fresh := c.firstHeld(object.Status.Ledger.Holds)
	c.noteDoubtful(object.Status.Ledger.Holds)
	c.checkOrder(p, fresh)
	before := p.holds()
	c.store(p, object)
	kept := c.noteHolds(p)
	c.checkNoneAlikePassed(p, fresh)
	if object.Status.Ledger.Stamp == "" { // Somebody wiped the status.
		return
	}
	for _, hold := range before {
		if r := c.heldVersion(hold); r != nil && r == c.requests[r.ref] && !kept[r] {
			c.report(Protocol, "pool %s dropped the hold of %s, which can still be published", p.name, r.ref)
		}
	}
}

// store adds a version of a pool, or with nil its deletion.
func (c *Checker) store(p *pool, object *v1.SeatPool) {
	written, podsPerSeat := version{known: c.known()}, int64(0)
	if object != nil {
		written.spec, podsPerSeat = p.versions[len(p.versions)-1].spec, int64(max(object.Spec.PodsPerSeat, 1))
		if !reflect.DeepEqual(written.spec, &object.Spec) {
			written.spec = new(object.Spec) // A copy, so that the holds can be freed.
		}
	}
	p.object, p.versions = object, append(p.versions, written)
	if podsPerSeat != p.podsPerSeat.latest() {
		p.podsPerSeat = p.podsPerSeat.with(c.now, podsPerSeat)
		c.recountParts()
	}
}

// firstHeld is the holds that give seats from the queue, and that no pool had before.
func (c *Checker) firstHeld(holds []v1.Hold) (fresh []decision) {
	for _, hold := range holds {
		r := c.heldVersion(hold)
		if r == nil || !r.waiting || r.onClaim != "" || hold.Doubtful {
			continue
		}
		if r.hold == nil || r.hasAlternatives() && !r.hold.Doubtful && !r.wasHeldOn(seatsGranted(hold.Seats)) {
			fresh = append(fresh, decision{r, hold.Seats})
		}
	}
	return fresh
}

// noteDoubtful records the holds that a fence has left. Their writer counted them before it served the queue.
func (c *Checker) noteDoubtful(holds []v1.Hold) {
	for _, hold := range holds {
		if r := c.heldVersion(hold); r != nil && hold.Doubtful {
			r.hold, r.doubted = &hold, true
		}
	}
}

// noteHolds records the commit of each new hold, and returns the requests that the pool holds.
func (c *Checker) noteHolds(p *pool) map[*request]bool {
	held := map[*request]bool{}
	for _, hold := range p.holds() {
		r := c.heldVersion(hold)
		if r == nil {
			continue
		}
		if r.commits == nil {
			r.commits = map[string]commit{}
		}
		held[r], r.hold = true, &hold
		c.noteLateHold(r)
		c.noteChoice(p, r)
		if _, known := r.commits[p.name]; !known && !hold.Doubtful {
			r.commits[p.name] = len(p.versions) - 1
			c.checkClaimPools(r)
		}
	}
	return held
}

// noteChoice records which seats a pool holds for a request. Two managers may choose differently.
func (c *Checker) noteChoice(p *pool, r *request) {
	if r.hold.Doubtful {
		return
	}
	listed := seatsGranted(r.hold.Seats)
	if listed[p.name] > r.heldIn[p.name] {
		r.heldIn = withEntry(r.heldIn, p.name, listed[p.name])
	}
	if !r.wasHeldOn(listed) {
		if r.heldChoices = append(r.heldChoices, listed); r.hasAlternatives() && len(r.heldChoices) > 1 {
			c.counts.RivalChoices++
		}
	}
}

func (r *request) wasHeldOn(choice seats) bool {
	return slices.ContainsFunc(r.heldChoices, func(held seats) bool { return maps.Equal(held, choice) })
}

// noteLateHold tells the versions that have replaced one since its hold was decided.
func (c *Checker) noteLateHold(held *request) {
	for _, change := range slices.Backward(c.versions[held.ref]) {
		if change.value == held {
			return
		}
		if r := change.value; r != nil && r.waiting && r.born.Equal(held.born) {
			r.maybeRefused = true
		}
	}
}

// checkClaimPools checks that the fence of each pool that holds a pod on a claim would find the pod.
func (c *Checker) checkClaimPools(r *request) {
	if pools := strings.Join(seatsGranted(r.hold.Seats).pools(), ","); r.onClaim != "" && r.claimPools != pools {
		c.report(Protocol, "%s is held in pools %q, but its annotation lists %q", r.ref, pools, r.claimPools)
	}
}

// heldVersion is the version of a request that a hold names, which may have been replaced since.
func (c *Checker) heldVersion(hold v1.Hold) *request {
	for _, change := range slices.Backward(c.versions[hold.RequestRef]) {
		if r := change.value; r != nil && r.version == hold.ResourceVersion {
			return r
		}
	}
	return nil
}

// rulesOf yields every set of rules that the writers of some versions of a pool may have seen.
func (c *Checker) rulesOf(p *pool, versions ...version) iter.Seq[poolRules] {
	return func(yield func(poolRules) bool) {
		for _, v := range versions {
			if v.spec == nil {
				continue
			}
			for report := range p.reports.during(v.known) {
				instants := turningPoints(v.spec, report, v.known.widened(c.skew))
				if slices.ContainsFunc(instants, func(t time.Time) bool { return !yield(rulesAt(v.spec, report, t)) }) {
					return
				}
			}
		}
	}
}

// turningPoints are the ends of a span, and the instants in it at which a pool's rules change.
func turningPoints(spec *v1.SeatPoolSpec, report *v1.SeatReportSpec, s span) []time.Time {
	var changes []time.Time
	for _, addOn := range spec.AddOns {
		starts, _ := addOn.Starts.Time()
		expires, _ := addOn.Expires.Time()
		changes = append(changes, starts, expires)
	}
	if spec.Server != nil && report != nil {
		observed, _ := report.ObservedAt.Time()
		changes = append(changes, observed.Add(-spec.Server.StaleAfter.Value()), observed.Add(spec.Server.StaleAfter.Value()))
	}
	return append([]time.Time{s.to, s.from}, slices.DeleteFunc(changes, func(t time.Time) bool { return !s.contains(t) })...)
}

// versionsDuring is the versions that were current in a span that ends now.
func (p *pool) versionsDuring(s span) []version {
	first := len(p.versions) - 1
	for first > 0 && !p.versions[first].known.to.Before(s.from) {
		first--
	}
	return p.versions[first:]
}

// knownOver is some versions, as if each of their writers could have gone by any time in a span.
func knownOver(versions []version, s span) []version {
	versions = slices.Clone(versions)
	for i := range versions {
		versions[i].known = s
	}
	return versions
}
