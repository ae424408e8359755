package checker

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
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
	subject string // of a running pod on a claim, the one in its mark
	wants   seats  // empty for a pod on a claim
	has     seats  // a claim's grant, or a running pod's labels or mark
	waiting bool
	final   bool
	fail    bool   // it is to be refused rather than wait
	reason  string // why it was ended

	claimFields
	podFields
	life

	// hold is the last that a pool stored for this version, and commits are the writes that did.
	hold    *v1.Hold
	commits map[string]commit
	// setAside, in a snapshot, says that the manager passes over the request.
	setAside bool
}

type claimFields struct {
	phase     v1.ClaimPhase
	className string
	lease     time.Duration
	renewedAt string // the annotation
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

func readPod(pod *corev1.Pod) *request {
	r := newRequest(v1.KindPod, pod)
	r.podFields = podFields{
		podPriority: ptr.Deref(pod.Spec.Priority, 0),
		longRunning: metav1.GetControllerOf(pod) != nil && pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && pod.DeletionTimestamp == nil,
		onClaim:     pod.Labels[v1.ClaimLabel], claimPools: pod.Annotations[v1.ClaimPoolsAnnotation],
	}
	r.subject, r.wants, r.reason = pod.Annotations[v1.SubjectAnnotation], labelledSeats(pod), pod.Status.Reason
	r.fail = pod.Annotations[v1.WhenExhaustedAnnotation] == string(v1.WhenExhaustedFail)
	r.final = pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	if r.final || r.onClaim == "" && len(r.wants) == 0 {
		return r
	}
	if slices.Contains(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: v1.SchedulingGate}) {
		r.waiting = len(pod.Spec.SchedulingGates) == 1 && pod.DeletionTimestamp == nil
		return r
	}
	r.running, r.has = true, r.wants
	if r.onClaim != "" {
		var mark v1.Mark
		_ = json.Unmarshal([]byte(pod.Annotations[v1.GrantAnnotation]), &mark) // A bad mark is no mark, which is reported.
		r.subject, r.has = mark.Subject, seatsOf(mark.Seats)
	}
	return r
}

func labelledSeats(pod *corev1.Pod) seats {
	s := seats{}
	for key, value := range pod.Labels {
		if pool, ok := strings.CutPrefix(key, v1.PoolLabelPrefix); ok {
			s[pool], _ = strconv.ParseInt(value, 10, 32) // Admission refuses what is no number.
		}
	}
	return s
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
		return life{born: now, askedAt: now, renewed: now}
	}
	l := before.life
	if before.waiting != after.waiting || before.className != after.className || !maps.Equal(before.wants, after.wants) {
		l.askedAt = now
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
