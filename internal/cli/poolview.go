package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
	"seatgate.dev/seatgate/internal/timerqueue"
)

// poolView is what status and why show of a pool.
type poolView struct {
	Name string `json:"name"`
	// Counts is nil if the pool does not exist or may not be read.
	Counts   *poolCounts        `json:"counts,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
	Report   *v1.SeatReportSpec `json:"report,omitempty"`
	Idle     []idleView         `json:"idle,omitempty"`

	Holders    []holderView    `json:"holders,omitempty"`
	Queue      []waiterView    `json:"queue,omitempty"`
	Allowances []allowanceView `json:"allowances,omitempty"`
	// Expiries are the add-ons that have yet to expire, the soonest first.
	Expiries []v1.AddOn `json:"expiries,omitempty"`
}

type poolCounts struct {
	Capacity  int64 `json:"capacity"`
	Used      int64 `json:"used"`
	Outside   int64 `json:"outside"`
	Headroom  int64 `json:"headroom"`
	Available int64 `json:"available"`
	Waiting   int64 `json:"waiting"`
}

type idleView struct {
	v1.RequestRef
	Why string `json:"why"`
}

type holderView struct {
	v1.RequestRef
	Seats   int64  `json:"seats"`
	Subject string `json:"subject,omitempty"`
	// Pods and Claims are how many share its seats.
	Pods   int        `json:"pods,omitempty"`
	Claims int        `json:"claims,omitempty"`
	Since  v1.Instant `json:"since,omitempty"`
}

type waiterView struct {
	v1.RequestRef
	// Place is absent for a pod on a claim, which skips the queue, if some waiters are unseen, and if
	// the pool does not exist.
	Place    int        `json:"place,omitempty"`
	Seats    int32      `json:"seats,omitempty"`
	Claim    string     `json:"claim,omitempty"`
	Priority int32      `json:"priority"`
	Since    v1.Instant `json:"since"`
	Reason   string     `json:"reason"`
	// Members are the pods of a group, which has the place of the first.
	Members []v1.RequestRef `json:"members,omitempty"`
}

type allowanceView struct {
	v1.Allowance
	// Drawn is absent if some holders are unseen.
	Drawn *int64 `json:"drawn,omitempty"`
}

// viewer makes views of a snapshot that no longer changes.
type viewer struct {
	*snapshot
	// queues are the pools' queues as they are, and admitted the requests that a manager would grant now.
	queues   map[string][]*scheduler.Request
	admitted map[*scheduler.Request]bool
}

func newViewer(s *snapshot) *viewer {
	v := &viewer{s, map[string][]*scheduler.Request{}, map[*scheduler.Request]bool{}}
	for pool := range s.named {
		v.queues[pool] = s.Queue(pool)
	}
	for outcome := range s.Schedule(s.PoolNames()...) {
		if outcome.Admission != nil {
			s.Assume(outcome.Admission)
			v.admitted[outcome.Request] = true
		}
	}
	return v
}

// summary is a pool without its lists of holders and waiters.
func (v *viewer) summary(name string) poolView {
	view := poolView{Name: name, Idle: v.idleIn(name)}
	pool := v.Pool(name)
	if pool == nil {
		if !v.poolsHidden {
			view.Warnings = []string{"There is no such SeatPool."}
		}
		return view
	}
	summary := v.Summarize(name)
	view.Report, view.Warnings = summary.Report, warningsOf(pool)
	view.Counts = &poolCounts{summary.Capacity, summary.Used, summary.Outside, summary.Headroom, summary.Available, pool.Status.Waiting}
	if status := pool.Status; !v.whole() {
		view.Counts = &poolCounts{status.Capacity, status.Used, status.Outside, summary.Headroom, status.Available, status.Waiting}
	}
	for _, use := range summary.Allowances {
		allowance := allowanceView{Allowance: use.Allowance}
		if v.whole() {
			allowance.Drawn = &use.Drawn
		}
		view.Allowances = append(view.Allowances, allowance)
	}
	view.Expiries = comingExpiries(pool.Spec.AddOns, v.now)
	return view
}

func (v *viewer) detail(name string) poolView {
	view := v.summary(name)
	view.Holders, view.Queue = v.holdersOf(name), v.queueOf(name)
	return view
}

// warningsOf returns the conditions that call for someone's attention. A full pool does not.
func warningsOf(pool *v1.SeatPool) (warnings []string) {
	if pool.Status.ObservedGeneration != pool.Generation {
		warnings = append(warnings, "The operator has not counted this version of the pool yet.")
	}
	for _, c := range pool.Status.Conditions {
		if c.Type == v1.ConditionReady && c.Reason != v1.ReasonServing && c.Reason != v1.ReasonReportStale { // That has its own condition.
			warnings = append(warnings, c.Reason+": "+c.Message)
		} else if c.Type != v1.ConditionReady && c.Type != v1.ConditionExhausted && c.Status == metav1.ConditionTrue {
			warnings = append(warnings, c.Type+": "+c.Message)
		}
	}
	return warnings
}

func comingExpiries(addOns []v1.AddOn, now time.Time) []v1.AddOn {
	expiry := func(addOn v1.AddOn) time.Time {
		expires, _ := addOn.Expires.Time()
		return expires
	}
	coming := slices.DeleteFunc(slices.Clone(addOns), func(addOn v1.AddOn) bool { return !expiry(addOn).After(now) })
	slices.SortStableFunc(coming, func(a, b v1.AddOn) int { return expiry(a).Compare(expiry(b)) })
	return coming
}

func (v *viewer) idleIn(pool string) (idle []idleView) {
	for ref := range v.idle {
		if slices.Contains(v.poolsOf(v.Request(ref)), pool) {
			idle = append(idle, idleView{ref, v.idle[ref]})
		}
	}
	slices.SortFunc(idle, func(a, b idleView) int { return refOrder(a.RequestRef, b.RequestRef) })
	return idle
}

// holdersOf lists the largest first.
func (v *viewer) holdersOf(pool string) (holders []holderView) {
	for _, h := range v.Holders(pool) {
		holders = append(holders, viewOfHolder(h))
	}
	slices.SortFunc(holders, func(a, b holderView) int {
		return cmp.Or(cmp.Compare(b.Seats, a.Seats), refOrder(a.RequestRef, b.RequestRef))
	})
	return holders
}

// viewOfHolder dates a holder by its oldest member, and lists all the subjects that share a machine.
func viewOfHolder(h scheduler.Holder) holderView {
	var since time.Time
	subjects, others := map[string]bool{h.Subject: true}, map[v1.RequestKind]int{}
	for _, r := range h.Members {
		since = timerqueue.Earliest(since, cmp.Or(r.GrantedAt, r.Created))
		if r.Kind == v1.KindClaim {
			subjects[r.Subject] = true
		}
		if r.RequestRef != h.RequestRef {
			others[r.Kind]++
		}
	}
	delete(subjects, "")
	return holderView{
		RequestRef: h.RequestRef, Seats: h.Seats, Subject: strings.Join(slices.Sorted(maps.Keys(subjects)), ","),
		Pods: others[v1.KindPod], Claims: others[v1.KindClaim], Since: v1.NewInstant(since),
	}
}

func refOrder(a, b v1.RequestRef) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

func (v *viewer) queueOf(pool string) (queue []waiterView) {
	place := 0
	for _, together := range scheduler.ByGroup(v.queues[pool]) {
		r := together[0]
		waiter := waiterView{
			RequestRef: r.RequestRef, Seats: r.Most().In(pool), Claim: r.Claim, Priority: r.Priority,
			Since: v1.NewInstant(r.Created), Reason: v.whyWaiting(r).Reason().Code,
		}
		if r.Group != "" {
			waiter.RequestRef, _ = r.SharedHolder(pool)
			for _, pod := range together {
				waiter.Members = append(waiter.Members, pod.RequestRef)
			}
		}
		if r.Claim == "" && v.whole() && v.Pool(pool) != nil {
			place++
			waiter.Place = place
		}
		queue = append(queue, waiter)
	}
	return queue
}

// whyWaiting is the scheduler's answer on a request. Without the whole cluster to go by, it is what
// the operator last wrote on it.
func (v *viewer) whyWaiting(r *scheduler.Request) scheduler.Causes {
	if !v.whole() {
		return scheduler.Causes{{Reason: cmp.Or(r.LastReason, scheduler.Reason{Code: "Undecided", Message: "The operator has not answered yet. If this lasts, check that it is running."})}}
	}
	if causes := v.Why(r); len(causes) > 0 && !v.admitted[r] {
		return causes
	}
	return scheduler.Causes{{Reason: scheduler.Reason{Code: "Fits", Message: "Its seats are free, and the grant is on its way. If this lasts, look at its events and at the operator."}}}
}

// poolsOf returns a request's own pools or, for a pod that has none, its claim's.
func (v *viewer) poolsOf(r *scheduler.Request) []string {
	if claim := v.Request(r.ClaimRef()); claim != nil && len(r.Pools()) == 0 {
		return claim.Pools()
	}
	return r.Pools()
}
