package scheduler

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/btree"

	v1 "seatgate.dev/seatgate/api/v1"
)

// pool is everything under one pool's name. Holders and waiters are counted whether or not the
// SeatPool exists, so one that is re-created starts with the right count.
type pool struct {
	name string
	// object and rules are nil while there is no SeatPool.
	object   *v1.SeatPool
	rules    *rules
	report   *v1.SeatReportSpec
	capacity capacity

	holders map[*holder]bool
	usage   [countModes]usage

	// waiters want its seats, and claimPods wait to run on claims that hold or want them.
	waiters, claimPods *btree.BTreeG[*Request]
	failFast           int
	// lanes are all that name it, and awake those that a pass must look at.
	lanes, awake map[*lane]bool
	// owners has the nodes of each namespace and subject in those lanes.
	owners index[scope, *node]

	// scheduled is true if nothing has changed since a pass went through the whole queue.
	scheduled bool
	setAside  bool
	busy      bool
	reserved
}

// reserved is what the last pass kept from later requests.
type reserved struct {
	kept map[quota][]keeper
	// postponed is the most seats that postponed admissions may take.
	postponed int64
}

func (s *Snapshot) pool(name string) *pool {
	if s.pools[name] == nil {
		p := &pool{
			name: name, holders: map[*holder]bool{}, lanes: map[*lane]bool{}, awake: map[*lane]bool{}, owners: index[scope, *node]{},
			waiters: btree.NewG(btreeDegree, before), claimPods: btree.NewG(btreeDegree, before),
		}
		p.rebuildUsage()
		s.pools[name] = p
	}
	return s.pools[name]
}

func (s *Snapshot) poolsNamed(names []string) []*pool {
	pools := make([]*pool, len(names))
	for i, name := range names {
		pools[i] = s.pool(name)
	}
	return pools
}

func (p *pool) exists() bool {
	return p != nil && p.object != nil
}

// selects reports whether a pool is closed to some namespaces.
func (p *pool) selects() bool { return p.exists() && !p.rules.selector.Empty() }

func (p *pool) unused() bool {
	return p.object == nil && p.report == nil && len(p.holders)+p.waiters.Len()+p.claimPods.Len() == 0
}

// touch notes that a pool needs another pass.
func (s *Snapshot) touch(pools ...*pool) {
	for _, p := range pools {
		p.scheduled = false
		s.changed[p.name] = true
	}
}

// Pool returns the SeatPool of that name, or nil.
func (s *Snapshot) Pool(name string) *v1.SeatPool {
	if p := s.pools[name]; p != nil {
		return p.object
	}
	return nil
}

// ServerOf returns the first address of a licence server among the pools of some seats.
func (s *Snapshot) ServerOf(seats Seats) string {
	for _, part := range seats {
		if p := s.pools[part.Pool]; p.exists() && p.rules.Server != nil && p.rules.Server.Address != "" {
			return p.rules.Server.Address
		}
	}
	return ""
}

// PoolNames returns the names of the SeatPools, sorted.
func (s *Snapshot) PoolNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.pools)), func(name string) bool { return !s.pools[name].exists() })
}

// SetPool adds or replaces a SeatPool.
func (s *Snapshot) SetPool(object *v1.SeatPool) {
	p := s.pool(object.Name)
	old, r := p.object, p.rules
	// The API server never gives generation 0, so such an object says nothing about its spec.
	if old == nil || old.UID != object.UID || old.Generation != object.Generation || object.Generation == 0 {
		r = newRules(&object.Spec)
	}
	p.object = object
	if r != p.rules {
		s.setRules(p, r)
	}
}

// DeletePool removes a SeatPool. Its holders stay counted.
func (s *Snapshot) DeletePool(name string) {
	p := s.pool(name)
	p.object, p.setAside = nil, false
	s.setRules(p, nil)
}

// setRules works out again whatever rests on the parts of the spec that differ.
func (s *Snapshot) setRules(p *pool, r *rules) {
	old := p.rules
	p.rules = r
	replaced := old == nil || r == nil
	if replaced || !maps.Equal(old.allowances, r.allowances) || !maps.Equal(old.limits, r.limits) || old.CountBy != r.CountBy {
		p.rebuildUsage()
		s.regroupMachines(p)
		s.requeue(slices.Collect(s.Waiters(p.name))...) // Their lanes and holders rest on these.
	}
	if replaced || old.PodsPerSeat != r.PodsPerSeat {
		for _, h := range slices.Collect(maps.Keys(p.holders)) {
			if len(h.marks) > 0 {
				s.recharge(h)
				s.wakeClaim(h.key.RequestRef)
			}
		}
	}
	s.updateCapacity(p)
	s.reconsiderPool(p)
}

func (s *Snapshot) updateCapacity(p *pool) {
	old := p.capacity
	s.evaluating, p.capacity = p.name, capacity{}
	if p.exists() {
		p.capacity = p.rules.capacityAt(s.now, p.report)
	}
	s.poolTimers.Set(p.name, p.capacity.until)
	s.touch(p)
	if old.seats != p.capacity.seats || old.stale != p.capacity.stale {
		s.reconsiderPool(p)
	}
}

// SetReport adds or replaces a SeatReport.
func (s *Snapshot) SetReport(report *v1.SeatReport) { s.setReport(report.Name, &report.Spec) }

// DeleteReport removes a SeatReport.
func (s *Snapshot) DeleteReport(name string) { s.setReport(name, nil) }

func (s *Snapshot) setReport(name string, report *v1.SeatReportSpec) {
	p := s.pool(name)
	p.report = report
	s.updateCapacity(p)
}

// SetAside takes a pool out of scheduling, or puts it back. Meanwhile the requests that name it are
// neither admitted nor keep anything, so it delays nobody else.
func (s *Snapshot) SetAside(name string, aside bool) {
	if p := s.pools[name]; p.exists() && p.setAside != aside {
		p.setAside = aside
		for l := range p.awake {
			s.touch(l.pools...)
		}
	}
}

// SetBusy says whether the caller would postpone any admission to a pool. Once it has postponed one, no
// pass goes through that pool's queue again until it can take more.
func (s *Snapshot) SetBusy(name string, busy bool) {
	if p := s.pools[name]; p != nil {
		p.busy = busy
	}
}

func (p *pool) stillPostponed() bool { return p.busy && p.postponed > 0 && p.exists() }

func bySize(a, b *pool) int {
	return cmp.Or(cmp.Compare(a.capacity.seats, b.capacity.seats), cmp.Compare(a.name, b.name))
}
