// Package checker judges a history of the store against Seatgate's promise. It knows the API types
// and nothing of the operator, so that a mistake in a rule is not made twice. docs/guarantees.md
// states each check in words.
package checker

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Event is one write to the store.
type Event struct {
	// Object is the object as written. The checker keeps it, so it must not change afterwards.
	Object metav1.Object
	// Deleted says that the write removed the object.
	Deleted bool
	// At is when the write landed.
	At time.Time
	// Lag bounds the age of what the writer knew when it decided on the write.
	Lag time.Duration
	// SlowPools are the pools whose status the writer may then have been unable to write promptly.
	// It may have passed over the requests that name one, or have had holds on their way to it.
	SlowPools []string
	// ByHand says that an administrator made the write. A gate that it lifts is no grant.
	ByHand bool
}

// Rule names a part of the promise.
type Rule string

// The rules that a user could see broken.
const (
	Oversold      Rule = "oversold"       // over capacity or a limit, or into another's allowance
	Forbidden     Rule = "forbidden"      // granted by a pool that was closed to it, or not as asked
	TooManyPods   Rule = "too-many-pods"  // a claim ran more pods than its seats allow
	SeatLost      Rule = "seat-lost"      // taken from its holder, or kept for nobody
	WronglyDenied Rule = "wrongly-denied" // refused for good although the seats were there
	Stuck         Rule = "stuck"          // left waiting although the seats are there
	OutOfOrder    Rule = "out-of-order"   // given seats that were due to an earlier request
	Starved       Rule = "starved"        // first in the queue, and outlived all that it waited for
	Miscounted    Rule = "miscounted"     // a pool's status is untrue
)

// Protocol is broken by a grant with no hold, or a hold dropped while it could still be published.
// Either may do no harm in one history, and oversell in the next.
const Protocol Rule = "protocol"

// Violation is one breach of a rule.
type Violation struct {
	Rule    Rule
	Message string
}

func (v Violation) String() string { return string(v.Rule) + ": " + v.Message }

func violation(rule Rule, format string, args ...any) Violation {
	return Violation{rule, fmt.Sprintf(format, args...)}
}

// Checker follows one history.
type Checker struct {
	skew time.Duration
	// event is the write that is being checked, and now is its time or that of a check at rest.
	event Event
	now   time.Time

	pools      map[string]*pool
	requests   map[v1.RequestRef]*request
	versions   map[v1.RequestRef]timeline[*request] // nil while there is none of that name
	changes    timeline[v1.RequestRef]              // every write to a request
	holders    map[holderKey]*holder
	forced     map[holderKey]bool // the holders that have a forcedAt
	namespaces map[string]timeline[labels.Set]
	classes    timeline[priorityClasses]
	promises   map[v1.RequestRef]promise

	counts Counts
	found  []Violation
}

// Counts say how much a history gave the checks to do.
type Counts struct {
	// Grants is how many times a pod was let through or a claim was given more seats.
	Grants int
	// Ordered is how many holds were checked against the whole queue while another request surely waited.
	Ordered int
	// Alike is how many holds were checked while another request waited for just the same.
	Alike int
	// Promises is how many requests were served after Starving had found them first in the queue.
	Promises int
	// Joins is how many pods were let through on seats that their group held.
	Joins int
	// MachineShares is how many times a claim was given seats of a pool that its machine held.
	MachineShares int
	// LaterChoices is how many pods were let through on one of their alternatives.
	LaterChoices int
	// RivalChoices is how many times one version of a pod was held on a second choice.
	RivalChoices int
	// SplitGroups is how many pods were let through while a member of their group ran on another choice.
	SplitGroups int
}

// New starts on an empty store. No manager's clock may be further than skew from the events' times.
func New(skew time.Duration) *Checker {
	return &Checker{
		skew:       skew,
		pools:      map[string]*pool{},
		requests:   map[v1.RequestRef]*request{},
		versions:   map[v1.RequestRef]timeline[*request]{},
		holders:    map[holderKey]*holder{},
		forced:     map[holderKey]bool{},
		namespaces: map[string]timeline[labels.Set]{},
	}
}

// Observe takes the next event in the store's order, and returns what it broke.
func (c *Checker) Observe(event Event) []Violation {
	c.event, c.now, c.found = event, event.At, nil
	switch object := event.Object.(type) {
	case *v1.SeatPool:
		c.observePool(object)
	case *v1.SeatClaim:
		c.observeRequest(readClaim(object))
	case *corev1.Pod:
		c.observeRequest(readPod(object))
	case *v1.SeatReport:
		report := &object.Spec
		if event.Deleted {
			report = nil
		}
		pool := c.pool(object.Name)
		pool.reports = pool.reports.with(c.now, report)
	case *corev1.Namespace:
		c.namespaces[object.Name] = c.namespaces[object.Name].with(c.now, object.Labels)
	case *schedulingv1.PriorityClass:
		c.classes = c.classes.with(c.now, c.classes.latest().after(object, event.Deleted))
	}
	return c.found
}

// Counts returns the counts so far.
func (c *Checker) Counts() Counts { return c.counts }

// known is the time that the present write's author may have been going by.
func (c *Checker) known() span { return span{c.now.Add(-c.event.Lag), c.now} }

func (c *Checker) report(rule Rule, format string, args ...any) {
	c.found = append(c.found, violation(rule, format, args...))
}
