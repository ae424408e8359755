package scheduler

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "seatgate.dev/seatgate/api/v1"
)

// GroupOf returns the GroupLabel for a new licensed pod. It is empty if the pod asks for no group.
func GroupOf(pod *metav1.ObjectMeta) (string, error) {
	by, grouped := pod.Annotations[v1.GroupByAnnotation]
	if _, labelled := pod.Labels[v1.GroupLabel]; !grouped && labelled {
		return "", fmt.Errorf("label %s: only Seatgate sets it; write the annotation %s, as %s or a label's key", v1.GroupLabel, v1.GroupByAnnotation, v1.GroupByOwner)
	} else if !grouped {
		return "", nil
	}
	group, err := groupBy(pod, by)
	if err != nil {
		return "", fmt.Errorf("annotation %s: %w; it takes %s, or the key of a label that has one value on all the pods of a run", v1.GroupByAnnotation, err, v1.GroupByOwner)
	}
	return group, nil
}

func groupBy(pod *metav1.ObjectMeta, by string) (string, error) {
	switch owner := ownerOf(pod); {
	case by == v1.GroupByOwner && owner == nil:
		return "", errors.New("the pod has no controller or single owner")
	case by == v1.GroupByOwner:
		return groupName(owner.Name, string(owner.UID)), nil
	case by == v1.GroupLabel:
		return "", errors.New("that label is made from this annotation")
	case pod.Labels[by] == "":
		return "", fmt.Errorf("the pod has no value for a label %.317q", by)
	}
	return groupName(pod.Labels[by], by+"="+pod.Labels[by]), nil
}

func ownerOf(pod *metav1.ObjectMeta) *metav1.OwnerReference {
	if len(pod.OwnerReferences) == 1 {
		return &pod.OwnerReferences[0]
	}
	return metav1.GetControllerOfNoCopy(pod)
}

// groupName is a label value that people can recognise. Its hash keeps apart two runs of the same name.
func groupName(name, identity string) string {
	hash := fmt.Sprintf("%.5x", sha256.Sum256([]byte(identity)))
	readable := strings.TrimRight(name[:min(len(name), validation.LabelValueMaxLength-len(hash)-1)], "-_.") + "-" + hash
	if len(validation.IsValidLabelValue(readable)) > 0 {
		return hash
	}
	return readable
}

// groupKey includes the pod's choices, since a pod that asks for other seats must not run on these.
func (r *Request) groupKey() holderKey {
	return holderKey{v1.RequestRef{Kind: v1.KindGroup, Namespace: r.Namespace, Name: r.Group}, r.Subject, r.choicesText}
}

// A run is what a new pod of a group takes over from the pods that it joins.
type run struct {
	// choice is an index of the pods' Choices.
	choice int
	since  time.Time
}

var noRun = run{choice: -1}

// runOn returns the run that a request is on if it has these seats.
func (r *Request) runOn(seats Seats) run {
	if r.Group == "" {
		return noRun
	}
	return run{indexOf(r.Choices(), seats), r.GrantedAt}
}

// before prefers a run whose grant is on record, then the earlier choice, and then the earlier grant.
func (a run) before(b run) bool {
	switch {
	case a.choice < 0 || b.choice < 0:
		return a.choice >= 0
	case a.since.IsZero() != b.since.IsZero():
		return b.since.IsZero()
	}
	return cmp.Or(cmp.Compare(a.choice, b.choice), a.since.Compare(b.since)) < 0
}

// runToJoin returns the run of a pod's group, or noRun if there is none to join.
func (s *Snapshot) runToJoin(r *Request) run {
	if h := s.holders[r.groupKey()]; h != nil {
		return h.run
	}
	return noRun
}

// GrantTime returns the time for the mark of a pod that is granted these seats now. It is its group's,
// if it joins one.
func (s *Snapshot) GrantTime(pod *Request, seats Seats) time.Time {
	if joined := s.runToJoin(pod); !joined.since.IsZero() && joined.choice == pod.runOn(seats).choice {
		return joined.since
	}
	return s.now
}
