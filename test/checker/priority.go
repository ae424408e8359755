package checker

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fvbommel/sortorder"
	schedulingv1 "k8s.io/api/scheduling/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

// priorityClasses are the cluster's, by name.
type priorityClasses map[string]*schedulingv1.PriorityClass

func (p priorityClasses) after(class *schedulingv1.PriorityClass, deleted bool) priorityClasses {
	next := priorityClasses{}
	maps.Copy(next, p)
	if next[class.Name] = class; deleted {
		delete(next, class.Name)
	}
	return next
}

// priority is not known if the request is a claim whose class is missing.
func (p priorityClasses) priority(r *request) (priority int32, known bool) {
	switch {
	case !r.isClaim():
		return r.podPriority, true
	case r.className == "", strings.HasPrefix(r.className, "system-"):
		return p.globalDefault(), true
	case p[r.className] == nil:
		return 0, false
	}
	return p[r.className].Value, true
}

// globalDefault is the lowest of the defaults, as Kubernetes takes for a pod.
func (p priorityClasses) globalDefault() int32 {
	var defaults []int32
	for _, class := range p {
		if class.GlobalDefault {
			defaults = append(defaults, class.Value)
		}
	}
	if len(defaults) == 0 {
		return 0
	}
	return slices.Min(defaults)
}

func (p priorityClasses) queueOrder(a, b *request) int {
	priorityOfA, _ := p.priority(a)
	priorityOfB, _ := p.priority(b)
	return cmp.Or(cmp.Compare(priorityOfB, priorityOfA), a.created.Compare(b.created), nameOrder(a.ref, b.ref))
}

func nameOrder(a, b v1.RequestRef) int {
	claimsFirst := cmp.Compare(b.Kind, a.Kind)
	return cmp.Or(sortorder.NaturalCompare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace), claimsFirst)
}
