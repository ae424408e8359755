package checker

import (
	"maps"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	v1 "seatgate.dev/seatgate/api/v1"
)

// An owner is whom limits and allowances apply to. No subject is one subject of its namespace.
type owner struct{ namespace, subject string }

// usage is the seats held in one pool.
type usage map[owner]int64

func (u usage) total() (seats int64) {
	for _, held := range u {
		seats += held
	}
	return seats
}

// with is the use if someone took more seats.
func (u usage) with(who owner, seats int64) usage { return u.plus(usage{who: seats}) }

func (u usage) plus(other usage) usage {
	sum := make(usage, len(u)+len(other))
	maps.Copy(sum, u)
	for who, held := range other {
		sum[who] += held
	}
	return sum
}

func (u usage) inNamespace(namespace string) (seats int64) {
	for who, held := range u {
		if who.namespace == namespace {
			seats += held
		}
	}
	return seats
}

// poolRules are a pool's spec and capacity at one instant, by one report.
type poolRules struct {
	*v1.SeatPoolSpec
	capacity int64
	outside  int64
	stale    bool
}

func rulesAt(spec *v1.SeatPoolSpec, report *v1.SeatReportSpec, now time.Time) poolRules {
	t := poolRules{SeatPoolSpec: spec, capacity: int64(spec.Seats), stale: spec.Server != nil}
	for _, addOn := range spec.AddOns {
		starts, _ := addOn.Starts.Time()
		expires, ends := addOn.Expires.Time()
		if !now.Before(starts) && (!ends || now.Before(expires)) {
			t.capacity += int64(addOn.Seats)
		}
	}
	if spec.Server != nil && report != nil {
		observed, _ := report.ObservedAt.Time()
		t.capacity = min(t.capacity, int64(report.Issued))
		t.outside = int64(report.Outside)
		age, staleAfter := now.Sub(observed), spec.Server.StaleAfter.Value()
		t.stale = age >= staleAfter || age < -staleAfter
	}
	return t
}

// room is the most that this cluster may hold.
func (t poolRules) room() int64 {
	if t.Server == nil {
		return t.capacity
	}
	return t.capacity - t.outside - int64(t.Server.Headroom)
}

func (t poolRules) observing() bool { return t.Mode == v1.ModeObserve }

func (t poolRules) ordered() bool { return t.Queueing != v1.QueueingBackfill }

// open reports whether the pool grants at all. A stale report stops only the grant of a new seat.
func (t poolRules) open(newSeat bool) bool {
	return t.Mode != v1.ModePaused && (!newSeat || !t.stale || t.observing())
}

func (t poolRules) admits(namespace labels.Set) bool {
	selector, err := t.NamespaceSelector.Selector()
	return err == nil && selector.Matches(namespace)
}

// limit is the seats of the first of the entries that the pool has.
func (t poolRules) limit(entries ...owner) int64 {
	for _, entry := range entries {
		for _, limit := range t.Limits {
			if entry == (owner{limit.Namespace, limit.Subject}) {
				return int64(limit.Seats)
			}
		}
	}
	return math.MaxInt64
}

func (t poolRules) subjectLimit(who owner) int64 {
	if who.subject == "" { // An entry with no subject is the namespace's limit.
		return t.limit(owner{who.namespace, v1.Each}, owner{v1.Each, v1.Each})
	}
	return t.limit(who, owner{who.namespace, v1.Each}, owner{v1.Each, who.subject}, owner{v1.Each, v1.Each})
}

func (t poolRules) allowance(who owner) int64 {
	for _, allowance := range t.Allowances {
		if who == (owner{allowance.Namespace, allowance.Subject}) {
			return int64(allowance.Seats)
		}
	}
	return 0
}

// shared is the seats that are set aside for nobody.
func (t poolRules) shared() int64 {
	seats := t.room()
	for _, allowance := range t.Allowances {
		seats -= int64(allowance.Seats)
	}
	return seats
}

// drawn is how far each namespace's use goes past its subjects' allowances and its own.
func (t poolRules) drawn(use usage) usage {
	drawn := usage{}
	for who, held := range use {
		if who.subject != "" {
			held = max(0, held-t.allowance(who))
		}
		drawn[owner{namespace: who.namespace}] += held
	}
	for namespace, held := range drawn {
		drawn[namespace] = max(0, held-t.allowance(namespace))
	}
	return drawn
}

func (t poolRules) withinOwnAllowance(use usage, who owner) bool {
	return who.subject != "" && use[who] <= t.allowance(who)
}

// covered reports whether all that someone holds comes out of allowances.
func (t poolRules) covered(use usage, who owner) bool {
	return t.withinOwnAllowance(use, who) || t.drawn(use)[owner{namespace: who.namespace}] == 0
}

// A bound is one count that a grant must leave in order. use includes the grant.
type bound func(t poolRules, use usage, who owner) bool

func withinCapacity(t poolRules, use usage, _ owner) bool { return use.total() <= t.room() }

func withinNamespaceLimit(t poolRules, use usage, who owner) bool {
	return use.inNamespace(who.namespace) <= t.limit(owner{who.namespace, ""}, owner{v1.Each, ""})
}

func withinSubjectLimit(t poolRules, use usage, who owner) bool {
	return use[who] <= t.subjectLimit(who)
}

func withinShare(t poolRules, use usage, who owner) bool {
	return len(t.Allowances) == 0 || t.covered(use, who) || t.drawn(use).total() <= t.shared()
}

func (t poolRules) withinLimits(use usage, who owner) bool {
	return t.observing() || withinNamespaceLimit(t, use, who) && withinSubjectLimit(t, use, who)
}

func (t poolRules) withinSeats(use usage, who owner) bool {
	return t.observing() || withinCapacity(t, use, who) && withinShare(t, use, who)
}
