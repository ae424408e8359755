package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/kube"
	"seatgate.dev/seatgate/test/checker"
	"seatgate.dev/seatgate/test/controlplane"
)

const (
	registry = "/registry/"
	// lag bounds how far a manager's watches fall behind: a frozen process, then a watch's backoff.
	lag = 90 * time.Second
	// skew bounds how long a write takes to reach the checker, across a restart of etcd.
	skew = 10 * time.Second
)

// A history feeds the checker from etcd itself. That is the one place that has every kind in one
// order, and it has no gap when the API server restarts.
type history struct {
	etcd    *etcd.Client
	decoder runtime.Decoder

	mu         sync.Mutex
	checker    *checker.Checker
	revision   int64
	violations int
	writes     tally // by kind
	err        error
	watchers   map[string]func(client.Object) // by name
}

func dialEtcd(url string) (*etcd.Client, error) {
	return etcd.New(etcd.Config{Endpoints: []string{url}, Logger: zap.NewNop()})
}

func followHistory(ctx context.Context, url string) (*history, error) {
	connection, err := dialEtcd(url)
	if err != nil {
		return nil, err
	}
	h := &history{
		etcd:     connection,
		decoder:  serializer.NewCodecFactory(kube.NewScheme()).UniversalDeserializer(),
		checker:  checker.New(skew),
		watchers: map[string]func(client.Object){},
	}
	if err := h.readPresent(ctx); err != nil {
		h.close()
		return nil, err
	}
	go h.follow(connection.Watch(ctx, "", etcd.WithPrefix(), etcd.WithRev(h.revision+1)))
	return h, nil
}

// readPresent shows the checker what the store holds already.
func (h *history) readPresent(ctx context.Context) error {
	present, err := h.etcd.Get(ctx, registry, etcd.WithPrefix())
	if err != nil {
		return err
	}
	h.revision = present.Header.Revision
	for _, entry := range present.Kvs {
		err = errors.Join(err, h.observe(&etcd.Event{Kv: entry}))
	}
	return err
}

func (h *history) close() { _ = h.etcd.Close() }

func (h *history) head(ctx context.Context) (int64, error) {
	response, err := h.etcd.Get(ctx, registry)
	if err != nil {
		return 0, err
	}
	return response.Header.Revision, nil
}

func (h *history) follow(watch etcd.WatchChan) {
	for response := range watch {
		h.mu.Lock()
		h.err = errors.Join(h.err, response.Err())
		for _, event := range response.Events {
			h.err = errors.Join(h.err, h.advance(event.Kv.ModRevision), h.observe(event))
		}
		h.mu.Unlock()
	}
}

// advance fails on a gap. The writes of one transaction share a revision.
func (h *history) advance(to int64) error {
	from := h.revision
	if h.revision = to; to != from && to != from+1 {
		return fmt.Errorf("the history jumps from revision %d to %d", from, to)
	}
	return nil
}

func (h *history) observe(event *etcd.Event) error {
	object, deleted := objectAt(string(event.Kv.Key)), event.Type == etcd.EventTypeDelete
	if object == nil {
		return nil
	}
	if !deleted {
		if err := runtime.DecodeInto(h.decoder, event.Kv.Value, object); err != nil {
			return err
		}
	}
	h.writes.add(reflect.TypeOf(object).Elem().Name())
	object.SetResourceVersion(strconv.FormatInt(event.Kv.ModRevision, 10))
	h.record(h.checker.Observe(checker.Event{Object: object, Deleted: deleted, At: time.Now(), Lag: lag, SlowPools: []string{solver, tokens, served, roomy, desks}}))
	if notify := h.watchers[object.GetName()]; notify != nil && !deleted {
		notify(object)
	}
	return nil
}

// objectAt returns an empty object named after a key, or nil if the checker has no use for its kind.
func objectAt(key string) client.Object {
	resource, name, _ := strings.Cut(strings.TrimPrefix(key[min(len(key), len(registry)):], v1.GroupVersion.Group+"/"), "/")
	var object client.Object
	switch resource {
	case "seatpools":
		object = &v1.SeatPool{}
	case "seatclaims":
		object = &v1.SeatClaim{}
	case "seatreports":
		object = &v1.SeatReport{}
	case "pods":
		object = &corev1.Pod{}
	case "namespaces":
		object = &corev1.Namespace{}
	case "priorityclasses":
		object = &schedulingv1.PriorityClass{}
	default:
		return nil
	}
	object.SetName(name)
	if namespace, name, namespaced := strings.Cut(name, "/"); namespaced {
		object.SetNamespace(namespace)
		object.SetName(name)
	}
	return object
}

func (h *history) record(violations []checker.Violation) {
	for _, violation := range violations {
		h.violations++
		log.Printf("VIOLATION at revision %d: %s", h.revision, violation)
	}
}

// watch calls notify with every new version of the objects of one name, until stop is called.
func (h *history) watch(name string, notify func(client.Object)) (stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watchers[name] = notify
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.watchers, name)
	}
}

func (h *history) counts() (counts checker.Counts, violations int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.checker.Counts(), h.violations
}

// failure says why the history is incomplete, if it is.
func (h *history) failure() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.err
}

func (h *history) seen() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.revision
}

// catchUp returns once the checker has seen every write made before the call.
func (h *history) catchUp(ctx context.Context) error {
	head, err := h.head(ctx)
	if err != nil {
		return err
	}
	return controlplane.WaitFor(ctx, func(context.Context) error {
		if seen := h.seen(); seen < head {
			return fmt.Errorf("the checker is at revision %d of %d", seen, head)
		}
		return nil
	})
}

// compact makes etcd forget the revisions that the checker has seen.
func (h *history) compact(ctx context.Context) error {
	_, err := h.etcd.Compact(ctx, h.seen())
	return err
}

// unrest says what keeps the store from being as it must be at rest.
func (h *history) unrest() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if violations := h.atRest(); len(violations) > 0 {
		return fmt.Errorf("%d things are wrong at rest, such as %s", len(violations), violations[0])
	}
	return nil
}

// condemn counts all that unrest complains of as violations.
func (h *history) condemn() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.record(h.atRest())
}

func (h *history) atRest() []checker.Violation {
	return append(h.checker.AtRest(time.Now()), h.checker.Overdue(time.Time{}, time.Now())...)
}
