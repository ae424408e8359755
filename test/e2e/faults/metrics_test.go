package faults_test

import (
	"testing"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// reads waits until a metric is there and has a value.
func reads(s *scene.Scene, manager *controlplane.Manager, want float64, name string, labels ...string) {
	s.Eventually(func() error {
		samples := s.Metrics(manager).Select(name, labels...)
		return scene.Expect(len(samples) > 0 && samples.Sum(name) == want, "want %s at %v, got %v", name, want, samples)
	})
}

func TestMetricsShowTheRoundsTheQueueAndTheWritesThatHang(t *testing.T) {
	const depth, pending, rounds = "seatgate_pool_queue_depth", "seatgate_pending_writes", "seatgate_round_duration_seconds"
	s := scene.New(t, plane)
	obstacle, manager := startObstructed(t, s)
	pool := s.Pool(`{seats: 1}`)
	reads(s, manager, 0, depth, "pool", pool.Name)
	before := s.Metrics(manager)

	claim := s.Ask(pool.Seats(1)).Granted()
	running := s.PodOn(claim).Granted()
	onClaim, other := s.PodOn(claim).Waits(v1.ReasonClaimFull), s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
	reads(s, manager, 2, depth, "pool", pool.Name)
	other.Delete()
	reads(s, manager, 1, depth, "pool", pool.Name)

	pool.Counts(1, 0)
	obstacle.hang(to(onClaim.Name))
	running.Delete()
	obstacle.awaitWrite(s)
	reads(s, manager, 1, pending)
	obstacle.remove()
	reads(s, manager, 0, pending)
	reads(s, manager, 0, depth, "pool", pool.Name)

	after := s.Metrics(manager)
	for _, name := range []string{rounds + "_bucket", rounds + "_count", rounds + "_sum"} {
		if after.Sum(name) <= before.Sum(name) {
			t.Errorf("%s went from %v to %v", name, before.Sum(name), after.Sum(name))
		}
	}
}

func TestAMetricCountsTheRequestsForPoolsThatDoNotExist(t *testing.T) {
	const missing = "seatgate_missing_pool_requests"
	s := scene.New(t, plane)
	manager := s.StartManager(controlplane.ManagerOptions{})
	s.Pool(`{seats: 1}`)
	pool, before := s.PoolNamed(s.NextName()), s.Metrics(manager).Sum(missing)
	s.Ask(pool.Seats(1))
	s.Submit(s.NewPodFor(pool.Seats(1)))
	reads(s, manager, before+2, missing)
	pool.Create(`{seats: 1}`)
	reads(s, manager, before, missing)
}
