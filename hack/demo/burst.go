package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

const namespace = metav1.NamespaceDefault

// play creates the pool and the Jobs, follows them to the end, and returns the most pods that ran
// at once. That number comes from a watch of the pods, and owes nothing to the operator's counts.
func play(ctx context.Context, c client.WithWatch, screen display) (peak int, err error) {
	pool := &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: poolName}, Spec: v1.SeatPoolSpec{Seats: seats}}
	if err := c.Create(ctx, pool); err != nil {
		return 0, err
	}
	pods, err := watchPods(ctx, c)
	if err != nil {
		return 0, err
	}
	defer pods.Stop()

	group, groupCtx := errgroup.WithContext(ctx)
	counts := newTally()
	group.Go(func() error { return createJobs(groupCtx, c) })
	group.Go(func() error { return follow(groupCtx, c, pods, counts, screen) })
	if err := group.Wait(); err != nil {
		return 0, err
	}
	if err := controlplane.WaitFor(ctx, func(ctx context.Context) error { return finished(ctx, c, pool) }); err != nil {
		return 0, err
	}
	screen.finish(counts, pool)
	return counts.peak, nil
}

// watchPods resumes where it was cut off. The API server ends a watch that falls behind, as on a busy machine.
func watchPods(ctx context.Context, c client.WithWatch) (watch.Interface, error) {
	var pods corev1.PodList
	if err := c.List(ctx, &pods, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	return watchtools.NewRetryWatcherWithContext(ctx, pods.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return c.Watch(ctx, &corev1.PodList{}, &client.ListOptions{Raw: &options}, client.InNamespace(namespace))
		},
	})
}

func createJobs(ctx context.Context, c client.Client) error {
	for i := range jobs {
		pod := controlplane.NewPod("", "", map[string]string{v1.PoolLabelPrefix + poolName: "1"})
		pod.Annotations = map[string]string{controlplane.RunTimeAnnotation: runTime.String()}
		job := &batchv1.Job{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprintf("run-%03d", i)},
			Spec:       batchv1.JobSpec{Template: corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}},
		}
		if err := c.Create(ctx, job); err != nil {
			return err
		}
	}
	return nil
}

// follow counts every change of a pod, and shows the counts, until all the pods have succeeded.
func follow(ctx context.Context, c client.Client, pods watch.Interface, counts *tally, screen display) error {
	refresh := time.NewTicker(screen.interval())
	defer refresh.Stop()
	for counts.in[succeeded] < jobs {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case event := <-pods.ResultChan():
			pod, ok := event.Object.(*corev1.Pod)
			if !ok {
				return fmt.Errorf("the watch of the pods broke: %v", event.Object)
			}
			counts.observe(pod)
		case <-refresh.C:
			var pool v1.SeatPool
			if err := c.Get(ctx, client.ObjectKey{Name: poolName}, &pool); err != nil {
				return err
			}
			screen.show(counts, &pool)
		}
	}
	return nil
}

// finished holds once every Job is complete and every seat is back. It refreshes pool.
func finished(ctx context.Context, c client.Client, pool *v1.SeatPool) error {
	var list batchv1.JobList
	if err := c.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return err
	}
	for _, job := range list.Items {
		if job.Status.CompletionTime == nil {
			return fmt.Errorf("job %s is not complete", job.Name)
		}
	}
	if err := c.Get(ctx, client.ObjectKeyFromObject(pool), pool); err != nil {
		return err
	}
	if pool.Status.Available != seats {
		return fmt.Errorf("only %d seats came back", pool.Status.Available)
	}
	return nil
}
