package workloads_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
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
		{"mpi-from-a-cronjob.yaml", "aero", oneRunStartsWholeAndTheNextWaits},
		{"render-workers.yaml", "render", twoOfThreeNodesGetAWorker},
		{"two-licence-servers.yaml", "signoff", eachPodIsToldItsServer},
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

func oneRunStartsWholeAndTheNextWaits(s *scene.Scene, history *scene.History) {
	s.Kubectl("patch", "cronjob/wing", "-p", `{"spec": {"suspend": true}}`)
	s.Kubectl("create", "job", "morning", "--from=cronjob/wing")
	s.Kubectl("create", "job", "noon", "--from=cronjob/wing")
	s.PoolNamed("fluent").Counts(1, ranks)
	for _, pod := range wholeJobs(s, history, 1) {
		finish(s, history, pod)
	}
	wholeJobs(s, history, 1)
	s.PoolNamed("fluent-hpc").Counts(32, 0)
	history.PeakedAt(ranks)
}

func twoOfThreeNodesGetAWorker(s *scene.Scene, history *scene.History) {
	const render = "example.com/render"
	for i := range 3 {
		s.Create(&corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("render-", i), Labels: map[string]string{render: "true"}},
			Spec:       corev1.NodeSpec{Taints: []corev1.Taint{{Key: render, Effect: corev1.TaintEffectNoSchedule}}},
			Status:     corev1.NodeStatus{Allocatable: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("10")}},
		})
	}
	s.PoolNamed("arnold").Counts(2, 1)
	workers := history.AwaitHolders(2)
	s.Eventually(func() error {
		a, b := workers[0].Pod().Spec.NodeName, workers[1].Pod().Spec.NodeName
		return scene.Expect(a != "" && b != "" && a != b, "the workers are on the nodes %q and %q", a, b)
	})
	history.PeakedAt(2)
}

func eachPodIsToldItsServer(s *scene.Scene, history *scene.History) {
	report := func(pool string, issued, outside int32) {
		s.Create(&v1.SeatReport{ObjectMeta: metav1.ObjectMeta{Name: pool}, Spec: v1.SeatReportSpec{ObservedAt: v1.NewInstant(time.Now()), Issued: issued, Outside: outside}})
	}
	report("calibre-paris", 2, 0)
	report("calibre-austin", 4, 1)
	s.PoolNamed("calibre-austin").Counts(3, 1)
	told := map[string]int{}
	for _, holder := range history.AwaitHolders(5) {
		pod := holder.Pod()
		s.Contains(pod.Spec.Containers[0].Env[0].ValueFrom.FieldRef.FieldPath, v1.ServerAnnotation)
		told[pod.Annotations[v1.PoolsAnnotation]+" at "+pod.Annotations[v1.ServerAnnotation]]++
	}
	s.Contains(fmt.Sprint(told), "calibre-austin at 27000@austin.example.com:3", "calibre-paris at 27000@paris.example.com:2")
}
