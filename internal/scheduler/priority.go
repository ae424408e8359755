package scheduler

import (
	v1 "seatgate.dev/seatgate/api/v1"
)

// PriorityClass is what the rules need of a Kubernetes PriorityClass.
type PriorityClass struct {
	Value         int32
	GlobalDefault bool
}

// SetPriorityClass adds or replaces a PriorityClass.
func (s *Snapshot) SetPriorityClass(name string, class PriorityClass) {
	s.priorities[name] = class
	s.requeueClaims()
}

// DeletePriorityClass removes a PriorityClass.
func (s *Snapshot) DeletePriorityClass(name string) {
	delete(s.priorities, name)
	s.requeueClaims()
}

func (s *Snapshot) requeueClaims() {
	var claims []*Request
	for ref, r := range s.requests {
		if ref.Kind == v1.KindClaim && r.Asking {
			claims = append(claims, r)
		}
	}
	s.requeue(claims...)
}

// priorityOf resolves a class as Kubernetes does for a pod: no name means the global default, and
// of several defaults the lowest.
func (s *Snapshot) priorityOf(name string) int32 {
	if name != "" {
		return s.priorities[name].Value
	}
	var chosen PriorityClass
	for _, class := range s.priorities {
		if class.GlobalDefault && (!chosen.GlobalDefault || class.Value < chosen.Value) {
			chosen = class
		}
	}
	return chosen.Value
}
