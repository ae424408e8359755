package main

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"seatgate.dev/seatgate/test/controlplane"
)

// callLatency stands for the network and the disks of a real cluster.
const callLatency = 30 * time.Millisecond

// A managerProxy stands between the manager and the API server in the isolation suite. It slows the
// manager's calls, and tells a stopwatch about those for pool B.
type managerProxy struct {
	statusDelayOfA atomic.Int64
	stopwatch      stopwatch
}

func (p *managerProxy) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		delay := callLatency
		switch path := r.URL.Path + "/"; {
		case path == "/api/v1/pods/" && r.URL.Query().Get("watch") == "true":
			w = &podWatch{ResponseWriter: w, stopwatch: &p.stopwatch}
		case strings.Contains(path, "/seatpools/"+poolA+"/") && controlplane.IsPoolStatusWrite(r):
			delay += time.Duration(p.statusDelayOfA.Load())
		case strings.Contains(path, "/seatpools/"+poolB+"/"), strings.Contains(path, "/namespaces/"+probeNamespace+"/pods/"):
			defer p.stopwatch.beginCall(path)()
		}
		pause(r.Context(), delay)
		next.ServeHTTP(w, r)
	})
}

// A podWatch passes the manager's watch of pods on, and starts the stopwatch when the timed pod is in it.
// Both JSON and protobuf carry a name as plain bytes.
type podWatch struct {
	http.ResponseWriter
	stopwatch *stopwatch
	// tail is the end of the last write, in case a name is split between two.
	tail []byte
}

func (w *podWatch) Write(data []byte) (int, error) {
	text, pod := slices.Concat(w.tail, data), w.stopwatch.timedPod()
	if pod != "" && bytes.Contains(text, []byte(pod)) {
		w.stopwatch.start()
	}
	w.tail = text[max(0, len(text)-len(pod)):]
	return w.ResponseWriter.Write(data)
}

// Unwrap lets the reverse proxy flush each event.
func (w *podWatch) Unwrap() http.ResponseWriter { return w.ResponseWriter }
