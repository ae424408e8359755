package main

import (
	"reflect"
	"strings"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

// A commitLog follows one manager's pool writes from outside, to tell the checker which pools the
// manager may have set aside.
type commitLog struct {
	// inFlight is when each write that awaits its answer began, by pool.
	inFlight map[string][]time.Time
	// stamps has the stamp of each pool's last write, if that succeeded.
	stamps map[string]string
}

func newCommitLog() commitLog { return commitLog{map[string][]time.Time{}, map[string]string{}} }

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

func (l commitLog) answered(pool string, stored *v1.SeatPool, err error) {
	if delete(l.stamps, pool); err == nil {
		l.stamps[pool] = stored.Status.Ledger.Stamp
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
