package workloads_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

type sample struct {
	file, namespace string
	check           func(*scene.Scene, *scene.History)
}

func samples() []sample {
	return []sample{
		{"first-job.yaml", metav1.NamespaceDefault, twoOfFivePodsRun},
		{"solver-with-hpc-tokens.yaml", "cae", fourRunsGetBothPools},
		{"team-allowance.yaml", "chassis", othersGetOnlyTheSharedSeats},
		{"deployment-on-a-claim.yaml", "planning", aRolloutNeedsNoSpareSeat},
		{"nightly-regression.yaml", "verification", otherWorkGoesFirst},
	}
}

func samplePath(name string) string {
	return filepath.Join(controlplane.Root(), "config", "samples", name)
}

func TestEachSampleDoesWhatItSays(t *testing.T) {
	t.Parallel()
	for _, sample := range samples() {
		t.Run(sample.file, func(t *testing.T) {
			t.Parallel()
			s := scene.In(t, plane, sample.namespace)
			s.Kind = v1.KindPod
			history := s.Record()
			s.Kubectl("apply", "--validate=strict", "-f", samplePath(sample.file))
			sample.check(s, history)
		})
	}
}

func TestEverySampleIsTestedAndInTheKustomization(t *testing.T) {
	t.Parallel()
	s := scene.In(t, plane, metav1.NamespaceDefault)
	files, err := filepath.Glob(samplePath("*.yaml"))
	s.Must(err)
	text, err := os.ReadFile(samplePath("kustomization.yaml"))
	s.Must(err)
	var kustomization types.Kustomization
	s.Must(yaml.Unmarshal(text, &kustomization))
	var tested []string
	for _, sample := range samples() {
		tested = append(tested, sample.file)
	}
	if len(files) != len(tested)+1 || !slices.Equal(kustomization.Resources, tested) {
		t.Errorf("files %v, in the kustomization %v, tested %v", files, kustomization.Resources, tested)
	}
}

func twoOfFivePodsRun(s *scene.Scene, history *scene.History) {
	s.PoolNamed("matlab").Counts(2, 3)
	finish(s, history, history.AwaitHolders(2)[0])
	s.PoolNamed("matlab").Counts(2, 2)
	history.PeakedAt(2)
}

func fourRunsGetBothPools(s *scene.Scene, history *scene.History) {
	s.PoolNamed("ansys").Counts(4, 1)
	s.PoolNamed("anshpc").Counts(64, 1)
	history.PeakedAt(4)
}

func othersGetOnlyTheSharedSeats(s *scene.Scene, _ *scene.History) {
	pool, other := s.PoolNamed("abaqus"), s.Neighbour()
	pool.Counts(5, 0)
	other.Ask(pool.Seats(12).For("mesh")).Granted()
	other.Ask(pool.Seats(1).For("mesh")).Waits(v1.ReasonLimitReached)
	other.Ask(pool.Seats(6)).Granted()
	other.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
	s.Ask(pool.Seats(7)).Granted()
	pool.Counts(30, 2)
}

func aRolloutNeedsNoSpareSeat(s *scene.Scene, history *scene.History) {
	rolledOut(s, "deployment/optimiser")
	s.Kubectl("rollout", "restart", "deployment/optimiser")
	rolledOut(s, "deployment/optimiser")
	s.PoolNamed("gurobi").Counts(2, 0)
	history.PeakedAt(2)
}

func otherWorkGoesFirst(s *scene.Scene, history *scene.History) {
	// Whatever the time of day, the one run is the test's.
	s.Kubectl("patch", "cronjob/regression", "-p", `{"spec": {"suspend": true}}`)
	s.Kubectl("create", "job", "tonight", "--from=cronjob/regression")
	pool := s.PoolNamed("vcs")
	pool.Counts(3, 3)
	daytime := s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
	finish(s, history, history.AwaitHolders(3)[0])
	runs(s, daytime)
	history.PeakedAt(3)
}
