package checker

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "seatgate.dev/seatgate/api/v1"
)

// seats are counts by pool name.
type seats map[string]int64

func (s seats) pools() []string { return slices.Sorted(maps.Keys(s)) }

// exceeds reports whether s has more than other in some pool.
func (s seats) exceeds(other seats) bool {
	for pool, count := range s {
		if count > other[pool] {
			return true
		}
	}
	return false
}

// atMost is s, lowered in the pools that ceiling names.
func (s seats) atMost(ceiling seats) seats {
	lowered := seats{}
	for pool, count := range s {
		lowered[pool] = min(count, cmp.Or(ceiling[pool], count))
	}
	return lowered
}

func (s seats) grants() (list []v1.Grant) {
	for pool, count := range s {
		list = append(list, v1.Grant{Pool: pool, Seats: int32(count)})
	}
	return list
}

func seatsOf(list []v1.PoolSeats) seats {
	s := seats{}
	for _, entry := range list {
		s[entry.Pool] = int64(entry.Seats)
	}
	return s
}

func seatsGranted(list []v1.Grant) seats {
	s := seats{}
	for _, entry := range list {
		s[entry.Pool] = int64(entry.Seats)
	}
	return s
}

// A request is one version of a claim or a pod.
type request struct {
	ref     v1.RequestRef
	version string
	created time.Time
	subject string  // of a running pod on a claim, the one in its mark
	wants   seats   // empty for a pod on a claim
	choices []seats // wants, and then a pod's alternatives
	has     seats   // a claim's grant, or a running pod's labels or mark
	// joinable is has, unless the request is terminating. In a snapshot it leaves out what is only held.
	joinable seats
	waiting  bool
	final    bool
	fail     bool   // it is to be refused rather than wait
	reason   string // why it was ended

	claimFields
	podFields
	life

	// hold is the last that a pool stored for this version, and commits are the writes that did.
	hold    *v1.Hold
	commits map[string]commit
	// heldChoices are the different seats that those holds have listed, and heldIn the most that each pool stored.
	heldChoices []seats
	heldIn      seats
	// doubted says that one of them was doubtful.
	doubted bool
	// held, in a snapshot, is the seats of a grant that is not yet published.
	held seats
	// stuck says that a write of that grant has failed, and heldOn is the choice that it gives the pod's group.
	stuck  bool
	heldOn seats
	// setAside, in a snapshot, says that the manager passes over the request.
	setAside bool
}

type claimFields struct {
	phase     v1.ClaimPhase
	className string
	lease     time.Duration
	machine   string    // the spec's, in lower case, if the claim has a lease
	placed    placement // the grant's
	renewedAt string    // the annotation
	renewal   v1.Renewal
	grantedAt time.Time // zero unless it holds seats
	// growing says that it holds seats and asks for more. It stays so until that grant is published.
	growing bool
}

type podFields struct {
	running     bool
	podPriority int32
	longRunning bool // it has a controller and always restarts, and is not terminating
	onClaim     string
	claimPools  string // the annotation
	group       string
	otherGates  []string
	marked      seats
	markedAt    time.Time
	markedPools string // the annotation
}

// life is what carries over from one version of a request to the next.
type life struct {
	born time.Time
	// askedAt is when it last changed what it asks for, or whether it waits.
	askedAt time.Time
	renewed time.Time
	// recorded says that status.renewal was written after the last renewal.
	recorded bool
	// maybeRefused says that it has had a hold since it was last granted anything.
	maybeRefused bool
	// grantedBy are the commits that let a pod through.
	grantedBy map[string]commit
	// rewritten says that this is not its first version.
	rewritten bool
	// joinableAt is when joinable last changed.
	joinableAt time.Time
	// paidAt is, by pool, the commit that took the seats which a member of a group or machine has.
	paidAt map[string]commit
}

func (r *request) isClaim() bool { return r.ref.Kind == v1.KindClaim }

func (r *request) owner() owner { return owner{r.ref.Namespace, r.subject} }

