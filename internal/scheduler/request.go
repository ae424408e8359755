package scheduler

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fvbommel/sortorder"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Request is what the rules need of a claim or a pod. It may be in one Snapshot only.
type Request struct {
	v1.RequestRef
	UID     types.UID
	Created time.Time

	Subject string
	// Claim is the claim that a pod runs on. Such a pod wants no seats of its own.
	Claim string
	// Priority is a pod's own. A Snapshot fills in a claim's from its PriorityClass.
	Priority int32
	Wants    Seats
	// Or is what else a pod can run on, in the order that it prefers.
	Or []Seats
	// Group is the name of the group that a pod shares its seats with.
	Group string
	// Has is a claim's grant, a running pod's own seats, or the mark of a pod on a claim.
	Has Seats
	// GrantedAt is when it was first given seats, if that is on record.
	GrantedAt time.Time

	// Asking is true while the request needs a decision.
	Asking bool
	// Running is true for a pod that is past its gate and has not ended.
	Running bool
	// FailFast is true for a request that would rather be denied than wait.
	FailFast bool
	// LastReason is the answer that is written on the object now.
	LastReason Reason

	invalid       string
	priorityClass string
	// choicesText is the Choices of a pod in a group, in a form that can be compared.
	choicesText string
	// machine is the one that a claim may be counted under, and granted its Has in full.
	machine string
	granted []v1.Grant
	// live is true for a claim that may still be given seats or pods, and leased if it has a lease.
	live, leased bool
	// longRunning is true for a pod that is restarted or replaced whenever it ends.
	longRunning bool
	terminating bool
	// rolloutNote is how to free a Deployment's pod that waits for its predecessor's seats.
	rolloutNote string

	// assumed is how many grants to it are counted. It is out of the queue while there is one.
	assumed   int
	suspended bool
	place     *place
}

func newRequest(kind v1.RequestKind, object *metav1.ObjectMeta) *Request {
	return &Request{
		RequestRef: v1.RequestRef{Kind: kind, Namespace: object.Namespace, Name: object.Name},
		UID:        object.UID, Created: object.CreationTimestamp.Time, terminating: object.DeletionTimestamp != nil,
	}
}

// FromClaim reads what a claim asks for and holds.
func FromClaim(claim *v1.SeatClaim) *Request {
	r := newRequest(v1.KindClaim, &claim.ObjectMeta)
	r.Subject, r.priorityClass = claim.Spec.Subject, claimedClass(claim.Spec.PriorityClassName)
	r.Wants, r.Has = claimedSeats(&claim.Spec), SeatsOf(claim.Status.Granted)
	// A status that names another pool than the spec came from a bad restore, and was never granted.
	r.granted = slices.DeleteFunc(slices.Clone(claim.Status.Granted), func(grant v1.Grant) bool { return r.Wants.In(grant.Pool) == 0 })
	r.live = !r.terminating && !claim.Status.Phase.Final()
	r.leased = claim.Spec.LeaseDuration != "" && !claim.Status.Phase.Final()
	if r.leased {
		r.machine = strings.ToLower(claim.Spec.Machine)
	}
	r.Asking = r.live && r.Wants.Exceeds(r.Has)
	r.FailFast = claim.Spec.WhenExhausted == v1.WhenExhaustedFail && len(r.Has) == 0
	if ready := meta.FindStatusCondition(claim.Status.Conditions, v1.ConditionReady); ready != nil {
		if len(r.Has) > 0 {
			r.GrantedAt = grantTime(&claim.Status, ready)
		}
		if claim.Status.ObservedGeneration == claim.Generation {
			r.LastReason = Reason{Code: ready.Reason, Message: ready.Message}
		}
	}
	return r
}

// grantTime falls back on the Ready condition for a claim that v0.1.0 granted.
func grantTime(status *v1.SeatClaimStatus, ready *metav1.Condition) time.Time {
	if at, recorded := status.GrantedAt.Time(); recorded {
		return at
	}
	return ready.LastTransitionTime.Time
}

// claimedClass ignores Kubernetes' own classes. Clusters keep pods from those by a quota, which no
// claim is under.
func claimedClass(name string) string {
	if strings.HasPrefix(name, "system-") {
		return ""
	}
	return name
}

func claimedSeats(spec *v1.SeatClaimSpec) Seats {
	seats := append(Seats{{Pool: spec.Pool, Seats: spec.Seats}}, spec.With...)
	for i := range seats {
		seats[i].Seats = max(seats[i].Seats, 1)
	}
	return sorted(seats)
}

// Pools returns the pools that a running pod holds seats in, or that any other request names. A pod that
// waits on a claim has none.
func (r *Request) Pools() []string {
	if r.Running {
		return r.Has.Pools()
	}
	return r.Wants.Union(mostOf(r.Or)).Pools()
}

// grants returns the seats that are counted for a claim, or for a pod that runs on none.
func (r *Request) grants() []v1.Grant {
	grants := r.granted
	if r.Running {
		for _, part := range r.Has {
			grants = append(grants, v1.Grant{Pool: part.Pool, Seats: part.Seats})
		}
	}
	return grants
}

// total returns what a grant would leave a claim with: what it wants, and no less than it has.
func (r *Request) total() Seats {
	total := slices.Clone(r.Wants)
	for i, part := range total {
		total[i].Seats = max(part.Seats, r.Has.In(part.Pool))
	}
	return total
}

// Valid reports whether its labels and annotations can be read. If not, it is never granted.
func (r *Request) Valid() bool { return r.invalid == "" }

// ClaimRef names the claim that a pod runs on, or else the request itself.
func (r *Request) ClaimRef() v1.RequestRef {
	if r.Claim == "" {
		return r.RequestRef
	}
	return v1.RequestRef{Kind: v1.KindClaim, Namespace: r.Namespace, Name: r.Claim}
}

// Granted reports whether r is a claim that pods may start on. A status that names other pools than
// the spec, as after a bad restore, is no such grant.
func (r *Request) Granted() bool {
	return r != nil && r.live && slices.EqualFunc(r.Has, r.Wants, func(has, wants v1.PoolSeats) bool { return has.Pool == wants.Pool })
}

// Growing reports whether r is a claim that holds seats and asks for more.
func (r *Request) Growing() bool {
	return r.Asking && len(r.Has) > 0
}

// QueueOrder is priority, then age, then name. It is the same in every pool, which is why requests
// on several pools cannot wait on each other in a circle.
func QueueOrder(a, b *Request) int {
	if a.Priority != b.Priority {
		return cmp.Compare(b.Priority, a.Priority)
	}
	if byAge := a.Created.Compare(b.Created); byAge != 0 {
		return byAge
	}
	if a.Name != b.Name {
		return sortorder.NaturalCompare(a.Name, b.Name)
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(b.Kind, a.Kind))
}

func before(a, b *Request) bool { return QueueOrder(a, b) < 0 }
