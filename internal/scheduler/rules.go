package scheduler

import (
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Owner is whom seats are counted against: a subject of a namespace. The requests of a namespace that
// name no subject count as one subject, whose name is empty.
type Owner struct{ Namespace, Subject string }

// A scope is what an allowance or a limit applies to: one subject, or a whole namespace.
type scope struct {
	Owner
	whole bool
}

func (o Owner) subject() scope   { return scope{Owner: o} }
func (o Owner) namespace() scope { return scope{Owner{Namespace: o.Namespace}, true} }

// scopeOf reads an entry of a pool's spec, in which no subject means the whole namespace.
func scopeOf(namespace, subject string) scope {
	return scope{Owner{namespace, subject}, subject == ""}
}

func (s scope) String() string {
	switch {
	case s.whole:
		return "namespace " + s.Namespace
	case s.Subject == "":
		return "requests with no subject in namespace " + s.Namespace
	}
	return fmt.Sprintf("subject %q of namespace %s", s.Subject, s.Namespace)
}

// rules is a pool's spec, laid out for look-up.
type rules struct {
	v1.SeatPoolSpec
	selector    labels.Selector
	selectorErr error
	// periods is the capacity over time. The first has no start.
	periods    []period
	allowances map[scope]int64
	// allowanceTotal is the sum of the allowances.
	allowanceTotal int64
	limits         map[scope]int64
}

func newRules(spec *v1.SeatPoolSpec) *rules {
	r := &rules{SeatPoolSpec: *spec, periods: periodsOf(spec), allowances: map[scope]int64{}, limits: map[scope]int64{}}
	r.PodsPerSeat = max(r.PodsPerSeat, 1)
	if r.selector, r.selectorErr = spec.NamespaceSelector.Selector(); r.selectorErr != nil {
		r.selector = labels.Nothing()
	}
	for _, allowance := range spec.Allowances {
		r.allowances[scopeOf(allowance.Namespace, allowance.Subject)] += int64(allowance.Seats)
		r.allowanceTotal += int64(allowance.Seats)
	}
	for _, limit := range spec.Limits {
		r.limits[scopeOf(limit.Namespace, limit.Subject)] = int64(limit.Seats)
	}
	return r
}

func (r *rules) observing() bool { return r.Mode == v1.ModeObserve }
func (r *rules) ordered() bool   { return r.Queueing != v1.QueueingBackfill }

// limitOn returns the most exact limit on a scope, by namespace first.
func (r *rules) limitOn(s scope) (int64, bool) {
	each := v1.Each
	if s.whole {
		each = ""
	}
	for _, entry := range [...]Owner{s.Owner, {s.Namespace, each}, {v1.Each, s.Subject}, {v1.Each, each}} {
		if limit, ok := r.limits[scope{entry, s.whole}]; ok {
			return limit, true
		}
	}
	return 0, false
}

// mostFor returns what an owner could hold of an empty pool that has so many seats to give.
func (r *rules) mostFor(o Owner, seats int64) int64 {
	return min(seats, r.allowances[o.subject()]+r.allowances[o.namespace()]+max(0, seats-r.allowanceTotal))
}
