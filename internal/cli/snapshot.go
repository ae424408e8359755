package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/license"
	"seatgate.dev/seatgate/internal/scheduler"
)

// listPage is how many objects one request lists.
const listPage = 2000

// snapshot is as much of the cluster as the user may see, in a Snapshot of the plugin's own.
type snapshot struct {
	*scheduler.Snapshot
	client client.WithWatch
	// namespace is the user's own, to fall back on.
	namespace string
	now       time.Time

	// hosts are where pods and claims check out from.
	hosts map[v1.RequestRef]string
	// idle says, of each pod that holds seats and cannot be using them, why not.
	idle map[v1.RequestRef]string
	// named is the pools that requests name, whether they exist or not.
	named map[string]bool
	// unseen is what the user may not list. The Snapshot's counts and answers hold only if it is empty.
	unseen      []string
	poolsHidden bool
	claimsAsk   bool
}

func (p *plugin) newSnapshot() (*snapshot, error) {
	c, err := p.client()
	if err != nil {
		return nil, err
	}
	namespace, err := p.namespace()
	return emptySnapshot(c, namespace, p.clock.Now()), err
}

func emptySnapshot(c client.WithWatch, namespace string, now time.Time) *snapshot {
	return &snapshot{
		Snapshot: scheduler.NewSnapshot(now), client: c, namespace: namespace, now: now,
		hosts: map[v1.RequestRef]string{}, idle: map[v1.RequestRef]string{}, named: map[string]bool{},
	}
}

// loadAll reads all that the rules need.
func (s *snapshot) loadAll(ctx context.Context) error {
	return s.load(ctx, s.loadPools, s.loadClaims, s.loadPods, s.loadReports, s.loadNamespaces, s.loadPriorityClasses)
}

func (s *snapshot) load(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *snapshot) whole() bool { return len(s.unseen) == 0 }

func (s *snapshot) loadPools(ctx context.Context) error {
	err := listEach(ctx, s.client, &v1.SeatPoolList{}, s.SetPool)
	s.poolsHidden = apierrors.IsForbidden(err)
	return s.excuse("SeatPools", err)
}

func (s *snapshot) loadClaims(ctx context.Context) error {
	return s.loadNamespaced("SeatClaims", func(in client.InNamespace) error {
		return listEach(ctx, s.client, &v1.SeatClaimList{}, s.addClaim, in)
	})
}

func (s *snapshot) loadPods(ctx context.Context) error {
	managed := client.MatchingLabels{v1.ManagedLabel: v1.ManagedValue}
	return s.loadNamespaced("pods", func(in client.InNamespace) error {
		return listEach(ctx, s.client, &corev1.PodList{}, s.addPod, in, managed)
	})
}

// loadNamespaced lists every namespace or, if the user may not, the user's own.
func (s *snapshot) loadNamespaced(what string, list func(client.InNamespace) error) error {
	err := list(metav1.NamespaceAll)
	if apierrors.IsForbidden(err) {
		if err = list(client.InNamespace(s.namespace)); err == nil {
			s.unseen = append(s.unseen, what+" outside namespace "+s.namespace)
		}
	}
	return s.excuse(what, err)
}

func (s *snapshot) loadReports(ctx context.Context) error {
	if !s.anyPool(func(spec *v1.SeatPoolSpec) bool { return spec.Server != nil }) {
		return nil
	}
	return s.excuse("SeatReports", listEach(ctx, s.client, &v1.SeatReportList{}, s.SetReport))
}

func (s *snapshot) loadNamespaces(ctx context.Context) error {
	if !s.anyPool(func(spec *v1.SeatPoolSpec) bool { return spec.NamespaceSelector != nil }) {
		return nil
	}
	return s.excuse("namespaces", listEach(ctx, s.client, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) {
		s.SetNamespace(namespace.Name, namespace.Labels)
	}))
}

func (s *snapshot) loadPriorityClasses(ctx context.Context) error {
	if !s.claimsAsk {
		return nil
	}
	return s.excuse("PriorityClasses", listEach(ctx, s.client, &schedulingv1.PriorityClassList{}, func(class *schedulingv1.PriorityClass) {
		s.SetPriorityClass(class.Name, scheduler.PriorityClass{Value: class.Value, GlobalDefault: class.GlobalDefault})
	}))
}

func (s *snapshot) anyPool(has func(*v1.SeatPoolSpec) bool) bool {
	return slices.ContainsFunc(s.PoolNames(), func(name string) bool { return has(&s.Pool(name).Spec) })
}

// excuse turns a list that the user may not make into a gap in the snapshot.
func (s *snapshot) excuse(what string, err error) error {
	if apierrors.IsForbidden(err) {
		s.unseen = append(s.unseen, what)
	} else if err != nil {
		return fmt.Errorf("listing %s: %w", what, err)
	}
	return nil
}

func (s *snapshot) addClaim(claim *v1.SeatClaim) {
	r := scheduler.FromClaim(claim)
	s.claimsAsk = s.claimsAsk || r.Asking
	s.add(r, claim.Spec.Machine)
}

func (s *snapshot) addPod(pod *corev1.Pod) {
	r := scheduler.FromPod(pod, precededGates(pod)...)
	s.add(r, license.PodHost(pod))
	delete(s.idle, r.RequestRef)
	if why := whyIdle(pod, s.now); r.Running && why != "" {
		s.idle[r.RequestRef] = why
	}
}

// precededGates stands in for the manager's --precede-gates, which the plugin cannot read. A pod that has
// been told why it waits is asking, whatever gates it has.
func precededGates(pod *corev1.Pod) []string {
	if _, told := pod.Annotations[v1.WaitingAnnotation]; told {
		return otherGates(pod)
	}
	return scheduler.DefaultPrecedeGates()
}

func otherGates(pod *corev1.Pod) (gates []string) {
	for _, gate := range pod.Spec.SchedulingGates {
		if gate.Name != v1.SchedulingGate {
			gates = append(gates, gate.Name)
		}
	}
	return gates
}

func (s *snapshot) add(r *scheduler.Request, host string) {
	s.SetRequest(r)
	s.hosts[r.RequestRef] = host
	for _, pool := range r.Pools() {
		s.named[pool] = true
	}
}

// whyIdle says what keeps a pod from running, unless it runs or is on its way to.
func whyIdle(pod *corev1.Pod, now time.Time) string {
	// The deletion time is the end of the grace period.
	if pod.DeletionTimestamp != nil && now.After(pod.DeletionTimestamp.Time) {
		return fmt.Sprintf("stuck terminating on node %s since %s; once it has surely stopped, kubectl delete --force frees its seats",
			pod.Spec.NodeName, v1.NewInstant(pod.DeletionTimestamp.Time))
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return fmt.Sprintf("cannot be scheduled: %.200s", condition.Message)
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" {
			return fmt.Sprintf("container %s is not running: %s", container.Name, waiting.Reason)
		}
	}
	return ""
}

// listEach visits the objects of a list a page at a time, so that memory holds what visit keeps.
func listEach[T client.Object](ctx context.Context, c client.Reader, empty client.ObjectList, visit func(T), options ...client.ListOption) error {
	pages := pager.New(func(ctx context.Context, page metav1.ListOptions) (runtime.Object, error) {
		list, _ := empty.DeepCopyObject().(client.ObjectList)
		return list, c.List(ctx, list, append(slices.Clip(options), client.Limit(page.Limit), client.Continue(page.Continue))...)
	})
	pages.PageSize, pages.PageBufferSize = listPage, 1
	return pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		typed, _ := object.(T)
		visit(typed)
		return nil
	})
}
