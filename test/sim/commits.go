package main

import (
	"context"
	"reflect"
	"strings"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/controller"
)

// A commitLog follows one manager's pool writes from outside, to tell the checker which pools the
// manager may have set aside.
type commitLog struct {
	// inFlight is when each write that awaits its answer began, by pool.
	inFlight map[string][]time.Time
	// stamps has the stamp of each pool's last write, if that succeeded.
	stamps map[string]string
	// sent has every stamp that the manager has sent.
	sent map[string]bool
}

func newCommitLog() commitLog {
	return commitLog{map[string][]time.Time{}, map[string]string{}, map[string]bool{}}
}

// A loggedConnection notes each stamp that is sent.
type loggedConnection struct {
	connection
	log commitLog
}

func (c loggedConnection) WritePoolStatus(ctx context.Context, target controller.Target, status *v1.SeatPoolStatus) (*v1.SeatPool, error) {
	c.log.sent[status.Ledger.Stamp] = true
	return c.connection.WritePoolStatus(ctx, target, status)
}

func (l commitLog) begin(queue string, now time.Time) {
	if pool, ok := strings.CutPrefix(queue, commitQueue); ok {
		l.inFlight[pool] = append(l.inFlight[pool], now)
	}
}

func (l commitLog) end(queue string) {
	if pool, ok := strings.CutPrefix(queue, commitQueue); ok {
		l.inFlight[pool] = l.inFlight[pool][:len(l.inFlight[pool])-1] // The oldest stays, which errs towards slow.
	}
}

// answered takes a write that stored no new stamp of the manager's for a failure: it only said why the
// pool is stalled.
func (l commitLog) answered(before, after *v1.SeatPool, err error) {
	delete(l.stamps, before.Name)
	if err == nil && l.sent[after.Status.Ledger.Stamp] && after.Status.Ledger.Stamp != before.Status.Ledger.Stamp {
		l.stamps[before.Name] = after.Status.Ledger.Stamp
	}
}

// slowPools is every pool but those whose ledger the manager wrote last, and has not tried to write since.
// A write that begins at this very instant comes of the same decision.
func (l commitLog) slowPools(w *world) (slow []string) {
	for _, name := range poolNames() {
		pool, exists := w.store.objects[key{reflect.TypeFor[*v1.SeatPool](), "", name}].(*v1.SeatPool)
		writing := len(l.inFlight[name]) > 0 && l.inFlight[name][0].Before(w.now)
		if !exists || writing || l.stamps[name] == "" || l.stamps[name] != pool.Status.Ledger.Stamp {
			slow = append(slow, name)
		}
	}
	return slow
}
