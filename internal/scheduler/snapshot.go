package scheduler

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/timerqueue"
)

// Snapshot is the cluster as the rules see it. It keeps the objects that it is given, which must not
// change afterwards. It is not safe for concurrent use.
type Snapshot struct {
	now        time.Time
	pools      map[string]*pool
	requests   map[v1.RequestRef]*Request
	holders    map[holderKey]*holder
	namespaces map[string]labels.Set
	priorities map[string]PriorityClass
	// unmarked and waitingOn are, by claim, its running pods that have no mark and its waiting pods.
	unmarked, waitingOn index[v1.RequestRef, *Request]
	// members are, by group or machine, the requests that hold its seats.
	members index[v1.RequestRef, *Request]
	queue   queue
	// outdated are the requests whose ask has changed during a pass. It is nil between passes.
	outdated map[*Request]bool

	changed map[string]bool
	// evaluating is the pool that the rules looked at last.
	evaluating   string
	poolTimers   timerqueue.Queue[string]
	holderTimers timerqueue.Queue[*holder]
}

// NewSnapshot returns an empty Snapshot.
func NewSnapshot(now time.Time) *Snapshot {
	return &Snapshot{
		now:   now.Round(0),
		pools: map[string]*pool{}, requests: map[v1.RequestRef]*Request{}, holders: map[holderKey]*holder{},
		namespaces: map[string]labels.Set{}, priorities: map[string]PriorityClass{},
		unmarked: index[v1.RequestRef, *Request]{}, waitingOn: index[v1.RequestRef, *Request]{},
		members: index[v1.RequestRef, *Request]{}, queue: newQueue(), changed: map[string]bool{},
	}
}

// SetTime brings the Snapshot to another instant: add-ons start and expire, reports go stale, and
// claims become standing.
func (s *Snapshot) SetTime(now time.Time) {
	was := s.now
	s.now = now.Round(0)
	if s.now.Before(was) { // Dates are on the wall clock, which can be set back.
		for _, p := range s.pools {
			s.updateCapacity(p)
		}
	}
	for name := range s.poolTimers.Due(s.now) {
		s.updateCapacity(s.pool(name))
	}
	for h := range s.holderTimers.Due(s.now) {
		s.recharge(h)
	}
}

// NextChange returns when time alone next changes the Snapshot. The zero time means never.
func (s *Snapshot) NextChange() time.Time {
	return timerqueue.Earliest(s.poolTimers.Next(), s.holderTimers.Next())
}

// TakeChanged returns, sorted, the pools whose counts or queue have changed since the last call.
func (s *Snapshot) TakeChanged() []string {
	if len(s.changed) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(s.changed))
	s.changed = map[string]bool{}
	for _, name := range names {
		if p := s.pools[name]; p != nil && p.unused() {
			delete(s.pools, name)
		}
	}
	return names
}

// Evaluating names the pool that the rules looked at last, and so the one to blame for a panic.
func (s *Snapshot) Evaluating() string { return s.evaluating }

// Request returns the claim or pod of that name, or nil.
func (s *Snapshot) Request(ref v1.RequestRef) *Request {
	return s.requests[ref]
}

// SetRequest adds or replaces a claim or a pod.
func (s *Snapshot) SetRequest(r *Request) { s.replaceRequest(r.RequestRef, r) }

// DeleteRequest removes a claim or a pod.
func (s *Snapshot) DeleteRequest(ref v1.RequestRef) { s.replaceRequest(ref, nil) }

func (s *Snapshot) replaceRequest(ref v1.RequestRef, r *Request) {
	old := s.requests[ref]
	s.dequeue(old)
	s.requests[ref] = r
	if r == nil {
		delete(s.requests, ref)
	}
	s.count(r, 1)
	s.count(old, -1)
	s.enqueue(r)
	if ref.Kind == v1.KindClaim && (old == nil || r == nil || old.UID != r.UID) {
		s.requeue(s.WaitingOn(ref)...) // They wait in their claim's pools.
	}
	for _, version := range [...]*Request{old, r} {
		if version != nil && (ref.Kind == v1.KindClaim || version.Running) {
			s.wakeClaim(version.ClaimRef())
		}
	}
}

// WaitingOn returns the pods that wait on a claim, in queue order.
func (s *Snapshot) WaitingOn(claim v1.RequestRef) []*Request {
	return slices.SortedFunc(maps.Keys(s.waitingOn[claim]), QueueOrder)
}

// PoolsOf returns the pools that a request is decided in: its own or its claim's. If there are none,
// as when the claim is missing, it is decided under the empty name.
func (s *Snapshot) PoolsOf(r *Request) []string {
	if claim := s.requests[r.ClaimRef()]; r.Claim != "" && claim != nil {
		r = claim
	}
	if len(r.Wants) == 0 {
		return []string{""}
	}
	return r.Pools()
}

// SetNamespace adds or replaces a namespace's labels. A request from a namespace that the Snapshot
// does not know is left undecided by a pool that selects.
func (s *Snapshot) SetNamespace(name string, set labels.Set) {
	s.namespaces[name] = set
	for _, p := range s.pools {
		if p.selects() {
			for l := range p.lanes {
				s.reconsider(l.owners[Owner{Namespace: name}.namespace()])
			}
		}
	}
}

// DeleteNamespace removes a namespace.
func (s *Snapshot) DeleteNamespace(name string) {
	delete(s.namespaces, name)
}