// unmarked reports whether r is a pod that runs on a claim with no mark, its gate lifted by hand.
func (r *request) unmarked() bool { return r.running && r.onClaim != "" && len(r.has) == 0 }

// usable is the part of a claim's grant that new pods may run on.
func (r *request) usable() seats { return r.has.atMost(r.wants) }

func newRequest(kind v1.RequestKind, object metav1.Object) *request {
	return &request{
		ref:     v1.RequestRef{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()},
		version: object.GetResourceVersion(),
		created: object.GetCreationTimestamp().Time,
	}
}

func readClaim(claim *v1.SeatClaim) *request {
	r, spec, status := newRequest(v1.KindClaim, claim), claim.Spec, claim.Status
	r.claimFields = claimFields{
		phase: status.Phase, className: spec.PriorityClassName, lease: spec.LeaseDuration.Value(),
		renewedAt: claim.Annotations[v1.RenewedAtAnnotation], renewal: ptr.Deref(status.Renewal, v1.Renewal{}),
	}
	r.subject, r.final = spec.Subject, status.Phase.Final()
	r.wants, r.has = seatsOf(spec.With), seatsGranted(status.Granted)
	r.wants[spec.Pool] = int64(spec.Seats)
	r.choices, r.placed = []seats{r.wants}, placementOf(status.Granted)
	if r.lease > 0 {
		r.machine = strings.ToLower(spec.Machine)
	}
	if claim.DeletionTimestamp == nil {
		r.joinable = r.has
	}
	r.waiting = !r.final && claim.DeletionTimestamp == nil && r.wants.exceeds(r.has)
	r.growing = r.waiting && len(r.has) > 0
	r.fail = spec.WhenExhausted == v1.WhenExhaustedFail && len(r.has) == 0
	if ready := meta.FindStatusCondition(status.Conditions, v1.ConditionReady); ready != nil {
		if r.reason = ready.Reason; ready.Status == metav1.ConditionTrue {
			r.grantedAt = ready.LastTransitionTime.Time
		}
	}
	if at, ok := status.GrantedAt.Time(); ok && len(r.has) > 0 {
		r.grantedAt = at
	}
	return r
}

func (c *Checker) observeRequest(after *request) {
	before := c.requests[after.ref]
	c.changes = c.changes.with(c.now, after.ref)
	if c.event.Deleted {
		delete(c.requests, after.ref)
		c.versions[after.ref] = c.versions[after.ref].with(c.now, nil)
		c.replace(before, nil)
		return
	}
	paid := c.paidFor(after)
	c.requests[after.ref], c.versions[after.ref] = after, c.versions[after.ref].with(c.now, after)
	after.life = lifeAfter(before, after, c.now)
	c.replace(before, after)
	if before != nil { // A pod that is born ungated is older than the install: counted, but no grant.
		c.checkChange(before, after, paid)
	}
}

func lifeAfter(before, after *request, now time.Time) life {
	if before == nil {
		return life{born: now, askedAt: now, renewed: now, joinableAt: now}
	}
	l := before.life
	l.rewritten = true
	if before.waiting != after.waiting || before.className != after.className || before.machine != after.machine || !maps.Equal(before.wants, after.wants) {
		l.askedAt = now
	}
	if !maps.Equal(before.joinable, after.joinable) {
		l.joinableAt = now
	}
	if before.renewedAt != after.renewedAt {
		l.renewed, l.recorded = now, false
	} else if before.renewal != after.renewal {
		l.recorded = after.renewal != v1.Renewal{}
	}
	l.maybeRefused = (l.maybeRefused || before.hold != nil) && !after.has.exceeds(before.has)
	if after.running && !before.running {
		l.grantedBy = before.commits
	}
	return l
}

// versionsSince is every version that a request has had since a time, newest first.
func (c *Checker) versionsSince(ref v1.RequestRef, from time.Time) []*request {
	versions := slices.Collect(c.versions[ref].during(span{from, c.now}))
	return slices.DeleteFunc(versions, func(r *request) bool { return r == nil })
}
