package controller

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// rewatchBackoff is far shorter than client-go's 30 s: every moment without a watch is one in which
// freed seats stay idle.
func rewatchBackoff() *wait.Backoff {
	return &wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 1, Steps: 4, Cap: 2 * time.Second}
}

// watch keeps a Handler up to date until ctx ends. It uses a bare reflector, because an informer would
// keep a second, whole copy of every object and would hide the version of its snapshots.
func watch[O client.Object](ctx context.Context, r resource[O], handler *Handler[O]) {
	options := cache.ReflectorOptions{Name: r.plural, Backoff: rewatchBackoff()}
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			return listReduced(ctx, r, handler)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			options.Watch = true
			return r.get(options).Watch(ctx)
		},
	}
	cache.NewReflectorWithOptions(source, r.blank(), handlerStore[O]{handler}, options).RunWithContext(ctx)
}

// listReduced is the reflector's snapshot where the API server cannot stream one. The reflector's own
// list would hold every object whole, since it calls the Transformer only on a stream. Its options
// are not needed: a consistent list is as new as any version that it may ask for.
func listReduced[O client.Object](ctx context.Context, r resource[O], handler *Handler[O]) (runtime.Object, error) {
	list := &metav1.List{}
	version, err := r.list(ctx, func(object O) {
		list.Items = append(list.Items, runtime.RawExtension{Object: reduced{handler.observe(object)}})
	})
	list.ResourceVersion = version
	return list, err
}

// reduced lets an object that has been cut down be an item of a list.
type reduced struct{ observation }

func (reduced) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (r reduced) DeepCopyObject() runtime.Object { return r }

// handlerStore lets a reflector write to a Handler.
type handlerStore[O client.Object] struct{ handler *Handler[O] }

var _ cache.TransformingStore = handlerStore[client.Object]{}

func (s handlerStore[O]) Add(object any) error {
	return s.Update(object)
}

func (s handlerStore[O]) Update(object any) error {
	s.handler.Update(object.(O))
	return nil
}

func (s handlerStore[O]) Delete(object any) error {
	s.handler.Delete(object.(O))
	return nil
}

func (s handlerStore[O]) Replace(objects []any, version string) error {
	all := make([]observation, len(objects))
	for i, object := range objects {
		all[i] = s.reduce(object).observation
	}
	s.handler.replaceObserved(all, version)
	return nil
}

func (handlerStore[O]) Resync() error {
	return nil
}

// Transformer cuts objects down while a snapshot streams in, so that it is never in memory whole.
func (s handlerStore[O]) Transformer() cache.TransformFunc {
	return func(object any) (any, error) { return s.reduce(object), nil }
}

func (s handlerStore[O]) reduce(object any) reduced {
	if already, ok := object.(reduced); ok {
		return already
	}
	return reduced{s.handler.observe(object.(O))}
}
