package faults_test

import (
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// A slowStream is a watch whose events arrive late, as they do from a busy API server.
type slowStream struct{ http.ResponseWriter }

func (s slowStream) Write(event []byte) (int, error) {
	<-time.After(200 * time.Millisecond)
	return s.ResponseWriter.Write(event)
}

func (s slowStream) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func laggingPodWatch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/pods" && r.URL.Query().Get("watch") == "true" {
			w = slowStream{w}
		}
		next.ServeHTTP(w, r)
	})
}

func TestAClaimIsNotDeniedASeatThatWasFreedBeforeItAsked(t *testing.T) {
	s := scene.New(t, plane)
	s.StartManager(controlplane.ManagerOptions{Server: plane.NewProxy(laggingPodWatch)})
	pool := s.Pool(`{seats: 1}`)
	pod := s.Submit(s.NewPodFor(pool.Seats(1))).Granted()
	pool.Counts(1, 0)
	pod.Ends(corev1.PodSucceeded)
	if got := s.Ask(pool.Seats(1).OrFail()).Decided(); got != v1.ReasonGranted {
		t.Errorf("the pool was empty when the claim was made, and it says %s", got)
	}
}
