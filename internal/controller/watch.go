package controller

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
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
	cache.NewReflectorWithOptions(r.listWatch(), r.blank(), handlerStore[O]{handler}, options).RunWithContext(ctx)
}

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
		all[i] = s.observe(object)
	}
	s.handler.replaceObserved(all, version)
	return nil
}

func (handlerStore[O]) Resync() error {
	return nil
}

// Transformer cuts objects down while a snapshot streams in, so that it is never in memory whole.
func (s handlerStore[O]) Transformer() cache.TransformFunc {
	return func(object any) (any, error) { return s.observe(object), nil }
}

func (s handlerStore[O]) observe(object any) observation {
	if observed, ok := object.(observation); ok {
		return observed
	}
	return s.handler.observe(object.(O))
}
