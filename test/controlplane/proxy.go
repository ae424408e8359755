package controlplane

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"

	v1 "seatgate.dev/seatgate/api/v1"
)

// NewProxy serves the API through middleware until the plane stops, and returns its URL, for
// ManagerOptions.Server or a config's Host. Requests keep their own credentials.
func (p *Plane) NewProxy(middleware func(next http.Handler) http.Handler) string {
	// Start has made and used all three, so none can fail now.
	target, urlErr := url.Parse(p.Config.Host)
	transport, transportErr := rest.TransportFor(rest.AnonymousClientConfig(p.Config))
	certificate, certErr := tls.LoadX509KeyPair(p.path(certFile), p.path(keyFile))
	utilruntime.Must(errors.Join(urlErr, transportErr, certErr))

	quiet := log.New(io.Discard, "", 0) // Broken connections are what a proxy is there to cause.
	proxy := httptest.NewUnstartedServer(middleware(&httputil.ReverseProxy{
		Rewrite:       func(request *httputil.ProxyRequest) { request.SetURL(target) },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      quiet,
	}))
	proxy.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	proxy.EnableHTTP2 = true
	proxy.Config.ErrorLog = quiet
	proxy.StartTLS()
	p.onStop(func() { _ = proxy.Config.Close() })
	return proxy.URL
}

// ConflictingPoolWrites is middleware that answers a share, from 0 to 1, of the writes to a pool's
// status with 409 Conflict, and does not pass them on. Which ones is random, from a fixed seed.
func ConflictingPoolWrites(share float64) func(next http.Handler) http.Handler {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 1))
	unlucky := func() bool {
		mu.Lock()
		defer mu.Unlock()
		return random.Float64() < share
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !IsPoolStatusWrite(r) || !unlucky() {
				next.ServeHTTP(w, r)
				return
			}
			pools := schema.GroupResource{Group: v1.GroupVersion.Group, Resource: "seatpools"}
			Refuse(w, apierrors.NewConflict(pools, path.Base(path.Dir(r.URL.Path)), errors.New("the object has been modified")))
		})
	}
}

// IsPoolStatusWrite reports whether r writes the status of a SeatPool.
func IsPoolStatusWrite(r *http.Request) bool {
	matched, _ := path.Match("/apis/"+v1.GroupVersion.String()+"/seatpools/*/status", r.URL.Path)
	return matched && r.Method != http.MethodGet
}

// Refuse answers a request with err, as the API server would.
func Refuse(w http.ResponseWriter, err apierrors.APIStatus) {
	status := err.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}
