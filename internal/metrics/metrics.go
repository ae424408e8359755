// Package metrics is Seatgate's Prometheus metrics. Every label is a pool that exists, a namespace
// that holds or lately held its seats, or one of a fixed set of words.
package metrics

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"seatgate.dev/seatgate/internal/ledger"
)

const (
	sampleEvery = time.Second
	// idleSeries is how long a namespace's seat-seconds stay after it last held a seat.
	idleSeries = time.Hour
)

// Metrics is a Prometheus collector.
type Metrics struct {
	// Stats counts the pools, PendingCalls the API calls under way, and WaitingForMissingPools the requests
	// that wait for a pool which does not exist. All must be set before the first scrape.
	Stats                                func() []ledger.PoolStats
	PendingCalls, WaitingForMissingPools func() int

	grants, denials, conflicts, seatSeconds *prometheus.CounterVec
	waits                                   *prometheus.HistogramVec
	rounds                                  prometheus.Histogram
	gauges                                  gauges

	mu sync.Mutex
	// pools are those that have series, each with when its namespaces last held a seat.
	pools map[string]map[string]time.Time
}

// New returns metrics with no series.
func New() *Metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &Metrics{
		grants:      counter("seatgate_grants_total", "Claims and pods that were granted seats.", "pool"),
		denials:     counter("seatgate_denials_total", "Claims and pods that would not wait, and were denied or refused.", "pool", "reason"),
		conflicts:   counter("seatgate_conflicts_total", "Writes of a pool's ledger that lost a race and were decided again.", "pool"),
		seatSeconds: counter("seatgate_seat_seconds_total", "Seats held, times seconds, sampled each second.", "pool", "namespace"),
		waits: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "seatgate_wait_seconds", Help: "Time from a request's creation to its grant.",
			Buckets: []float64{0.01, 0.1, 1, 10, 60, 300, 900, 3600, 4 * 3600, 24 * 3600},
		}, []string{"pool"}),
		rounds: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "seatgate_round_duration_seconds", Help: "Time that one round of decisions took, with no API call in it.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 4, 8),
		}),
		gauges: newGauges(),
		pools:  map[string]map[string]time.Time{},
	}
}

// RoundTook records the length of a round.
func (m *Metrics) RoundTook(d time.Duration) { m.rounds.Observe(d.Seconds()) }

// Granted counts a grant.
func (m *Metrics) Granted(pool string) {
	m.track(pool)
	m.grants.WithLabelValues(pool).Inc()
}

// Waited records how long a grant took.
func (m *Metrics) Waited(pool string, waited time.Duration) {
	m.track(pool)
	m.waits.WithLabelValues(pool).Observe(waited.Seconds())
}

// Denied counts a denial in each pool that the request named.
func (m *Metrics) Denied(pools []string, reason string) {
	for _, pool := range pools {
		m.track(pool)
		m.denials.WithLabelValues(pool, reason).Inc()
	}
}

// Conflicted counts a lost race.
func (m *Metrics) Conflicted(pool string) {
	m.track(pool)
	m.conflicts.WithLabelValues(pool).Inc()
}

func (m *Metrics) track(pool string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open(pool)
}

// open starts a pool's series at zero, so that its first grant shows as an increase.
func (m *Metrics) open(pool string) map[string]time.Time {
	if m.pools[pool] == nil {
		m.pools[pool] = map[string]time.Time{}
		m.grants.WithLabelValues(pool)
		m.conflicts.WithLabelValues(pool)
		m.waits.WithLabelValues(pool)
	}
	return m.pools[pool]
}

// prune drops the series of pools that do not exist.
func (m *Metrics) prune(pools []ledger.PoolStats) {
	m.mu.Lock()
	defer m.mu.Unlock()
	present := map[string]bool{}
	for i := range pools {
		present[pools[i].Pool.Name] = true
		m.open(pools[i].Pool.Name)
	}
	for pool := range m.pools {
		if present[pool] {
			continue
		}
		delete(m.pools, pool)
		for _, vector := range m.vectors() {
			vector.DeletePartialMatch(prometheus.Labels{"pool": pool})
		}
	}
}

func (m *Metrics) vectors() []*prometheus.MetricVec {
	return []*prometheus.MetricVec{m.grants.MetricVec, m.denials.MetricVec, m.conflicts.MetricVec, m.seatSeconds.MetricVec, m.waits.MetricVec}
}

// Start samples seat-seconds until ctx ends.
func (m *Metrics) Start(ctx context.Context) error {
	ticker := time.NewTicker(sampleEvery)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case now := <-ticker.C:
			m.Sample(now, now.Sub(last))
			last = now
		}
	}
}

// NeedLeaderElection is false: a standby has no pools to sample, but has series to drop.
func (*Metrics) NeedLeaderElection() bool { return false }

// Sample charges each namespace for what it holds now, over the time that has elapsed.
func (m *Metrics) Sample(now time.Time, elapsed time.Duration) {
	pools := m.Stats()
	m.prune(pools)
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range pools {
		pool := pools[i].Pool.Name
		lastHeld := m.open(pool)
		for namespace, seats := range pools[i].ByNamespace {
			m.seatSeconds.WithLabelValues(pool, namespace).Add(float64(seats) * elapsed.Seconds())
			lastHeld[namespace] = now
		}
		for namespace, at := range lastHeld {
			if now.Sub(at) > idleSeries {
				m.seatSeconds.DeleteLabelValues(pool, namespace)
				delete(lastHeld, namespace)
			}
		}
	}
}

// Describe implements prometheus.Collector. It describes nothing, since the series come and go.
func (*Metrics) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(out chan<- prometheus.Metric) {
	pools := m.Stats()
	m.prune(pools)
	for i := range pools {
		m.gauges.collect(&pools[i], out)
	}
	for _, vector := range m.vectors() {
		vector.Collect(out)
	}
	m.rounds.Collect(out)
	out <- prometheus.MustNewConstMetric(m.gauges.pendingWrites, prometheus.GaugeValue, float64(m.PendingCalls()))
	out <- prometheus.MustNewConstMetric(m.gauges.missingPools, prometheus.GaugeValue, float64(m.WaitingForMissingPools()))
}
