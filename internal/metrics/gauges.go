package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
)

// gauges are read from the ledger at each scrape, so none can drift or outlive its pool.
type gauges struct {
	capacity, used, available, outside, waiting, stuck *prometheus.Desc
	condition, nextExpiry, drift, byNamespace          *prometheus.Desc
	queueDepth, pendingWrites, missingPools            *prometheus.Desc
}

func newGauges() gauges {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, append([]string{"pool"}, labels...), nil)
	}
	return gauges{
		capacity:      describe("seatgate_pool_capacity_seats", "Permanent seats plus the add-ons in force."),
		used:          describe("seatgate_pool_used_seats", "Seats held in this cluster."),
		available:     describe("seatgate_pool_available_seats", "Capacity less headroom, outside use and use."),
		outside:       describe("seatgate_pool_outside_seats", "Seats that the licence server has given to others."),
		waiting:       describe("seatgate_pool_waiting_requests", "Claims and pods that wait for seats."),
		queueDepth:    describe("seatgate_pool_queue_depth", "Every request in the pool's queue, with pods on its claims and those that will not wait."),
		pendingWrites: prometheus.NewDesc("seatgate_pending_writes", "API calls that rounds have asked for and that have had no answer.", nil, nil),
		missingPools:  prometheus.NewDesc("seatgate_missing_pool_requests", "Claims and pods that wait for a pool which does not exist, once for each such pool.", nil, nil),
		stuck:         describe("seatgate_pool_stuck_holds", "Grants that can be neither published nor cancelled."),
		condition:     describe("seatgate_pool_condition", "1 if the pool's condition is true, else 0.", "condition"),
		nextExpiry:    describe("seatgate_pool_next_expiry_timestamp_seconds", "When the capacity next drops. Absent if it never does."),
		drift:         describe("seatgate_pool_drift_seats", "Seats that the holders in the last report checked out over their grant, or left unused.", "direction"),
		byNamespace:   describe("seatgate_namespace_used_seats", "Seats held by a namespace.", "namespace"),
	}
}

func (g *gauges) collect(s *ledger.PoolStats, out chan<- prometheus.Metric) {
	emit := func(desc *prometheus.Desc, value int64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), append([]string{s.Pool.Name}, labels...)...)
	}
	emit(g.capacity, s.Capacity)
	emit(g.used, s.Used)
	emit(g.available, s.Available)
	emit(g.outside, s.Outside)
	emit(g.waiting, s.Pool.Status.Waiting)
	emit(g.queueDepth, s.QueueDepth)
	emit(g.stuck, int64(s.StuckHolds))
	for _, condition := range s.Pool.Status.Conditions {
		emit(g.condition, truth(condition.Status), condition.Type)
	}
	for namespace, seats := range s.ByNamespace {
		emit(g.byNamespace, seats, namespace)
	}
	if !s.NextDrop.IsZero() {
		emit(g.nextExpiry, s.NextDrop.Unix())
	}
	if s.Report != nil {
		over, unused := drift(s.Report.Drift)
		emit(g.drift, over, "over")
		emit(g.drift, unused, "unused")
	}
}

func truth(status metav1.ConditionStatus) int64 {
	if status == metav1.ConditionTrue {
		return 1
	}
	return 0
}

func drift(holders []v1.Drift) (over, unused int64) {
	for _, holder := range holders {
		over += int64(max(0, holder.CheckedOut-holder.Seats))
		unused += int64(max(0, holder.Seats-holder.CheckedOut))
	}
	return over, unused
}
