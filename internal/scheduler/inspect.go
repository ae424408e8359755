package scheduler

import (
	"iter"
	"maps"
	"slices"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Waiters yields the requests that wait for a pool's seats, in queue order.
func (s *Snapshot) Waiters(pool string) iter.Seq[*Request] {
	return func(yield func(*Request) bool) {
		if p := s.pools[pool]; p != nil {
			p.waiters.Ascend(yield)
		}
	}
}

// Front returns the first FrontOfQueue of a pool's Waiters.
func (s *Snapshot) Front(pool string) (front []*Request) {
	for r := range s.Waiters(pool) {
		front = append(front, r)
		if len(front) == FrontOfQueue {
			break
		}
	}
	return front
}

// Queue returns a pool's Waiters and the pods that wait on its claims, in queue order.
func (s *Snapshot) Queue(pool string) []*Request {
	queue := slices.Collect(s.Waiters(pool))
	if p := s.pools[pool]; p != nil {
		p.claimPods.Ascend(func(r *Request) bool {
			queue = append(queue, r)
			return true
		})
	}
	slices.SortFunc(queue, QueueOrder)
	return queue
}

// ByGroup puts the pods of each group together, at the place of the first. Any other request is alone.
func ByGroup(queue []*Request) (places [][]*Request) {
	placeOf := map[holderKey]int{}
	for _, r := range queue {
		if i, seen := placeOf[r.groupKey()]; seen && r.Group != "" {
			places[i] = append(places[i], r)
		} else {
			placeOf[r.groupKey()], places = len(places), append(places, []*Request{r})
		}
	}
	return places
}

// GroupDiffers reports whether a pod has no run to join, though pods with its group's name hold seats.
func (s *Snapshot) GroupDiffers(pod *Request) bool {
	key := pod.groupKey()
	return s.holders[key] == nil && len(s.members[key.RequestRef]) > 0
}

// Holder is what a pool's seats are counted under: a pod, a group, a machine, or a claim's name.
type Holder struct {
	v1.RequestRef
	Subject string
	Seats   int64
	// Members are the claims and pods that use those seats, in no order.
	Members []*Request
}

// Holders returns a pool's holders, in no order. Their seats add up to its use.
func (s *Snapshot) Holders(pool string) (holders []Holder) {
	if s.pools[pool] == nil {
		return nil
	}
	sharers := s.sharers(s.pools[pool])
	for h := range s.pools[pool].holders {
		if seats := h.use[withoutAssumed].In(pool); seats > 0 {
			holders = append(holders, Holder{h.key.RequestRef, h.key.subject, int64(seats), append(sharers[h.key], s.claimAndPods(h)...)})
		}
	}
	return holders
}

// sharers returns the members of each group and machine in a pool.
func (s *Snapshot) sharers(p *pool) map[holderKey][]*Request {
	names, sharers := map[v1.RequestRef]bool{}, map[holderKey][]*Request{}
	for h := range p.holders {
		names[h.key.RequestRef] = true
	}
	for name := range names {
		for r := range s.members[name] {
			if key := s.keyIn(r, p.name); r.Has.In(p.name) > 0 && key.RequestRef == name {
				sharers[key] = append(sharers[key], r)
			}
		}
	}
	return sharers
}

// claimAndPods returns the members of any other holder.
func (s *Snapshot) claimAndPods(h *holder) (members []*Request) {
	if r := s.requestOf(h); r != nil {
		members = slices.AppendSeq([]*Request{r}, maps.Keys(s.unmarked[r.RequestRef]))
	}
	for _, set := range h.marks {
		set.running.Ascend(func(pod *Request) bool {
			members = append(members, pod)
			return true
		})
	}
	return members
}

// WaitingForMissingPools counts the requests that wait, once for each pool that they name and that does
// not exist.
func (s *Snapshot) WaitingForMissingPools() (requests int) {
	for _, p := range s.pools {
		if !p.exists() && p.name != "" {
			requests += p.waiters.Len()
		}
	}
	return requests
}

// Summary is how a pool stands, leaving out the grants in flight.
type Summary struct {
	Capacity, Used, Outside, Headroom, Available int64
	// QueueDepth is the length of its Queue.
	QueueDepth int64
	// ByNamespace is Used, by namespace.
	ByNamespace map[string]int64
	// Allowances are the pool's, in the order of its spec.
	Allowances []AllowanceUse
	// NextDrop is when the capacity next falls. The zero time means never.
	NextDrop time.Time
	// Report is the licence server's last, if the pool has a server and there is one.
	Report *v1.SeatReportSpec
}

// AllowanceUse is an allowance and how much of it is held.
type AllowanceUse struct {
	v1.Allowance
	Drawn int64
}

// Summarize counts a pool that exists.
func (s *Snapshot) Summarize(pool string) Summary {
	p := s.pools[pool]
	used := &p.usage[withoutAssumed]
	summary := Summary{
		Capacity: p.capacity.seats, Used: used.total, Outside: p.capacity.outside, Headroom: p.capacity.headroom,
		Available: p.grantable(withoutAssumed), QueueDepth: int64(p.waiters.Len() + p.claimPods.Len()),
		ByNamespace: map[string]int64{}, NextDrop: p.capacity.nextDrop.from,
	}
	for owner, seats := range used.by {
		if owner.whole {
			summary.ByNamespace[owner.Namespace] = seats
		}
	}
	for _, allowance := range p.rules.Allowances {
		summary.Allowances = append(summary.Allowances, AllowanceUse{allowance, used.drawnBy(p.rules, scopeOf(allowance.Namespace, allowance.Subject))})
	}
	if p.rules.Server != nil {
		summary.Report = p.report
	}
	return summary
}
