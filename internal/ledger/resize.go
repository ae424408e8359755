package ledger

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// needsResize reports whether a claim's status or its pods' marks may need a write that is no grant.
func (l *Ledger) needsResize(claim *Request) bool {
	return l.shrinking(claim) || l.unacknowledged(claim) || l.snapshot.HasMarksToChange(claim.Request)
}

func (l *Ledger) shrinking(claim *Request) bool {
	return claim.Granted() && claim.Has.Exceeds(claim.Wants)
}

// unacknowledged reports whether a claim has all it asks for, and its status does not say so yet.
func (l *Ledger) unacknowledged(claim *Request) bool {
	return claim.Granted() && !claim.Asking && claim.LastReason != l.snapshot.GrantedReason(claim.Request)
}

func (l *Ledger) setFreeing(claim *Request, freeing bool) {
	for _, p := range claim.trackedIn {
		if freeing && !claim.freeing {
			p.freeing++
		} else if !freeing && claim.freeing {
			p.freeing--
			l.due[p] = true
		}
	}
	claim.freeing = freeing
}

// resize takes one step towards what a claim asks for. Each mark is lowered once, and then the status.
// The pods' parts keep the rest counted until they end, with no further write.
func (l *Ledger) resize(_ *pool, claim *Request) {
	if g := l.grants[claim.RequestRef]; g != nil && g.request != nil {
		return
	}
	marking := l.changeMarks(claim)
	stalled := slices.ContainsFunc(claim.trackedIn, func(p *pool) bool { return p.setAside })
	l.setFreeing(claim, !stalled && (marking || l.shrinking(claim) && !claim.failing()))
	switch seats := claim.Has.AtMost(claim.Wants); {
	case marking || claim.trackedIn[0].inFlight[Resize] >= writeBudget:
	case l.shrinking(claim) && !l.freshlyCommitted(claim, Resize):
	case l.shrinking(claim) || l.unacknowledged(claim):
		l.write(l.restatement(claim, seats))
	}
}

// changeMarks reports whether some marks are still to be changed. Those of pods whose writes fail do
// not count: they keep their seats counted, and must not stop the rest.
func (l *Ledger) changeMarks(claim *Request) (underWay bool) {
	for running, seats := range l.snapshot.MarksToChange(claim.Request) {
		pod := l.requests[running.RequestRef]
		underWay = underWay || !pod.failing()
		if claim.trackedIn[0].inFlight[Mark] >= writeBudget || !pod.busy() && !l.freshlyCommitted(claim, Mark) {
			return true
		}
		mark := &v1.Mark{Seats: seats, Subject: claim.Subject, At: metav1.NewTime(pod.GrantedAt)}
		l.write(Write{Purpose: Mark, Request: pod, Pools: claim.Pools(), Mark: mark})
	}
	return underWay
}

// restatement returns the write that leaves a granted claim with seats. One that is growing in
// another pool keeps its conditions, which say why it waits.
func (l *Ledger) restatement(claim *Request, seats scheduler.Seats) Write {
	w := Write{Purpose: Resize, Request: claim, Status: claim.statusWith(claim.grantsFor(seats, nil))}
	if !claim.Asking {
		w.Status = l.answer(claim, v1.PhaseGranted, w.Status.Granted, l.snapshot.GrantedReason(claim.Request))
	}
	return w
}
