package checker

import (
	"iter"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	v1 "seatgate.dev/seatgate/api/v1"
)

// With more doubt than this, trying every view is slow and would excuse nearly any grant.
const (
	maxViews   = 2000
	maxChanges = 40
)

// views are all the ways in which a manager can have seen the cluster. Each object is at any of the
// versions that it had during the lag, whatever the others are at.
type views struct {
	instants   []time.Time
	pools      map[string][]poolRules
	namespaces map[string][]labels.Set
	classes    []priorityClasses
	requests   [][]*request // a nil is a request that the manager did not know of
}

// possibleViews is what the author of a pool's write can have decided on. It is false if that leaves
// too much doubt. The write is conditional, so the author saw that pool exactly as it is.
func (c *Checker) possibleViews(written *pool, fresh []*request) (views, bool) {
	known := c.known()
	if len(c.changes.since(known.from)) > maxChanges {
		return views{}, false
	}
	v := views{pools: map[string][]poolRules{}, namespaces: map[string][]labels.Set{}, classes: slices.Collect(c.classes.during(known))}
	for name, p := range c.pools {
		v.pools[name] = c.possibleRules(p, p == written)
	}
	for name, history := range c.namespaces {
		v.namespaces[name] = slices.Collect(history.during(known))
	}
	for _, ref := range c.refsSince(known.from) {
		if i := slices.IndexFunc(fresh, func(r *request) bool { return r.ref == ref }); i >= 0 {
			v.requests = append(v.requests, fresh[i:i+1])
		} else {
			v.requests = append(v.requests, c.possibleStates(ref, written))
		}
	}
	v.instants = possibleInstants(slices.Concat(v.requests...), known.widened(c.skew))
	return v, v.count() <= maxViews
}

// refsSince names every request that has existed since a time.
func (c *Checker) refsSince(from time.Time) []v1.RequestRef {
	refs := slices.Collect(maps.Keys(c.requests))
	for _, change := range c.changes.since(from) {
		refs = append(refs, change.value)
	}
	slices.SortFunc(refs, nameOrder)
	return slices.Compact(refs)
}

func (c *Checker) possibleRules(p *pool, exact bool) []poolRules {
	versions := p.versionsDuring(c.known())
	if exact {
		versions = versions[len(versions)-1:]
	}
	possible := distinct(c.rulesOf(p, knownOver(versions, c.known())...))
	if slices.ContainsFunc(versions, func(v version) bool { return v.spec == nil }) {
		possible = append(possible, poolRules{})
	}
	return possible
}

// possibleInstants are the start of a span, and each instant in it at which a claim has become standing.
func possibleInstants(requests []*request, s span) []time.Time {
	instants := []time.Time{s.from}
	for _, r := range requests {
		if r != nil && s.contains(r.grantedAt.Add(standingAge)) {
			instants = append(instants, r.grantedAt.Add(standingAge+time.Nanosecond))
		}
	}
	return instants
}

// possibleStates is each version of a request during the lag, in each state that it can have been in.
func (c *Checker) possibleStates(ref v1.RequestRef, written *pool) (states []*request) {
	for r := range c.versions[ref].during(c.known()) {
		switch {
		case r == nil || !r.waiting && r.hold == nil:
			states = append(states, r)
		case r.onClaim != "":
			states = append(states, c.statesOnClaim(r)...)
		default:
			states = append(states, c.statesInQueue(r, written)...)
		}
	}
	return states
}

// statesOnClaim is a pod that waits for its claim, or is held on it and so may make it standing.
func (c *Checker) statesOnClaim(r *request) []*request {
	states := []*request{r}
	if r.hold != nil {
		return append(states, r.granted(r.hold.Subject, r.hold.Seats))
	}
	for _, claim := range c.versionsSince(r.holderKey().claimRef(), c.known().from) {
		if r.longRunning && len(claim.has) > 0 {
			states = append(states, r.granted(claim.subject, claim.usable().grants()))
		}
	}
	return states
}

