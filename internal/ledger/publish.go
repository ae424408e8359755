package ledger

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// publish writes each grant of a pool to its claim or pod, once all its pools have stored its hold. It
// cancels those that cannot get that far.
func (l *Ledger) publish(p *pool) {
	for _, g := range p.grantsThat(func(g *pendingGrant) bool { return !g.request.busy() }) {
		if slices.ContainsFunc(g.pools, func(p *pool) bool { return (p.object == nil || p.setAside) && !g.in(p, stored, unstored) }) {
			l.withdraw(g)
		}
		r := g.request
		claimGone := r.Claim != "" && !l.snapshot.Request(r.ClaimRef()).Granted()
		switch {
		case g.failed() || claimGone || r.attempt != nil && r.attempt.refused:
			l.cancel(r, g.hold.Seats[0].Pool)
		case g.committed():
			l.write(l.publication(r, g.hold))
		}
	}
}

func (l *Ledger) publication(r *Request, hold *v1.Hold) Write {
	seats := scheduler.SeatsOf(hold.Seats)
	w := Write{Purpose: Publish, Request: r, Pools: seats.Pools()}
	if r.Kind == v1.KindClaim {
		w.Status = l.answer(r, v1.PhaseGranted, hold.Seats, l.snapshot.GrantedReason(r.Request))
	} else {
		w.Mark = &v1.Mark{Seats: seats, Subject: hold.Subject, At: metav1.NewTime(l.snapshot.GrantTime(r.Request, seats))}
		w.Server = l.snapshot.ServerOf(seats)
	}
	return w
}

func (l *Ledger) withdraw(g *pendingGrant) {
	g.withdrawn = true
	l.countHolds(g.request.RequestRef)
}

// cancel moves a request past its present version, so that no hold on that can be published. The nonce
// is fresh because a write that changes nothing would keep the version.
func (l *Ledger) cancel(r *Request, pool string) {
	l.write(Write{Purpose: Cancel, Request: r, Pools: []string{pool}, Nonce: l.nonce()})
}
