package checker

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	v1 "seatgate.dev/seatgate/api/v1"
)

// standingAge is the age beyond which a claim with no lease is not expected to end.
const standingAge = 24 * time.Hour

// A snapshot is the cluster at one instant, as it is or as a manager may have seen it.
type snapshot struct {
	now        time.Time
	pools      map[string]poolRules // one that is missing has no spec
	namespaces map[string]labels.Set
	classes    priorityClasses
	requests   []*request
}

// present is the cluster as it is. It leaves out holds, so it is for a store at rest.
func (c *Checker) present() *snapshot {
	s := &snapshot{
		now: c.now, pools: map[string]poolRules{}, namespaces: map[string]labels.Set{},
		classes: c.classes.latest(), requests: c.sortedRequests(),
	}
	for name, p := range c.pools {
		if p.object != nil {
			s.pools[name] = rulesAt(&p.object.Spec, p.reports.latest(), c.now)
		}
	}
	for name, history := range c.namespaces {
		s.namespaces[name] = history.latest()
	}
	return s
}

func (c *Checker) sortedRequests() []*request {
	return slices.SortedFunc(maps.Values(c.requests), c.classes.latest().queueOrder)
}

// granted is the holder that a request counts as while it has a hold for these seats.
func (r *request) granted(subject string, given []v1.Grant) *request {
	holder := *r
	holder.subject, holder.held, holder.has, holder.placed = subject, seatsGranted(given), seatsGranted(given), placementOf(given)
	for pool, count := range r.has {
		holder.has[pool], holder.placed[pool] = max(holder.has[pool], count), r.placed[pool]
	}
	holder.heldOn = holder.held
	holder.waiting, holder.running = false, !r.isClaim()
	return &holder
}

func (r *request) passedOver() *request {
	aside := *r
	aside.setAside = true
	return &aside
}

func (s *snapshot) sharing() sharing {
	all := sharing{}
	for name, t := range s.pools {
		if t.SeatPoolSpec != nil {
			all[name] = int64(max(t.PodsPerSeat, 1))
		}
	}
	return all
}

// serves reports whether a pool exists, and grants to a namespace.
func (s *snapshot) serves(pool, namespace string, newSeat bool) bool {
	t := s.pools[pool]
	return t.SeatPoolSpec != nil && t.open(newSeat) && t.admits(s.namespaces[namespace])
}

// standing reports whether what a holder has for a subject is not expected to end by itself.
func (s *snapshot) standing(m members, subject string) bool {
	longRunning := slices.ContainsFunc(m, func(r *request) bool { return r.longRunning && r.subject == subject && len(r.has) > 0 })
	claim := m.claim()
	if claim == nil || claim.subject != subject {
		return longRunning
	}
	old := !claim.grantedAt.IsZero() && s.now.Sub(claim.grantedAt) > standingAge
	return claim.growing || claim.lease == 0 && (longRunning || old)
}

// anyGrows reports whether a machine is standing. Its claims all have leases, so nothing else makes it so.
func (m members) anyGrows() bool {
	return slices.ContainsFunc(m, func(r *request) bool { return r.growing })
}

// A census is who holds what in a snapshot.
type census struct {
	holders  map[holderKey]members
	machines map[machineKey]members
	// use is by pool, and so is standingUse, which counts the standing holders alone.
	use, standingUse map[string]usage
}

func (s *snapshot) census() census {
	n := census{map[holderKey]members{}, s.byMachine(), map[string]usage{}, map[string]usage{}}
	for _, r := range s.requests {
		n.holders[r.holderKey()] = append(n.holders[r.holderKey()], r)
	}
	podsPerSeat := s.sharing()
	for _, m := range n.holders {
		for at, count := range m.use(podsPerSeat) {
			n.add(at, count, s.standing(m, at.subject))
		}
	}
	for key, m := range n.machines {
		n.add(key.slot, m.most(key.pool), m.anyGrows())
	}
	return n
}

func (n census) add(at slot, count int64, standing bool) {
	n.use[at.pool] = n.use[at.pool].with(at.owner, count)
	if standing {
		n.standingUse[at.pool] = n.standingUse[at.pool].with(at.owner, count)
	}
}

func (s *snapshot) byMachine() map[machineKey]members {
	machines := map[machineKey]members{}
	for _, r := range s.requests {
		for pool, machine := range r.placed {
			if machine != "" {
				key := specs{s.pools[pool].SeatPoolSpec}.machineKey(r, pool, machine)
				machines[key] = append(machines[key], r)
			}
		}
	}
	return machines
}
