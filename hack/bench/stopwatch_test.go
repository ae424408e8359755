package main

import (
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

// The clock is synctest's, so no real time passes.
func TestTheManagersShareLeavesOutTheAPIServersTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s stopwatch
		pass := func(ms int) { pause(t.Context(), time.Duration(ms)*time.Millisecond) }
		call := func(path string) {
			defer s.beginCall(path)()
			pass(100)
		}
		watch := &podWatch{ResponseWriter: httptest.NewRecorder(), stopwatch: &s}
		send := func(text string) { _, _ = watch.Write([]byte(text)) }

		s.reset("probe-1")
		send(`{"name":"another"}`)
		pass(100)
		send(`{"name":"pro`)
		send(`be-1"}`)
		pass(3)
		call("/seatpools/other/status/")
		pass(4)
		if _, measured := s.untilGrant(); measured {
			t.Error("a pod that was never written to counts as granted")
		}
		call("/namespaces/probe/pods/probe-1/")
		pass(100)
		call("/seatpools/other/status/")
		if share, measured := s.untilGrant(); !measured || share != 7*time.Millisecond {
			t.Errorf("the share is %s (measured: %t), want the 3 ms and 4 ms before the two calls", share, measured)
		}
	})
}
