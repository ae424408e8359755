package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

// target is the pods and claims that why was asked about.
type target struct {
	pods   []*corev1.Pod
	claims []v1.RequestRef
}

// targetType is a kind that why takes, under the names that kubectl knows it by.
type targetType struct {
	names  []string
	object client.Object
}

func targetTypes() []targetType {
	return []targetType{
		{[]string{"pod", "pods", "po"}, &corev1.Pod{}},
		{[]string{"claim", "claims", "seatclaim", "seatclaims", "scl"}, &v1.SeatClaim{}},
		{[]string{"job", "jobs"}, &batchv1.Job{}},
		{[]string{"deployment", "deployments", "deploy"}, &appsv1.Deployment{}},
		{[]string{"statefulset", "statefulsets", "sts"}, &appsv1.StatefulSet{}},
		{[]string{"daemonset", "daemonsets", "ds"}, &appsv1.DaemonSet{}},
	}
}

// findTarget reads "TYPE/NAME" or "NAME" in the user's namespace, and adds it to the snapshot.
func (s *snapshot) findTarget(ctx context.Context, arg string) (target, error) {
	types := targetTypes()
	kind, name, typed := strings.Cut(arg, "/")
	if !typed {
		return s.findAny(ctx, types, arg)
	}
	resource, _, _ := strings.Cut(strings.ToLower(kind), ".") // kubectl's -o name adds the group.
	i := slices.IndexFunc(types, func(t targetType) bool { return slices.Contains(t.names, resource) })
	if i < 0 {
		return target{}, fmt.Errorf("the type %q must be pod, claim, job, deployment, statefulset or daemonset", kind)
	}
	return s.getTarget(ctx, types[i].object, name)
}

func (s *snapshot) findAny(ctx context.Context, types []targetType, name string) (target, error) {
	var hint string
	for _, t := range types {
		found, err := s.getTarget(ctx, t.object, name)
		if apierrors.IsForbidden(err) {
			hint = " that you may read"
		} else if !apierrors.IsNotFound(err) {
			return found, err
		}
	}
	return target{}, fmt.Errorf("namespace %s has no pod, claim, job, deployment, statefulset or daemonset %q%s", s.namespace, name, hint)
}

func (s *snapshot) getTarget(ctx context.Context, object client.Object, name string) (target, error) {
	if err := s.client.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: name}, object); err != nil {
		return target{}, err
	}
	var selector *metav1.LabelSelector
	switch object := object.(type) {
	case *corev1.Pod:
		s.addPod(object)
		return target{pods: []*corev1.Pod{object}}, nil
	case *v1.SeatClaim:
		s.addClaim(object)
		return target{claims: []v1.RequestRef{{Kind: v1.KindClaim, Namespace: s.namespace, Name: name}}}, nil
	case *batchv1.Job:
		selector = object.Spec.Selector
	case *appsv1.Deployment:
		selector = object.Spec.Selector
	case *appsv1.DaemonSet:
		selector = object.Spec.Selector
	case *appsv1.StatefulSet:
		selector = object.Spec.Selector
	}
	return s.podsOf(ctx, name, selector)
}

func (s *snapshot) podsOf(ctx context.Context, owner string, selector *metav1.LabelSelector) (t target, err error) {
	labels, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return t, err
	}
	err = listEach(ctx, s.client, &corev1.PodList{}, func(pod *corev1.Pod) {
		s.addPod(pod)
		t.pods = append(t.pods, pod)
	}, client.InNamespace(s.namespace), client.MatchingLabelsSelector{Selector: labels})
	if err == nil && len(t.pods) == 0 {
		err = fmt.Errorf("%s has no pods; if they are being refused, kubectl events -n %s says why", owner, s.namespace)
	}
	return t, err
}
