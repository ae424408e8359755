package workloads_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// watchPods starts a parallel test whose requests are pods, with their history.
func watchPods(t *testing.T) (*scene.Scene, *scene.History) {
	t.Helper()
	t.Parallel()
	s := scene.New(t, plane)
	s.Kind = v1.KindPod
	return s, s.Record()
}

func template(s *scene.Scene, need scene.Need, restart corev1.RestartPolicy) corev1.PodTemplateSpec {
	pod := s.NewPodFor(need)
	pod.Spec.RestartPolicy = restart
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels, Annotations: pod.Annotations}, Spec: pod.Spec}
}

func named(s *scene.Scene) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.Namespace, Name: s.NextName()}
}

func startJob(s *scene.Scene, pods int32, need scene.Need) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: named(s), Spec: batchv1.JobSpec{
		Completions: &pods, Parallelism: &pods, Template: template(s, need, corev1.RestartPolicyNever),
	}}
	s.Create(job)
	return job
}

func newDeployment(s *scene.Scene, replicas int32, need scene.Need) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: named(s), Spec: appsv1.DeploymentSpec{
		Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: need.Labels()}, Template: template(s, need, corev1.RestartPolicyAlways),
	}}
}

func startDeployment(s *scene.Scene, replicas int32, need scene.Need) *appsv1.Deployment {
	deployment := newDeployment(s, replicas, need)
	s.Create(deployment)
	return deployment
}

func runs(s *scene.Scene, pod scene.Request) {
	s.Eventually(func() error {
		got := pod.Pod()
		return scene.Expect(got.Status.Phase == corev1.PodRunning && got.DeletionTimestamp == nil, "pod %s is %s", pod.Name, got.Status.Phase)
	})
}

// finish lets a running pod succeed, and waits until the history has seen that.
func finish(s *scene.Scene, history *scene.History, pod scene.Request) {
	runs(s, pod)
	s.Patch(pod.Object(), fmt.Sprintf(`metadata: {annotations: {%s: 1ms}}`, controlplane.RunTimeAnnotation))
	s.Eventually(func() error {
		return scene.Expect(!slices.Contains(history.Holders(), pod), "pod %s has not ended", pod.Name)
	})
}

func rolledOut(s *scene.Scene, workload string) {
	s.Kubectl("rollout", "status", "--timeout=2m", workload)
}

func TestAJobRunsNoMorePodsThanThereAreSeatsAndCompletes(t *testing.T) {
	s, history := watchPods(t)
	pool := s.Pool(`{seats: 2}`)
	job := startJob(s, 6, pool.Seats(1))
	pool.Counts(2, 4)
	for left := 6; left > 0; left-- {
		finish(s, history, history.AwaitHolders(min(left, 2))[0])
	}
	s.Kubectl("wait", "--for=condition=Complete", "--timeout=2m", "job/"+job.Name)
	pool.Counts(0, 0)
	history.PeakedAt(2)
}

func TestAJobThatWillNotWaitSaysWhyItHasNoPod(t *testing.T) {
	s, _ := watchPods(t)
	pool := s.Pool(`{seats: 0}`)
	s.HasEvent(startJob(s, 1, pool.Seats(1).OrFail()).Name, "FailedCreate", v1.ReasonExceedsCapacity)
}

func TestAJobsDeadlineRunsWhileItsPodIsGated(t *testing.T) {
	s, history := watchPods(t)
	pool := s.Pool(`{seats: 0}`)
	job := startJob(s, 1, pool.Seats(1))
	pool.Counts(0, 1)
	s.Patch(job, `spec: {activeDeadlineSeconds: 2}`)
	s.HasEvent(job.Name, batchv1.JobReasonDeadlineExceeded, "")
	pool.Counts(0, 0)
	history.PeakedAt(0)
}

func TestJobsOnSolverSeatsAndHPCTokensOutliveAnAddOn(t *testing.T) {
	s, history := watchPods(t)
	solver, hpc := s.Pool(`{seats: 4}`), s.Pool(`{seats: 40, addOns: [{name: rental, seats: 24}]}`)
	for range 5 {
		startJob(s, 1, solver.Seats(1).And(hpc.Seats(16)))
	}
	four := history.AwaitHolders(4)
	fifth := history.AwaitStanding(1, v1.ReasonPoolExhausted)[0]
	hpc.Counts(64, 1)

	hpc.Edit(fmt.Sprintf(`{addOns: [{name: rental, seats: 24, expires: %q}]}`, v1.NewInstant(time.Now().Add(3*time.Second))))
	hpc.Is(v1.ConditionOvercommitted, v1.ReasonUseExceedsCapacity)
	for _, pod := range four {
		runs(s, pod)
	}

	finish(s, history, four[0])
	finish(s, history, four[1])
	hpc.Counts(32, 1)
	solver.Counts(2, 1)
	fifth.Waits(v1.ReasonPoolExhausted)

	hpc.Edit(`{seats: 48}`)
	runs(s, fifth)
	solver.Counts(3, 0)
	history.PeakedAt(4)
}

func TestADeploymentRunsAsManyReplicasAsThereAreSeats(t *testing.T) {
	s, history := watchPods(t)
	pool := s.Pool(`{seats: 2}`)
	deployment := startDeployment(s, 3, pool.Seats(1))
	pool.Counts(2, 1)
	history.AwaitStanding(1, v1.ReasonPoolExhausted)[0].Says(v1.ReasonPoolExhausted, "keeps no seats")
	history.PeakedAt(2)
	pool.Edit(`{seats: 3}`)
	rolledOut(s, "deployment/"+deployment.Name)
	s.Delete(deployment)
	pool.Counts(0, 0)
}

