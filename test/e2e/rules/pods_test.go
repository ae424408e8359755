package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func podScene(t *testing.T) *scene.Scene {
	t.Helper()
	t.Parallel()
	s := scene.New(t, plane)
	s.Kind = v1.KindPod
	return s
}

func TestAPodThatNeedsNoLicenceIsLeftAlone(t *testing.T) {
	s := podScene(t)
	for _, labels := range []map[string]string{nil, {"app": "web"}} {
		pod := s.NewPod(labels)
		s.Create(pod)
		if len(pod.Spec.SchedulingGates) != 0 || len(pod.Labels) != len(labels) || len(pod.Annotations) != 0 {
			t.Errorf("gates %v, labels %v, annotations %v", pod.Spec.SchedulingGates, pod.Labels, pod.Annotations)
		}
	}
}

func TestAPodGivesItsSeatsBackWhenItSucceedsFailsOrIsGone(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 3}`)
	pods := scene.Times(3, func() scene.Request { return s.Ask(pool.Seats(1)).Granted() })
	pods[0].Ends(corev1.PodSucceeded)
	pool.Counts(2, 0)
	pods[1].Ends(corev1.PodFailed)
	pool.Counts(1, 0)
	pods[2].Delete()
	pool.Counts(0, 0)
}

func TestAPodWithAnotherGateAsksOnlyOnceThatIsLifted(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 1}`)
	pod := s.NewPodFor(pool.Seats(1))
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/quota"}}
	held := s.Submit(pod)
	s.Ask(pool.Seats(1)).Granted().Delete()
	pool.Counts(0, 0)
	if got := held.Pod(); len(got.Spec.SchedulingGates) != 2 || scene.Gates(got) != 1 {
		t.Fatalf("gates = %v, want the other controller's and ours", got.Spec.SchedulingGates)
	}
	s.Must(editor(t, s).Patch(t.Context(), held.Object(), s.MergePatch(`spec: {schedulingGates: [{name: seatgate.dev/seat}]}`)))
	held.Granted()
}

func TestSeatgateGoesBeforeTheGatesThatWaitToBeLastAndLiftsOnlyItsOwn(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 1}`)
	others := []corev1.PodSchedulingGate{{Name: "scheduling.volcano.sh/queue-allocation-gate"}, {Name: "ApplicationAwareQuotaGate"}}
	pods := scene.Times(2, func() scene.Request {
		pod := s.NewPodFor(pool.Seats(1))
		pod.Spec.SchedulingGates = slices.Clone(others)
		return s.Submit(pod)
	})
	pool.Counts(1, 1)
	if got := pods[0].Granted().Pod().Spec.SchedulingGates; !slices.Equal(got, others) {
		t.Errorf("gates = %v, want %v", got, others)
	}
}

func TestAMisspeltPoolGetsAWarningAtCreationAndAsAnEvent(t *testing.T) {
	s := podScene(t)
	pool, misspelt := s.Pool(`{seats: 1}`), s.NextName()
	create := func(name, pool string) string {
		return s.Kubectl("run", name, "--image=solver", "--labels="+v1.PoolLabelPrefix+pool+"=1")
	}
	if out := create("sound", pool.Name); strings.Contains(out, "Warning") {
		t.Error(out)
	}
	s.Contains(create(misspelt, misspelt), "Warning: there is no SeatPool "+misspelt, "created")
	for _, name := range []string{misspelt, s.Submit(s.NewClaim(s.PoolNamed(misspelt).Seats(1))).Name} {
		s.HasEvent(name, v1.ReasonPoolNotFound, misspelt)
		s.Contains(s.Events(name)[0].Type, corev1.EventTypeWarning)
	}
}

func TestAWaitingPodSaysWhyInKubectlDescribeOnlyWhenTheReasonChanges(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 1}`)
	line := scene.Times(4, func() scene.Request { return s.Ask(pool.Seats(1)) })
	last := line[3].Waits(v1.ReasonPoolExhausted)
	s.HasEvent(last.Name, v1.ReasonPoolExhausted, pool.Name)
	s.Contains(s.Kubectl("describe", "pod", last.Name), v1.WaitingAnnotation, v1.ReasonPoolExhausted)

	before := last.Pod().ResourceVersion
	line[0].Delete()
	line[1].Granted()
	pool.Counts(1, 2)
	if after, events := last.Pod().ResourceVersion, s.Events(last.Name); after != before || len(events) != 1 {
		t.Errorf("a seat changed hands, and the pod went from version %s to %s with events %v", before, after, events)
	}

	pool.Edit(`{seats: 3}`)
	if got := last.Granted().Pod().Annotations; got[v1.WaitingAnnotation] != "" {
		t.Errorf("a granted pod still says that it waits: %v", got)
	}
}

