package controller

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
	"seatgate.dev/seatgate/internal/scheduler"
)

// lead starts the granting, once the licensed pods that are older than the install are counted. They
// lack the label that the pod watch selects by, so it adds that. One that cannot be labelled is counted
// all the same, and polled until it can be or has ended.
func (c *Controller) lead(ctx context.Context) error {
	var strays []*ledger.Request
	untilDone(ctx, func() bool {
		var err error
		if strays, err = c.findStrays(ctx); err != nil && ctx.Err() == nil {
			c.log.Error(err, "Cannot list pods; nothing is granted until that works")
		}
		return err == nil
	})
	select {
	case <-ctx.Done():
		return nil
	case <-c.synced:
	}
	c.update(func() {
		for _, pod := range strays {
			if c.ledger.Request(pod.RequestRef) == nil {
				c.ledger.SetRequest(pod)
			}
		}
	})
	c.Lead()
	untilDone(ctx, func() bool {
		workqueue.ParallelizeUntil(ctx, workersPerQueue, len(strays), func(i int) {
			if c.adopt(ctx, strays[i]) {
				strays[i] = nil
			}
		})
		strays = slices.DeleteFunc(strays, func(pod *ledger.Request) bool { return pod == nil })
		return len(strays) == 0
	})
	return nil
}

func untilDone(ctx context.Context, try func() bool) {
	delay := wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 6, Cap: 10 * time.Second}.DelayFunc()
	_ = delay.Until(ctx, true, true, func(context.Context) (bool, error) { return try(), nil }) // Fails only when ctx ends.
}

// findStrays lists the licensed pods that lack the managed label. No selector can match a label by
// its prefix, so it pages through the metadata of all unmanaged pods.
func (c *Controller) findStrays(ctx context.Context) ([]*ledger.Request, error) {
	var strays []*ledger.Request
	_, err := c.store.unmanagedPods.list(ctx, func(pod *metav1.PartialObjectMetadata) {
		if scheduler.Licensed(pod.Labels) {
			stray := ledger.FromPod(&corev1.Pod{ObjectMeta: pod.ObjectMeta})
			stray.Unwatched, strays = true, append(strays, stray)
		}
	})
	return strays, err
}

// adopt labels a stray, and reports whether it is one no more: the watch has it, or it has ended.
func (c *Controller) adopt(ctx context.Context, stray *ledger.Request) bool {
	label := patch[none, none]{Metadata: patchMetadata{Labels: map[string]string{v1.ManagedLabel: v1.ManagedValue}}}
	pod, err := apply(ctx, c.store.pods, Target{Namespace: stray.Namespace, Name: stray.Name}, label)
	if client.IgnoreNotFound(err) != nil && c.mayRun(ctx, stray) {
		c.log.Error(err, "Cannot label a licensed pod; it is counted, and will be tried again", "namespace", stray.Namespace, "name", stray.Name)
		return false
	}
	c.update(func() {
		if err == nil {
			c.Pods.fromAnswer(c.Pods.observe(pod))
		}
		if c.ledger.Request(stray.RequestRef) == stray {
			c.removeRequest(stray.RequestRef)
		}
	})
	return true
}

// mayRun is false once a pod is known to have ended.
func (c *Controller) mayRun(ctx context.Context, stray *ledger.Request) bool {
	options := metav1.ListOptions{FieldSelector: notEnded + ",metadata.name=" + stray.Name}
	pods, err := c.metadata.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(stray.Namespace).List(ctx, options)
	return err != nil || slices.ContainsFunc(pods.Items, func(pod metav1.PartialObjectMetadata) bool { return pod.UID == stray.UID })
}
