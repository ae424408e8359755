package metrics_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
	"seatgate.dev/seatgate/internal/metrics"
	"seatgate.dev/seatgate/internal/scheduler"
)

var nine = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

// reading returns metrics that read the pools from a variable.
func reading(pools *[]ledger.PoolStats) *metrics.Metrics {
	m := metrics.New()
	m.Stats = func() []ledger.PoolStats { return *pools }
	m.PendingCalls, m.WaitingForMissingPools = func() int { return 0 }, func() int { return 0 }
	return m
}

func pool(name string, byNamespace map[string]int64) ledger.PoolStats {
	return ledger.PoolStats{
		Pool:    &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: name}},
		Summary: scheduler.Summary{ByNamespace: byNamespace},
	}
}

func expectSeries(t *testing.T, m *metrics.Metrics, name string, want ...string) {
	t.Helper()
	text, err := testutil.CollectAndFormat(m, expfmt.TypeTextPlain, name)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for line := range strings.Lines(string(text)) {
		if series, ok := strings.CutPrefix(line, name); ok {
			got = append(got, strings.TrimSpace(series))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestADeletedPoolTakesAllItsSeriesAndNoOthers(t *testing.T) {
	pools := []ledger.PoolStats{pool("solver", map[string]int64{"cae": 3}), pool("mesher", nil)}
	m := reading(&pools)
	m.Granted("solver")
	m.Waited("solver", time.Minute)
	m.Denied([]string{"solver"}, v1.ReasonPoolExhausted)
	m.Conflicted("solver")
	m.Granted("mesher")
	m.Sample(nine, time.Second)
	expectSeries(t, m, "seatgate_grants_total", `{pool="mesher"} 1`, `{pool="solver"} 1`)

	pools = pools[1:]
	expectSeries(t, m, "seatgate_grants_total", `{pool="mesher"} 1`)
	pools = nil // As on a standby.
	ofTheManager := testutil.CollectAndCount(m, "seatgate_round_duration_seconds", "seatgate_pending_writes", "seatgate_missing_pool_requests")
	if left := testutil.CollectAndCount(m) - ofTheManager; left != 0 {
		t.Errorf("%d series are left with no pool", left)
	}
}

func TestARequestCannotMakeSeriesForAPoolThatDoesNotExist(t *testing.T) {
	pools := []ledger.PoolStats{pool("solver", nil)}
	m := reading(&pools)
	m.Denied([]string{"solver", "mistyped"}, v1.ReasonPoolNotFound)
	expectSeries(t, m, "seatgate_denials_total", `{pool="solver",reason="PoolNotFound"} 1`)
}

func TestSeatSecondsAddUpAndOutliveTheirHoldersByAnHour(t *testing.T) {
	const name = "seatgate_seat_seconds_total"
	pools := []ledger.PoolStats{pool("solver", map[string]int64{"cae": 3, "ci": 1})}
	m := reading(&pools)
	m.Sample(nine, 2*time.Second)
	pools[0] = pool("solver", map[string]int64{"cae": 5})
	m.Sample(nine.Add(time.Hour), time.Second)
	expectSeries(t, m, name, `{namespace="cae",pool="solver"} 11`, `{namespace="ci",pool="solver"} 2`)

	m.Sample(nine.Add(time.Hour+time.Second), time.Second)
	expectSeries(t, m, name, `{namespace="cae",pool="solver"} 16`)
}

func TestDriftKeepsOveruseAndWasteApart(t *testing.T) {
	pools := []ledger.PoolStats{pool("solver", nil)}
	pools[0].Report = &v1.SeatReportSpec{Drift: []v1.Drift{{Seats: 2, CheckedOut: 5}, {Seats: 16}, {Seats: 4, CheckedOut: 3}}}
	expectSeries(t, reading(&pools), "seatgate_pool_drift_seats", `{direction="over",pool="solver"} 3`, `{direction="unused",pool="solver"} 17`)
}
