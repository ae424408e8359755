package scheduler

import (
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
)

// A share is what a claim, or a pod that runs on no claim, adds to its holder in one pool. The holder
// uses the largest of its shares.
type share struct {
	v1.PoolSeats
	subject string
	// assumed is true for a grant in flight, and standing if the request is not expected to end.
	assumed, stuck, terminating, standing bool
	run                                   run
}

// equalShares are counted together, so that the ten-thousandth pod of a group costs what the second did.
type equalShares struct {
	share
	count int64
}

// paid reports whether other requests may rely on a share. A grant in flight may come to nothing, and
// need not have been committed to all its pools.
func (sh share) paid() bool { return !sh.assumed && !sh.terminating }

// SharedHolder returns the group, or the machine of a granted claim, that r shares a pool's seats with.
func (r *Request) SharedHolder(pool string) (v1.RequestRef, bool) {
	if grant, _ := r.grantIn(pool); grant.Machine != "" {
		return machineRef(r.Namespace, grant.Machine), true
	}
	return r.groupKey().RequestRef, r.Group != ""
}

// keyOf names the holder of one pool of a grant to r.
func (s *Snapshot) keyOf(r *Request, pool, machine string) holderKey {
	switch {
	case machine != "":
		return s.machineKey(Owner{r.Namespace, r.Subject}, machine, pool)
	case r.Group != "":
		return r.groupKey()
	}
	return r.ownKey()
}

// keyIn names the holder of the seats that r has or would get in a pool.
func (s *Snapshot) keyIn(r *Request, pool string) holderKey {
	return s.keyOf(r, pool, s.machineIn(r, pool))
}

// countShares adds a grant to its holders, or with a sign of -1 takes it out. sh says how far the grant has got.
func (s *Snapshot) countShares(r *Request, grants []v1.Grant, sh share, sign int64) {
	var holders []*holder
	if r.Kind == v1.KindClaim { // Its pods are counted by what it asks for, even if it has no share.
		holders = append(holders, s.holder(r.ownKey()))
	}
	sh.subject, sh.terminating, sh.standing = r.Subject, r.terminating, r.longRunning || r.Growing()
	for _, grant := range grants {
		h := s.holder(s.keyOf(r, grant.Pool, grant.Machine))
		sh.PoolSeats = v1.PoolSeats{Pool: grant.Pool, Seats: grant.Seats}
		h.countShare(sh, sign)
		if !slices.Contains(holders, h) {
			holders = append(holders, h)
		}
	}
	for _, h := range holders {
		s.recharge(h)
	}
}

func (h *holder) countShare(sh share, count int64) {
	switch i := slices.IndexFunc(h.shares, func(equal equalShares) bool { return equal.share == sh }); {
	case i < 0:
		h.shares = append(h.shares, equalShares{sh, count})
	case h.shares[i].count+count == 0:
		h.shares = slices.Delete(h.shares, i, i+1)
	default:
		h.shares[i].count += count
	}
}

// largest returns, in each pool, the largest of some of a holder's shares.
func (h *holder) largest(counts func(share) bool) (seats Seats) {
	for _, sh := range h.shares {
		if counts(sh.share) && sh.Seats > seats.In(sh.Pool) {
			seats = seats.Union(Seats{sh.PoolSeats})
		}
	}
	return seats
}

// firstRun returns the run that a new pod of a group would join. A grant in flight counts, so that the group
// has one choice from its first hold on.
func (h *holder) firstRun() run {
	first := noRun
	for _, sh := range h.shares {
		if !sh.terminating && sh.run.before(first) {
			first = sh.run
		}
	}
	return first
}

// indexMember enters a request under the group or the machines that it holds seats of, or takes it out.
func (s *Snapshot) indexMember(r *Request, present bool) {
	for _, part := range r.Has {
		if holder, shared := r.SharedHolder(part.Pool); shared {
			s.members.set(holder, r, present)
		}
	}
}

// sharedKeys names the holders that a waiting request would share with others.
func (s *Snapshot) sharedKeys(r *Request) (keys []holderKey) {
	for _, pool := range r.Pools() {
		if key := s.keyIn(r, pool); key != r.ownKey() {
			keys = append(keys, key)
		}
	}
	return slices.Compact(keys)
}
