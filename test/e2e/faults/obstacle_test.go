package faults_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// An obstacle is a proxy's middleware that stands in the way of some writes while it is up.
type obstacle struct {
	current atomic.Pointer[obstruction]
	// met counts the writes that it has stood in the way of, and abandoned those whose sender gave up.
	met, abandoned atomic.Int32
}

type obstruction struct {
	matches func(*http.Request) bool
	// answer is what the writes are told. Without one they hang.
	answer  apierrors.APIStatus
	removed chan struct{}
}

// startObstructed runs a manager whose writes pass an obstacle, which is not yet up.
func startObstructed(t *testing.T, s *scene.Scene) (*obstacle, *controlplane.Manager) {
	t.Helper()
	o := &obstacle{}
	return o, s.StartManager(o.options(s))
}

func (o *obstacle) options(s *scene.Scene) controlplane.ManagerOptions {
	return controlplane.ManagerOptions{Server: s.Plane.NewProxy(o.middleware)}
}

func (o *obstacle) refuse(matches func(*http.Request) bool, answer apierrors.APIStatus) {
	o.current.Store(&obstruction{matches: matches, answer: answer, removed: make(chan struct{})})
}

func (o *obstacle) hang(matches func(*http.Request) bool) { o.refuse(matches, nil) }

// remove lets all writes through, those that hang included.
func (o *obstacle) remove() { close(o.current.Swap(nil).removed) }

func (o *obstacle) awaitWrite(s *scene.Scene) {
	s.Eventually(func() error { return scene.Expect(o.met.Load() > 0, "no write has met the obstacle") })
}

func (o *obstacle) middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current := o.current.Load()
		if current == nil || r.Method == http.MethodGet || !current.matches(r) {
			next.ServeHTTP(w, r)
			return
		}
		o.met.Add(1)
		if current.answer != nil {
			controlplane.Refuse(w, current.answer)
			return
		}
		select {
		case <-current.removed:
			next.ServeHTTP(w, r)
		case <-r.Context().Done():
			o.abandoned.Add(1)
		}
	})
}

// to matches the writes to the pools, claims and pods whose name starts with prefix. All of a scene's
// names start with its namespace.
func to(prefix string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		return strings.Contains(r.URL.Path, "/seatpools/"+prefix) || toRequests(prefix)(r)
	}
}

// toRequests is like to, and leaves the pools out.
func toRequests(prefix string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		return strings.Contains(r.URL.Path, "/seatclaims/"+prefix) || strings.Contains(r.URL.Path, "/pods/"+prefix)
	}
}

func forbidden() apierrors.APIStatus {
	return apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("a policy denies this write"))
}
