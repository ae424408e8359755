package main

import (
	"strings"
	"sync"
	"time"
)

// A stopwatch measures the manager's own share of one request's time. It starts when the manager is
// sent the pod, and is paused while the manager has a call for that pod or its pool in flight. What
// is left is time in which the request waited for the manager, however slow the API server was.
type stopwatch struct {
	mu       sync.Mutex
	pod      string
	inFlight int
	// updated is when elapsed was last brought up to date. It is zero until the start.
	updated time.Time
	elapsed time.Duration
	// atLastWrite is elapsed when the latest write to the pod began, if written is true.
	atLastWrite time.Duration
	written     bool
}

// reset prepares to time a pod that is about to be created. Calls that are in flight still count.
func (s *stopwatch) reset(pod string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pod, s.updated, s.elapsed, s.written = pod, time.Time{}, 0, false
}

func (s *stopwatch) timedPod() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pod
}

// start does nothing if the pod has been sent before.
func (s *stopwatch) start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.updated.IsZero() {
		s.updated = time.Now()
	}
}

// beginCall notes the start of a call to a path, and returns the function that notes its end.
func (s *stopwatch) beginCall(path string) (end func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.update()
	s.inFlight++
	if !s.updated.IsZero() && strings.Contains(path, "/pods/"+s.pod+"/") {
		s.atLastWrite, s.written = s.elapsed, true
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.update()
		s.inFlight--
	}
}

func (s *stopwatch) update() {
	if s.updated.IsZero() {
		return
	}
	now := time.Now()
	if s.inFlight == 0 {
		s.elapsed += now.Sub(s.updated)
	}
	s.updated = now
}

// untilGrant returns the share of a pod that has been granted. The grant is the last write to it, and
// the time after that belongs to the API server and the driver's watch.
func (s *stopwatch) untilGrant() (share time.Duration, measured bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.atLastWrite, s.written
}

// untilNow returns the share of a pod that still waits.
func (s *stopwatch) untilNow() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.update()
	return s.elapsed
}