// statesInQueue is a request that waits, is passed over, or is held in some of its pools.
func (c *Checker) statesInQueue(r *request, written *pool) (states []*request) {
	slow := c.namesSlowPool(written, r)
	surelyHeld := slices.ContainsFunc(written.holds(), func(hold v1.Hold) bool { return c.heldVersion(hold) == r })
	if !surelyHeld {
		states = append(states, r)
	}
	if !surelyHeld && (slow || r.maybeRefused || r.hold != nil) {
		states = append(states, r.passedOver())
	}
	if slow || r.hold != nil {
		for _, held := range c.possibleHolds(r) {
			if len(held) > 0 && (!surelyHeld || seatsGranted(held)[written.name] > 0) {
				holder := r.granted(r.subject, held)
				states = append(append(states, holder), holder.stuckStates()...)
			}
		}
	}
	return states
}

// stuckStates is a held member of a group or machine once a write of its grant has failed. Its holds may
// be those of two managers or of a fence, and so give its group any choice that they cover, or none.
func (r *request) stuckStates() (states []*request) {
	if r.group == "" && !r.onMachine() {
		return nil
	}
	heldOn := []seats{nil}
	if r.hasAlternatives() {
		heldOn = append(heldOn, slices.DeleteFunc(slices.Clone(r.choices), func(choice seats) bool { return choice.exceeds(r.held) })...)
	}
	for _, choice := range heldOn {
		stuck := *r
		stuck.stuck, stuck.heldOn = true, choice
		states = append(states, &stuck)
	}
	return states
}

// possibleHolds is all that a request's holds can add up to: in each pool, nothing or the seats of any choice.
func (c *Checker) possibleHolds(r *request) [][]v1.Grant {
	holds := [][]v1.Grant{nil}
	for _, pool := range poolsOf(r.choices) {
		var longer [][]v1.Grant
		for _, grant := range c.possibleGrants(r, pool) {
			for _, hold := range holds {
				longer = append(longer, append(slices.Clip(hold), grant))
			}
		}
		holds = append(longer, holds...)
	}
	return holds
}

func (c *Checker) possibleGrants(r *request, pool string) (grants []v1.Grant) {
	machines := c.possibleMachines(r, pool)
	if r.doubted { // A fence cannot know where a lost hold was counted, so it gives the request seats of its own.
		machines = append(machines, "")
	}
	for _, machine := range machines {
		for _, choice := range r.choices {
			if choice[pool] > 0 {
				grants = append(grants, v1.Grant{Pool: pool, Seats: int32(choice[pool]), Machine: machine})
			}
		}
	}
	return distinct(slices.Values(grants))
}

// count is how many views there are, or more than maxViews.
func (v views) count() int {
	count := len(v.instants) * len(v.classes)
	times := func(choices int) { count = min(count*choices, maxViews+1) }
	for _, choices := range v.pools {
		times(len(choices))
	}
	for _, choices := range v.namespaces {
		times(len(choices))
	}
	for _, choices := range v.requests {
		times(len(choices))
	}
	return count
}

func (v views) all() iter.Seq[*snapshot] {
	return func(yield func(*snapshot) bool) {
		for n := range v.count() {
			if !yield(v.numbered(n)) {
				return
			}
		}
	}
}

// numbered reads n as one digit for each choice.
func (v views) numbered(n int) *snapshot {
	s := &snapshot{now: pick(v.instants, &n), classes: pick(v.classes, &n), pools: map[string]poolRules{}, namespaces: map[string]labels.Set{}}
	for _, name := range slices.Sorted(maps.Keys(v.pools)) {
		s.pools[name] = pick(v.pools[name], &n)
	}
	for _, name := range slices.Sorted(maps.Keys(v.namespaces)) {
		s.namespaces[name] = pick(v.namespaces[name], &n)
	}
	for _, states := range v.requests {
		if r := pick(states, &n); r != nil {
			s.requests = append(s.requests, r)
		}
	}
	return s
}

func pick[T any](choices []T, n *int) T {
	choice := choices[*n%len(choices)]
	*n /= len(choices)
	return choice
}

// someoneWaitsFor reports whether, in every view, a request other than the given ones waits for a pool.
func (v views) someoneWaitsFor(pool string, except []*request) bool {
	return slices.ContainsFunc(v.requests, func(states []*request) bool {
		return !slices.ContainsFunc(states, func(r *request) bool {
			return r == nil || !r.waiting || r.setAside || !r.names(pool) || slices.Contains(except, r)
		})
	})
}
