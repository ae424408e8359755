package main

import v1 "seatgate.dev/seatgate/api/v1"

func (w *world) machine() string { return oneOf(w, "desk", "desk", "Desk", "laptop") }

// createNeighbour makes a claim on the same machine and pool as another, for any subject and count.
func (w *world) createNeighbour() {
	claim := w.newClaim()
	claim.Name, claim.Spec.LeaseDuration = oneOf(w, "c3", "c4", "c5", "c6"), "1h"
	if others := list[*v1.SeatClaim](w.store); len(others) > 0 {
		other := oneOf(w, others...).DeepCopy()
		claim.Namespace, claim.Spec.Machine = other.Namespace, other.Spec.Machine
		claim.Spec.Pool, claim.Spec.With = other.Spec.Pool, oneOf(w, nil, other.Spec.With)
	}
	w.create(claim)
}

func (w *world) moveClaim() {
	editOne(w, func(claim *v1.SeatClaim) { claim.Spec.Machine = oneOf(w, w.machine(), w.machine(), "") })
}

func (w *world) editCountBy() {
	editOne(w, func(pool *v1.SeatPool) { pool.Spec.CountBy = oneOf(w, v1.CountByMachine, v1.CountByRequest) })
}

// editSubjectRules changes which subjects are counted apart on a machine.
func (w *world) editSubjectRules() {
	editOne(w, func(pool *v1.SeatPool) {
		pool.Spec.Allowances = oneOf(w, nil, nil, []v1.Allowance{{Namespace: "cae", Subject: "alice", Seats: 1}})
		pool.Spec.Limits = oneOf(w, nil, nil, []v1.Limit{{Namespace: v1.Each, Subject: oneOf(w, "bob", v1.Each), Seats: w.seats()}})
	})
}