func TestAPodThatWillNotWaitIsRefusedWhenItPlainlyCannotBeSeated(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 1}`)
	s.Ask(pool.Seats(1).OrFail()).Granted()
	pool.Counts(1, 0)
	for reason, need := range map[string]scene.Need{v1.ReasonPoolExhausted: pool.Seats(1), v1.ReasonExceedsCapacity: pool.Seats(2)} {
		err := plane.Client.Create(t.Context(), s.NewPodFor(need.OrFail()))
		s.Contains(fmt.Sprint(err), reason, pool.Name)
	}
}

func TestAPodThatWillNotWaitIsRefusedWhileSeatsAreKeptForAnEarlierRequest(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 10}`)
	s.Ask(pool.Seats(5)).Granted()
	s.Ask(pool.Seats(8)).Waits(v1.ReasonPoolExhausted)
	pool.Counts(5, 1)
	s.Contains(fmt.Sprint(plane.Client.Create(t.Context(), s.NewPodFor(pool.Seats(1).OrFail()))), v1.ReasonQueued, pool.Name)
	s.Ask(pool.Seats(1).OrFail().At(s.PriorityClass(s.NextName(), 10))).Granted()
}

func TestAPodThatWillNotWaitIsMarkedFailedWhenItLosesTheRace(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 1}`)
	// Another controller's gate holds it between admission and the decision, so it is sure to lose.
	pod := s.NewPodFor(pool.Seats(1).OrFail())
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/quota"}}
	loser := s.Submit(pod)
	s.Ask(pool.Seats(1)).Granted()
	loser.Edit(`{schedulingGates: [{name: seatgate.dev/seat}]}`)
	s.Eventually(func() error {
		got := loser.Pod()
		return scene.Expect(got.Status.Phase == corev1.PodFailed && scene.Gates(got) == 1 && strings.Contains(got.Status.Message, pool.Name),
			"gates %v, status %+v", got.Spec.SchedulingGates, got.Status)
	})
	s.Contains(s.Kubectl("get", "pod", loser.Name, "-o", `jsonpath={range .status.conditions[*]}{.type}={.status} {.reason}, {end}`),
		v1.DeniedCondition+"=True "+v1.ReasonPoolExhausted, "PodScheduled=False")
	pool.Counts(1, 0)
}

func TestOfManyPodsThatWillNotWaitExactlyThoseThatFitRun(t *testing.T) {
	s := podScene(t)
	pool, history := s.Pool(`{seats: 5}`), s.Record()
	answers := make(chan error)
	for _, pod := range s.NewRequests(20, pool.Seats(1).OrFail()) {
		go func() { answers <- plane.Client.Create(t.Context(), pod) }()
	}
	for range 20 {
		if err := <-answers; err != nil && !apierrors.IsForbidden(err) {
			t.Error(err)
		}
	}
	history.AwaitHolders(5)
	s.Eventually(func() error {
		var pending corev1.PodList
		s.Must(plane.Client.List(t.Context(), &pending, client.InNamespace(s.Namespace), client.MatchingFields{"status.phase": "Pending"}))
		return scene.Expect(len(pending.Items) == 5, "%d pods have not failed", len(pending.Items))
	})
	pool.Counts(5, 0)
	history.PeakedAt(5)
}

func TestAPodThatAsksBadlyIsRefusedWithTheCause(t *testing.T) {
	s := podScene(t)
	const label = v1.PoolLabelPrefix + "solver"
	one, nine := map[string]string{label: "1"}, map[string]string{}
	for i := range 9 {
		nine[fmt.Sprint(label, i)] = "1"
	}
	for _, c := range []struct {
		labels, annotations map[string]string
		node                string
		want                []string
	}{
		{labels: map[string]string{label: ""}, want: []string{label, "0 to 10000000"}},
		{labels: map[string]string{label: "many"}, want: []string{label, "0 to 10000000"}},
		{labels: map[string]string{label: "1.5"}, want: []string{label, "0 to 10000000"}},
		{labels: map[string]string{label: "-1"}, want: []string{label, "0 to 10000000"}},
		{labels: map[string]string{label: "10000001"}, want: []string{label, "0 to 10000000"}},
		{labels: map[string]string{label: "4294967297"}, want: []string{label, "0 to 10000000"}},
		{labels: map[string]string{v1.PoolLabelPrefix + "Not_A_Pool": "1"}, want: []string{"Not_A_Pool"}},
		{labels: nine, want: []string{"8"}},
		{labels: scene.OnClaim(""), want: []string{v1.ClaimLabel}},
		{labels: scene.OnClaim("Not_A_Claim"), want: []string{v1.ClaimLabel}},
		{labels: map[string]string{label: "1", v1.ClaimLabel: "team"}, want: []string{v1.ClaimLabel}},
		{labels: one, annotations: map[string]string{v1.WhenExhaustedAnnotation: "Retry"}, want: []string{v1.WhenExhaustedAnnotation, "Wait", "Fail"}},
		{labels: one, annotations: map[string]string{v1.SubjectAnnotation: strings.Repeat("s", 254)}, want: []string{v1.SubjectAnnotation, "253"}},
		{labels: one, node: "node-1", want: []string{"nodeName"}},
	} {
		pod := s.NewPod(c.labels)
		pod.Annotations, pod.Spec.NodeName = c.annotations, c.node
		err := plane.Client.Create(t.Context(), pod, client.DryRunAll)
		s.Contains(fmt.Sprintf("the answer to a pod with %d labels: %v", len(c.labels), err), c.want...)
	}
}
