package faults_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestWithEveryReplicaStoppedOnlyLicensedPodsAreRefused(t *testing.T) {
	s := scene.New(t, plane)
	s.Kind = v1.KindPod
	a, b := s.StartManager(controlplane.ManagerOptions{}), s.StartManager(controlplane.ManagerOptions{})
	pool := s.Pool(`{seats: 1}`)
	running := s.Ask(pool.Seats(1)).Granted()
	a.Stop()
	waiting := s.Ask(pool.Seats(1))
	b.Stop()

	own := controlplane.NewPod(controlplane.Namespace, s.NextName(), map[string]string{"app.kubernetes.io/name": "seatgate"})
	for _, pod := range []*corev1.Pod{s.NewPod(nil), s.NewPod(map[string]string{"app": "web"}), own} {
		s.Create(pod)
		s.Must(scene.Expect(scene.Gates(pod) == 0, "%s is gated", pod.Name))
	}
	for _, labels := range []map[string]string{pool.Seats(1).Labels(), scene.OnClaim("team")} {
		s.Contains(fmt.Sprint(plane.Client.Create(t.Context(), s.NewPod(labels))), "failed calling webhook", "seatgate")
	}

	running.Ends(corev1.PodSucceeded)
	s.StartManager(controlplane.ManagerOptions{})
	waiting.Granted()
	pool.Counts(1, 0)
}

func TestAStandbyTakesOverWithTheSameHolders(t *testing.T) {
	s := scene.New(t, plane)
	elected := controlplane.ManagerOptions{Args: []string{"--leader-elect"}}
	leader := s.StartManager(elected)
	pool, history := s.Pool(`{seats: 2}`), s.Record()
	line := scene.Times(4, func() scene.Request { return s.Ask(pool.Seats(1)) })
	pool.Counts(2, 2)
	standby := s.StartManager(elected)
	defer standby.Stop()
	leader.Stop()
	line[0].Delete()
	line[2].Granted()
	pool.Counts(2, 1)
	history.PeakedAt(2)
}

func TestPodsOlderThanTheInstallAreCountedBeforeAnyGrant(t *testing.T) {
	t.Parallel()
	s := scene.New(t, scene.OwnPlane(t))
	pool := s.PoolNamed(s.NextName())
	old := scene.Times(3, func() scene.Request { return s.Submit(s.NewPodFor(pool.Seats(1))) })
	old[0].Ends(corev1.PodSucceeded)
	// Nothing refused this when it was made.
	s.Create(s.NewPod(map[string]string{v1.PoolLabelPrefix + s.NextName(): "many"}))

	s.Must(s.Plane.Install(t.Context()))
	pool.Create(`{seats: 2}`)
	claim := s.Ask(pool.Seats(1))
	s.StartManager(controlplane.ManagerOptions{})
	claim.Waits(v1.ReasonPoolExhausted)
	pool.Counts(2, 1)
	old[1].Ends(corev1.PodSucceeded)
	claim.Granted()
}
