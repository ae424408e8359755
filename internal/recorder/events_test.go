package recorder_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"

	"k8s.io/client-go/rest"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
	"seatgate.dev/seatgate/internal/recorder"
	"seatgate.dev/seatgate/internal/scheduler"
)

func TestMemoryDoesNotFollowThePodsThatWereToldToWait(t *testing.T) {
	stored := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		event, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		_, _ = w.Write(event)
		stored <- struct{}{}
	}))
	defer server.Close()
	events, err := recorder.NewEventRecorders(t.Context(), &rest.Config{Host: server.URL, QPS: -1}, "test")
	if err != nil {
		t.Fatal(err)
	}
	const pods = 5000 // More than the recorders remember.
	heapAfter := func(namespace string) int64 {
		for i := range pods {
			pod := &ledger.Request{Request: &scheduler.Request{RequestRef: v1.RequestRef{Kind: v1.KindPod, Namespace: namespace, Name: fmt.Sprint("pod-", i)}}}
			(&recorder.Recorder{Events: events}).Wrote(ledger.Write{Purpose: ledger.Explain, Request: pod, Reason: scheduler.Reason{Code: v1.ReasonQueued}}, nil)
			<-stored
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	if warm, later := heapAfter("one"), heapAfter("two"); later-warm > 300*pods {
		t.Errorf("the heap grew by %d bytes for each pod", (later-warm)/pods)
	}
}
