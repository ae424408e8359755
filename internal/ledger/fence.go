package ledger

import (
	"maps"
	"slices"
	"strings"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// A fence makes a pool with no stamp safe to grant from. Such a pool may have lost holds whose
// publishes are still in flight, so every request that they could land on is changed first.
type fence struct {
	// version is the one version of the pool that the fence is good for. A later one may have had
	// holds, and lost them again.
	version string
	// left are the requests that have not been seen to change.
	left []*Request
	// doubtful are holds for the requests that could not be changed. A publish to one may still land, so
	// it is counted as granted in full, on each of its choices.
	doubtful []*v1.Hold
}

// fenceWindow is how many requests a fence works on at once.
const fenceWindow = 64

// fencing reports whether the pool has a fence for its present version, finished or not.
func (p *pool) fencing() bool {
	return p.object != nil && p.trust.fence != nil && p.trust.fence.version == p.object.ResourceVersion
}

// fillFences gives each new fence the requests that its pool may have held, in queue order.
func (l *Ledger) fillFences(recounted []*v1.SeatPool) {
	fences := map[string]*fence{}
	for _, read := range recounted {
		if p := l.pool(read.Name); p.fencing() {
			fences[p.name] = p.trust.fence
		}
	}
	for _, r := range l.requests {
		if r.Asking && len(fences) > 0 {
			l.addToFences(r, fences)
		}
	}
	for _, f := range fences {
		slices.SortFunc(f.left, func(a, b *Request) int { return scheduler.QueueOrder(a.Request, b.Request) })
	}
}

// addToFences goes by the pools that a pod lists as well as by its claim's, since the claim that it was
// held on may be gone. A pod that lists none is older than that list, and may have been held anywhere.
func (l *Ledger) addToFences(r *Request, fences map[string]*fence) {
	pools := l.snapshot.PoolsOf(r.Request)
	if r.claimPools != nil {
		pools = slices.AppendSeq(pools, strings.SplitSeq(*r.claimPools, ","))
	} else if r.Claim != "" {
		pools = slices.AppendSeq(pools, maps.Keys(fences))
	}
	slices.Sort(pools)
	for _, name := range slices.Compact(pools) {
		if f := fences[name]; f != nil {
			f.left = append(f.left, r)
		}
	}
}

// advanceFence changes the next requests. A pod on a claim cannot be left in doubt: the claim may have
// been larger when the pod was held, and nothing says how large.
func (l *Ledger) advanceFence(p *pool) {
	f := p.trust.fence
	var open []*Request
	for len(f.left) > 0 && len(open) < fenceWindow {
		r := f.left[0]
		f.left = f.left[1:]
		switch {
		case l.requests[r.RequestRef] != r:
		case r.refusesCancel() && r.Claim == "" && len(f.doubtful) < v1.MaxHolds/2:
			if r.Valid() {
				hold := r.hold(r.Subject, r.grantsFor(r.Most(), nil))
				hold.Doubtful, f.doubtful = true, append(f.doubtful, hold)
			}
		default:
			l.cancel(r, p.name)
			open = append(open, r)
		}
	}
	f.left = slices.Concat(open, f.left)
}

func (r *Request) refusesCancel() bool { return r.attempt != nil && r.attempt.cancelRefused }

// wakeFences makes due the pools whose fence may be waiting for a request that has just changed.
func (l *Ledger) wakeFences() {
	for p := range l.recount.fencing {
		l.due[p] = true
	}
}