func TestARolloutThatNeedsASpareSeatOversellsNothingAndNamesTheCure(t *testing.T) {
	s, history := watchPods(t)
	pool := s.Pool(`{seats: 1}`)
	deployment := startDeployment(s, 1, pool.Seats(1))
	rolledOut(s, "deployment/"+deployment.Name)
	s.Kubectl("set", "image", "deployment/"+deployment.Name, "*=solver:2")
	surge := history.AwaitStanding(1, v1.ReasonPoolExhausted)[0]
	s.HasEvent(surge.Name, v1.ReasonPoolExhausted, "maxSurge: 0")

	s.Patch(deployment, `spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}`)
	rolledOut(s, "deployment/"+deployment.Name)
	pool.Counts(1, 0)
	history.PeakedAt(1)
}

func TestARolloutThatCannotFitKeepsNoSeatsFromOthers(t *testing.T) {
	s, history := watchPods(t)
	pool := s.Pool(`{seats: 10}`)
	deployment := startDeployment(s, 1, pool.Seats(6))
	rolledOut(s, "deployment/"+deployment.Name)
	s.Kubectl("set", "image", "deployment/"+deployment.Name, "*=solver:2")
	surge := history.AwaitStanding(1, v1.ReasonPoolExhausted)[0]
	s.Neighbour().Ask(pool.Seats(1)).Granted()
	surge.Says(v1.ReasonPoolExhausted, "keeps no seats", "maxSurge: 0")
	pool.Counts(7, 1)
	history.PeakedAt(1)
}

func TestARolloutOnAFullClaimNamesTheCure(t *testing.T) {
	s, history := watchPods(t)
	pool := s.Pool(`{seats: 1}`)
	claim := s.Submit(s.NewClaim(pool.Seats(1))).Granted()
	deployment := newDeployment(s, 1, pool.Seats(1))
	deployment.Spec.Selector.MatchLabels, deployment.Spec.Template.Labels = scene.OnClaim(claim.Name), scene.OnClaim(claim.Name)
	s.Create(deployment)
	rolledOut(s, "deployment/"+deployment.Name)
	s.Kubectl("set", "image", "deployment/"+deployment.Name, "*=solver:2")
	history.AwaitStanding(1, v1.ReasonClaimFull)[0].Says(v1.ReasonClaimFull, "maxSurge: 0")
	history.PeakedAt(1)
}

func TestAStatefulSetsPodAsksAgainWhenItComesBackUnderTheSameName(t *testing.T) {
	s, history := watchPods(t)
	pool := s.Pool(`{seats: 2}`)
	need := pool.Seats(1)
	set := &appsv1.StatefulSet{ObjectMeta: named(s), Spec: appsv1.StatefulSetSpec{
		Replicas: new(int32(2)), Selector: &metav1.LabelSelector{MatchLabels: need.Labels()}, Template: template(s, need, corev1.RestartPolicyAlways),
	}}
	s.Create(set)
	rolledOut(s, "statefulset/"+set.Name)
	replica := history.AwaitHolders(2)[1]
	other := s.Ask(need).Waits(v1.ReasonPoolExhausted)

	replica.Delete()
	runs(s, other)
	replica.Waits(v1.ReasonPoolExhausted)
	other.Delete()
	runs(s, replica)
	history.PeakedAt(2)
}

func TestAPodThatIsSlowToStopKeepsItsSeatUntilItHas(t *testing.T) {
	s, history := watchPods(t)
	pool := s.Pool(`{seats: 1}`)
	pod := s.NewPodFor(pool.Seats(1))
	pod.Annotations = map[string]string{controlplane.StopTimeAnnotation: "1h"}
	slow := s.Submit(pod)
	runs(s, slow)
	slow.Delete()
	next := s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
	pool.Counts(1, 1)
	s.Patch(slow.Object(), fmt.Sprintf(`metadata: {annotations: {%s: 0s}}`, controlplane.StopTimeAnnotation))
	runs(s, next)
	history.PeakedAt(1)
}

func TestAJobCanIgnoreAPodThatLostARace(t *testing.T) {
	s, history := watchPods(t)
	pool := s.Pool(`{seats: 1}`)
	job := &batchv1.Job{ObjectMeta: named(s), Spec: batchv1.JobSpec{
		BackoffLimit: new(int32(0)), Template: template(s, pool.Seats(1).OrFail(), corev1.RestartPolicyNever),
		PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
			Action: batchv1.PodFailurePolicyActionIgnore, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: v1.DeniedCondition}},
		}}},
	}}
	// Another controller's gate holds each pod between admission and the decision, so the first is sure to lose.
	job.Spec.Template.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/quota"}}
	s.Create(job)
	winner := s.Submit(s.NewClaim(pool.Seats(1))).Granted()
	loser := history.AwaitStanding(1, "")[0].Edit(`{schedulingGates: [{name: seatgate.dev/seat}]}`)
	s.HasEvent(loser.Name, v1.ReasonPoolExhausted, pool.Name)

	winner.Delete()
	pool.Counts(0, 0)
	next := slices.DeleteFunc(history.AwaitStanding(2, ""), func(pod scene.Request) bool { return pod == loser })[0]
	finish(s, history, next.Edit(`{schedulingGates: [{name: seatgate.dev/seat}]}`))
	s.Kubectl("wait", "--for=condition=Complete", "--timeout=2m", "job/"+job.Name)
}
