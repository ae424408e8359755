package workloads_test

import (
	"maps"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

const ranks = 4

func startGroupJob(s *scene.Scene, need scene.Need) {
	job := &batchv1.Job{ObjectMeta: named(s), Spec: batchv1.JobSpec{
		Completions: new(int32(ranks)), Parallelism: new(int32(ranks)), Template: template(s, need, corev1.RestartPolicyNever),
	}}
	job.Spec.Template.Annotations = map[string]string{v1.GroupByAnnotation: v1.GroupByOwner}
	s.Create(job)
}

func jobOf(pod client.Object) string { return pod.GetLabels()[batchv1.JobNameLabel] }

// wholeJobs waits until exactly n Jobs hold seats, each with all its pods, and returns the first one's.
func wholeJobs(s *scene.Scene, history *scene.History, n int) (first []scene.Request) {
	s.Eventually(func() error {
		jobs := map[string][]scene.Request{}
		for _, pod := range history.Holders() {
			job := jobOf(pod.Pod())
			jobs[job] = append(jobs[job], pod)
		}
		whole := len(jobs) == n
		for _, job := range slices.Backward(slices.Sorted(maps.Keys(jobs))) {
			first, whole = jobs[job], whole && len(jobs[job]) == ranks
		}
		return scene.Expect(whole, "want %d whole Jobs, got %v", n, jobs)
	})
	return first
}

// mostJobsAtOnce goes through every version of every pod.
func mostJobsAtOnce(history *scene.History) (most int) {
	holding := map[string]string{}
	for _, pod := range history.Versions() {
		delete(holding, pod.GetName())
		if scene.Holding(pod) {
			holding[pod.GetName()] = jobOf(pod)
		}
		most = max(most, len(slices.Compact(slices.Sorted(maps.Values(holding)))))
	}
	return most
}

// No pod ends until its whole Job runs, as with MPI, so a Job that started in part would stop the test.
func TestTwentyJobsOfFourPodsRunTwoAtATimeAndWhole(t *testing.T) {
	s, history := watchPods(t)
	solver, hpc := s.Pool(`{seats: 3}`), s.Pool(`{seats: 80}`)
	for range 20 {
		startGroupJob(s, solver.Seats(1).And(hpc.Seats(32)))
	}
	solver.Counts(2, 18*ranks)
	hpc.Counts(64, 18*ranks)
	for left := 20; left > 0; left-- {
		for _, pod := range wholeJobs(s, history, min(left, 2)) {
			finish(s, history, pod)
		}
	}
	s.Kubectl("wait", "--for=condition=Complete", "--timeout=2m", "jobs", "--all")
	hpc.Counts(0, 0)
	if most := mostJobsAtOnce(history); most != 2 {
		t.Errorf("%d Jobs held seats at once", most)
	}
}

func TestAPodThatReplacesAFailedOneDoesNotQueueWhileItsGroupRuns(t *testing.T) {
	s, history := watchPods(t)
	pool := s.Pool(`{seats: 48}`)
	for range 3 {
		startGroupJob(s, pool.Seats(32))
	}
	pool.Counts(32, 2*ranks)
	failed := wholeJobs(s, history, 1)[0]
	runs(s, failed)
	failed.Ends(corev1.PodFailed)
	s.Eventually(func() error { return scene.Expect(!slices.Contains(history.Holders(), failed), "it has not failed") })

	if got, want := jobOf(wholeJobs(s, history, 1)[0].Pod()), jobOf(failed.Pod()); got != want || mostJobsAtOnce(history) != 1 {
		t.Errorf("Job %s runs, want %s alone", got, want)
	}
	pool.Counts(32, 2*ranks)
}
