package main

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"seatgate.dev/seatgate/test/controlplane"
)

// A mishap is a way to mistreat a request on its way to next.
type mishap func(next http.Handler, w http.ResponseWriter, r *http.Request)

// A network lies between the managers and the API server.
type network struct {
	mu      sync.Mutex
	random  *rand.Rand
	mishap  mishap // befalls one write in four
	stalled string // the resource whose watches deliver nothing
	resumed context.Context
	expired bool // watches cannot resume where they left off
	watches context.Context
	cut     context.CancelFunc
}

func newNetwork(random *rand.Rand) *network {
	n := &network{random: random}
	n.watches, n.cut = context.WithCancel(context.Background())
	return n
}

func (n *network) set(change func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change()
}

// carry is the proxy's middleware.
func (n *network) carry(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { n.fate(r)(next, w, r) })
}

func (n *network) fate(r *http.Request) mishap {
	n.mu.Lock()
	defer n.mu.Unlock()
	query := r.URL.Query()
	switch {
	case query.Get("watch") == "true" && n.expired && !query.Has("sendInitialEvents"):
		return expire
	case query.Get("watch") == "true":
		return n.watchUntil(n.watches)
	case r.Method != http.MethodGet && n.mishap != nil && n.random.IntN(4) == 0:
		return n.mishap
	}
	return http.Handler.ServeHTTP
}

func (n *network) watchUntil(cut context.Context) mishap {
	return func(next http.Handler, w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(cut, cancel)()
		defer func() { _ = recover() }() // The proxy would abort the stream. Ended in order, it is resumed.
		next.ServeHTTP(stallingWriter{w, n, path.Base(r.URL.Path)}, r.WithContext(ctx))
	}
}

// cutWatches ends every open watch.
func (n *network) cutWatches() {
	n.set(func() {
		n.cut()
		n.watches, n.cut = context.WithCancel(context.Background())
	})
}

// stall holds back the watch events of one resource until ctx ends.
func (n *network) stall(ctx context.Context, resource string) {
	n.set(func() { n.stalled, n.resumed = resource, ctx })
	<-ctx.Done()
}

type stallingWriter struct {
	http.ResponseWriter
	network  *network
	resource string
}

func (w stallingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w stallingWriter) Write(event []byte) (int, error) {
	w.network.mu.Lock()
	stalled, resumed := w.network.stalled == w.resource, w.network.resumed
	w.network.mu.Unlock()
	if stalled {
		<-resumed.Done()
	}
	return w.ResponseWriter.Write(event)
}

const holdUp = 500 * time.Millisecond

func delay(next http.Handler, w http.ResponseWriter, r *http.Request) {
	pause(r.Context(), holdUp)
	next.ServeHTTP(w, r)
}

func refuse(_ http.Handler, w http.ResponseWriter, _ *http.Request) {
	controlplane.Refuse(w, apierrors.NewServiceUnavailable("refused by the chaos proxy"))
}

func expire(_ http.Handler, w http.ResponseWriter, _ *http.Request) {
	controlplane.Refuse(w, apierrors.NewResourceExpired("too old resource version"))
}

func dropAnswer(next http.Handler, _ http.ResponseWriter, r *http.Request) {
	next.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// landLate answers with a timeout, and passes the write on afterwards.
func landLate(next http.Handler, w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A write cut short is one more that fails.
	late := r.Clone(context.Background())
	late.Body = io.NopCloser(bytes.NewReader(body))
	time.AfterFunc(holdUp, func() { next.ServeHTTP(httptest.NewRecorder(), late) })
	controlplane.Refuse(w, apierrors.NewTimeoutError("held by the chaos proxy", 0))
}
