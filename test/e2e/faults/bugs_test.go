package faults_test

import (
	"fmt"
	"strings"
	"testing"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// A buggy manager panics, or blocks for ever, when it evaluates a request on a pool of these names.
const (
	panickingPool = "panics"
	hangingPool   = "hangs"
)

func buggyManager(t *testing.T, s *scene.Scene, args ...string) controlplane.ManagerOptions {
	t.Helper()
	binary, err := plane.BuildManagerWith(t.Context(), controlplane.Insertion{
		File:  "internal/scheduler/evaluate.go",
		After: "func couldEverFit(_ *Snapshot, d *demand, n need) string {",
		Code:  fmt.Sprintf(`switch n.pool.name { case %q: panic("a planted bug"); case %q: select {} }`, panickingPool, hangingPool),
	})
	s.Must(err)
	return controlplane.ManagerOptions{Binary: binary, Args: args}
}

func TestAPanicStopsOnlyItsPoolUntilTheManagerRestarts(t *testing.T) {
	s := scene.New(t, plane)
	manager := s.StartManager(buggyManager(t, s))
	broken, sound := s.PoolNamed(panickingPool), s.Pool(`{seats: 2}`)
	broken.Create(`{seats: 3}`)
	defer broken.Delete()
	broken.Counts(0, 0)
	both := s.Ask(broken.Seats(1).And(sound.Seats(1)))
	defer both.Delete()
	notReady(s, broken, v1.ReasonInternalError)

	// Admission evaluates a pod that will not wait, so this one meets the bug too.
	s.Submit(s.NewPodFor(broken.Seats(1).OrFail())).Delete()
	s.Submit(s.NewPodFor(sound.Seats(2).OrFail())).Granted().Delete()
	sound.Is(v1.ConditionReady, v1.ReasonServing)
	reads(s, manager, 2, "seatgate_pool_capacity_seats", "pool", sound.Name)
	s.Must(controlplane.Answers("http://" + manager.ProbeAddress + "/healthz")(t.Context()))
	both.Holds(v1.PhasePending, 0)

	manager.Stop()
	s.StartManager(controlplane.ManagerOptions{})
	both.Granted()
	broken.Is(v1.ConditionReady, v1.ReasonServing)
}

func TestALoopThatHangsFailsItsLivenessCheckAndTheStandbyLeads(t *testing.T) {
	t.Parallel()
	s := scene.New(t, scene.OwnPlane(t))
	s.Must(s.Plane.Install(t.Context()))
	leader := s.StartManager(buggyManager(t, s, "--leader-elect"))
	pool := s.PoolNamed(hangingPool)
	pool.Create(`{seats: 1}`)
	pool.Counts(0, 0)
	standby := s.StartManager(controlplane.ManagerOptions{Args: []string{"--leader-elect"}})
	claim := s.Ask(pool.Seats(1))

	// The test plays the kubelet, which kills a container whose liveness check fails.
	s.Eventually(func() error {
		err := controlplane.Answers("http://" + leader.ProbeAddress + "/healthz")(t.Context())
		return scene.Expect(err != nil && strings.Contains(err.Error(), "500"), "want the leader's liveness check to fail, got %v", err)
	})
	s.Must(controlplane.Answers("http://" + standby.ProbeAddress + "/healthz")(t.Context()))
	claim.Holds(v1.PhasePending, 0)
	leader.Kill()
	claim.Granted()
}
