package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

// stallLimit is how long a system may take over its next grant.
const stallLimit = 90 * time.Second

// hasSeat reports whether a pod or a claim has its seat, as any client of the API would judge it.
func hasSeat(object runtime.Object) bool {
	switch request := object.(type) {
	case *corev1.Pod:
		return len(request.Spec.SchedulingGates) == 0 && request.Status.Phase != corev1.PodSucceeded
	case *v1.SeatClaim:
		return request.Status.Phase == v1.PhaseGranted
	}
	return false
}

// A grant is a request that was seen to get its seat.
type grant struct {
	namespace, name string
	at              time.Time
}

// An observer watches the requests of one namespace, or of all, from outside the system under test.
// Their names must differ.
type observer struct {
	mu sync.Mutex
	// changed is closed, and replaced, at each grant.
	changed chan struct{}
	grants  []grant
	holding map[string]bool
	peak    int
	ended   chan struct{}
}

// observe watches the objects of list's kind, from now until ctx ends.
func observe(ctx context.Context, c client.WithWatch, namespace string, list client.ObjectList) (*observer, error) {
	if err := c.List(ctx, list, client.InNamespace(namespace), client.Limit(1)); err != nil {
		return nil, err
	}
	events, err := watchtools.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return c.Watch(ctx, list, &client.ListOptions{Namespace: namespace, Raw: &options})
		},
	})
	if err != nil {
		return nil, err
	}
	o := &observer{holding: map[string]bool{}, changed: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		defer close(o.ended)
		for event := range events.ResultChan() {
			o.see(event)
		}
	}()
	return o, nil
}

func (o *observer) see(event watch.Event) {
	request, ok := event.Object.(client.Object)
	if !ok {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	switch name := request.GetName(); {
	case event.Type == watch.Deleted || !hasSeat(request):
		delete(o.holding, name)
	case !o.holding[name]:
		o.holding[name] = true
		o.peak = max(o.peak, len(o.holding))
		o.grants = append(o.grants, grant{namespace: request.GetNamespace(), name: name, at: time.Now()})
		close(o.changed)
		o.changed = make(chan struct{})
	}
}

// awaitGrant returns the nth grant, counting from 1, once it has been seen.
func (o *observer) awaitGrant(ctx context.Context, n int) (grant, error) {
	for {
		o.mu.Lock()
		grants, changed := o.grants, o.changed
		o.mu.Unlock()
		if len(grants) >= n {
			return grants[n-1], nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return grant{}, context.Cause(ctx)
		case <-o.ended:
			return grant{}, fmt.Errorf("the watch ended after %d of %d grants", len(grants), n)
		case <-time.After(stallLimit):
			return grant{}, fmt.Errorf("no grant for %s, after %d of %d", stallLimit, len(grants), n)
		}
	}
}

// counts returns how many requests have been granted, hold a seat now, and held one at once.
func (o *observer) counts() (granted, holding, peak int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.grants), len(o.holding), o.peak
}
