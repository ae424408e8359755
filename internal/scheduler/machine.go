package scheduler

import (
	"maps"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// machineIn returns the machine that a claim is counted under in a pool, if any. Once it has been granted,
// only the record of that counts.
func (s *Snapshot) machineIn(r *Request, pool string) string {
	if grant, granted := r.grantIn(pool); granted {
		return grant.Machine
	}
	if p := s.pools[pool]; p.exists() && p.rules.CountBy == v1.CountByMachine {
		return r.machine
	}
	return ""
}

func (r *Request) grantIn(pool string) (v1.Grant, bool) {
	for _, grant := range r.granted {
		if grant.Pool == pool {
			return grant, true
		}
	}
	return v1.Grant{}, false
}

// onMachine reports whether any of a claim's seats are counted under a machine.
func (r *Request) onMachine() bool {
	return slices.ContainsFunc(r.granted, func(grant v1.Grant) bool { return grant.Machine != "" })
}

func machineRef(namespace, machine string) v1.RequestRef {
	return v1.RequestRef{Kind: v1.KindMachine, Namespace: namespace, Name: machine}
}

// machineKey names a machine's holder in one pool. A subject with an allowance or a limit has one of its
// own, or another subject could be left holding a seat that was granted under that rule.
func (s *Snapshot) machineKey(o Owner, machine, pool string) holderKey {
	if p := s.pools[pool]; p.exists() && !p.rules.singlesOut(o) {
		o.Subject = ""
	}
	return holderKey{machineRef(o.Namespace, machine), o.Subject, pool}
}

// singlesOut reports whether a subject has an allowance or a limit of its own.
func (r *rules) singlesOut(o Owner) bool {
	_, limited := r.limitOn(o.subject())
	return limited || r.allowances[o.subject()] > 0
}

// regroupMachines moves each share of a machine to the holder that a pool's new rules give it.
func (s *Snapshot) regroupMachines(p *pool) {
	for _, from := range slices.Collect(maps.Keys(p.holders)) {
		if from.key.Kind != v1.KindMachine {
			continue
		}
		for _, equal := range slices.Clone(from.shares) {
			if to := s.holder(s.machineKey(Owner{from.key.Namespace, equal.subject}, from.key.Name, p.name)); to != from {
				to.countShare(equal.share, equal.count)
				from.countShare(equal.share, -equal.count)
				s.recharge(to)
				s.recharge(from)
			}
		}
	}
}
