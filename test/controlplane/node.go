package controlplane

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// NodeName is the name of the stand-in node.
	NodeName = "stand-in"
	// RunTimeAnnotation makes a pod succeed after a duration, such as "2s". Without it, a pod runs
	// until it is deleted.
	RunTimeAnnotation = "stand-in.seatgate.dev/run-time"
	// StopTimeAnnotation makes a deleted pod take that long to stop, whatever its grace period.
	StopTimeAnnotation = "stand-in.seatgate.dev/stop-time"

	nodeWorkers = 8
)

// A node plays the kubelet. It runs no container: it only moves its pods through their phases.
type node struct {
	client client.Client
	pods   cache.Store
	queue  workqueue.TypedRateLimitingInterface[string]
	// began holds the time.Time of each milestone, since a pod's own times are whole seconds.
	began sync.Map
}

func (p *Plane) startNode(ctx context.Context) error {
	clientset, err := kubernetes.NewForConfig(p.Config)
	if err != nil {
		return err
	}
	n := &node{
		client: p.Client,
		queue: workqueue.NewTypedRateLimitingQueue(
			workqueue.NewTypedItemExponentialFailureRateLimiter[string](5*time.Millisecond, time.Second)),
	}
	p.onStop(n.start(cache.NewListWatchFromClient(clientset.CoreV1().RESTClient(), "pods",
		metav1.NamespaceAll, fields.OneTermEqualSelector("spec.nodeName", NodeName))))
	return p.Client.Create(ctx, readyNode())
}

func readyNode() *corev1.Node {
	room := corev1.ResourceList{
		corev1.ResourcePods:   resource.MustParse("100k"),
		corev1.ResourceCPU:    resource.MustParse("100k"),
		corev1.ResourceMemory: resource.MustParse("1Pi"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: NodeName, Labels: map[string]string{corev1.LabelHostname: NodeName, corev1.LabelOSStable: "linux"}},
		Status: corev1.NodeStatus{
			Capacity:    room,
			Allocatable: room,
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
}

func (n *node) start(source cache.ListerWatcher) (stop func()) {
	var informer cache.Controller
	n.pods, informer = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: source,
		ObjectType:    &corev1.Pod{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    n.enqueue,
			UpdateFunc: func(_, pod any) { n.enqueue(pod) },
		},
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(ctx) })
	for range nodeWorkers {
		running.Go(func() {
			for n.syncNext(ctx) {
			}
		})
	}
	return func() {
		cancel()
		n.queue.ShutDown()
		running.Wait()
	}
}

func (n *node) enqueue(pod any) {
	if key, err := cache.MetaNamespaceKeyFunc(pod); err == nil {
		n.queue.Add(key)
	}
}

func (n *node) syncNext(ctx context.Context) bool {
	key, shutDown := n.queue.Get()
	if shutDown {
		return false
	}
	defer n.queue.Done(key)
	item, _, _ := n.pods.GetByKey(key)
	if pod, ok := item.(*corev1.Pod); ok && client.IgnoreNotFound(n.sync(ctx, pod)) != nil {
		n.queue.AddRateLimited(key)
	} else {
		n.queue.Forget(key)
	}
	return true
}

// sync takes a pod one step. As on a real node, a deleted pod ends before it disappears.
func (n *node) sync(ctx context.Context, pod *corev1.Pod) error {
	ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	deleted := pod.DeletionTimestamp != nil
	switch {
	case ended && deleted:
		return n.client.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
	case ended:
		return nil
	case deleted:
		if n.remaining(pod, StopTimeAnnotation) {
			return nil
		}
		return n.setPhase(ctx, pod, corev1.PodFailed)
	case pod.Status.Phase != corev1.PodRunning:
		return n.setPhase(ctx, pod, corev1.PodRunning)
	case pod.Annotations[RunTimeAnnotation] != "" && !n.remaining(pod, RunTimeAnnotation):
		return n.setPhase(ctx, pod, corev1.PodSucceeded)
	}
	return nil
}

// remaining reports whether some of an annotation's duration is left since it was first asked
// about, and if so looks at the pod again then. A duration that does not parse is zero.
func (n *node) remaining(pod *corev1.Pod, annotation string) bool {
	duration, _ := time.ParseDuration(pod.Annotations[annotation])
	stored, _ := n.began.LoadOrStore(string(pod.UID)+annotation, time.Now())
	began, _ := stored.(time.Time)
	left := duration - time.Since(began)
	if left > 0 {
		n.queue.AddAfter(cache.MetaObjectToName(pod).String(), left)
	}
	return left > 0
}

func (n *node) setPhase(ctx context.Context, pod *corev1.Pod, phase corev1.PodPhase) error {
	changed := pod.DeepCopy()
	reportPhase(changed, phase)
	return n.client.Status().Patch(ctx, changed, client.MergeFromWithOptions(pod, client.MergeFromWithOptimisticLock{}))
}
