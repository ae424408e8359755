// Package recorder tells people what the controller does, in log lines, events and metrics.
package recorder

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
	"seatgate.dev/seatgate/internal/metrics"
	"seatgate.dev/seatgate/internal/scheduler"
)

// Recorder implements controller.Recorder.
type Recorder struct {
	Log     logr.Logger
	Events  []record.EventRecorder
	Metrics *metrics.Metrics
	Clock   clock.PassiveClock
}

// Holding writes one line for each pool in which a holder got or gave back seats.
func (rec *Recorder) Holding(r *ledger.Request, before, after scheduler.Seats) {
	now := rec.Clock.Now()
	for _, part := range after {
		if gained := part.Seats - before.In(part.Pool); gained > 0 {
			rec.granted(r, part.Pool, gained, len(before) == 0, now)
		}
	}
	for _, part := range before {
		if freed := part.Seats - after.In(part.Pool); freed > 0 {
			line := describe(r, part.Pool, freed)
			if !r.GrantedAt.IsZero() {
				line = append(line, "heldSeconds", seconds(now.Sub(r.GrantedAt)))
			}
			rec.Log.Info("Released", line...)
		}
	}
}

// granted times only a first grant: when a claim asked to grow is not on record.
func (rec *Recorder) granted(r *ledger.Request, pool string, seats int32, first bool, now time.Time) {
	line := describe(r, pool, seats)
	rec.Metrics.Granted(pool)
	if first {
		rec.Metrics.Waited(pool, r.Waited(now))
		line = append(line, "waitedSeconds", seconds(r.Waited(now)))
	}
	rec.Log.Info("Granted", line...)
}

func describe(r *ledger.Request, pool string, seats int32) []any {
	line := []any{"kind", r.Kind, "namespace", r.Namespace, "name", r.Name, "subject", r.Subject, "pool", pool, "seats", seats}
	if r.Claim != "" {
		line = append(line, "claim", r.Claim)
	}
	if holder, shared := r.SharedHolder(pool); shared {
		line = append(line, strings.ToLower(string(holder.Kind)), holder.Name)
	}
	return line
}

func seconds(d time.Duration) float64 {
	return float64(d.Milliseconds()) / 1000
}

// Wrote reports a write to a request. A grant gets no event, which would be a third write.
func (rec *Recorder) Wrote(w ledger.Write, err error) {
	switch {
	case errors.Is(err, context.Canceled):
	case err != nil:
		rec.Log.Error(err, "Cannot write to a request; it will be tried again", "request", w.Request.String(), "purpose", w.Purpose)
		rec.emit(reference(w.Request), corev1.EventTypeWarning, scheduler.Reason{
			Code: "GrantFailed", Message: "Seatgate could not write to this object and will try again: " + err.Error(),
		})
	case w.Purpose == ledger.Deny:
		rec.denied(w)
	case w.Reason.Code == v1.ReasonPoolNotFound: // It is most often a misspelt name, which waiting will not mend.
		rec.emit(reference(w.Request), corev1.EventTypeWarning, w.Reason)
	case w.Purpose == ledger.Explain && w.Request.Kind == v1.KindPod:
		rec.emit(reference(w.Request), corev1.EventTypeNormal, w.Reason)
	}
}

func (rec *Recorder) denied(w ledger.Write) {
	rec.Metrics.Denied(w.Pools, w.Reason.Code)
	if w.Request.Kind == v1.KindPod {
		rec.emit(reference(w.Request), corev1.EventTypeWarning, w.Reason)
	}
}

// Committed reports a write of a pool's status.
func (rec *Recorder) Committed(before, after *v1.SeatPool, err error) {
	switch {
	case err == nil:
		rec.announceConditions(before, after)
	case apierrors.IsConflict(err):
		rec.Metrics.Conflicted(before.Name)
		rec.Log.V(1).Info("Lost a race for a pool; deciding again", "pool", before.Name)
	case !apierrors.IsNotFound(err) && !errors.Is(err, context.Canceled):
		rec.Log.Error(err, "Cannot write a pool's status; it will be tried again", "pool", before.Name)
	}
}

// Recounted reports the end of a recount.
func (rec *Recorder) Recounted(err error) {
	if err == nil {
		rec.Log.V(1).Info("Recounted")
	} else if !errors.Is(err, context.Canceled) {
		rec.Log.Error(err, "Cannot recount; it will be tried again")
	}
}

// Panicked reports a panic that has stopped a pool.
func (rec *Recorder) Panicked(p ledger.Panic) {
	rec.Log.Error(p.Err, "Stopped a pool after an internal error; it grants nothing until the manager restarts", "pool", p.Pool)
}

// RoundTook reports the length of a round.
func (rec *Recorder) RoundTook(d time.Duration) { rec.Metrics.RoundTook(d) }
