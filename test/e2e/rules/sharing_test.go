package rules_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestWithTheFirstPoolFullAPodAndItsWholeGroupGetTheNext(t *testing.T) {
	s := podScene(t)
	a, b := s.Pool(`{seats: 1}`), s.Pool(`{seats: 2}`)
	either := func() *corev1.Pod { return scene.Or(s.NewPodFor(a.Seats(1)), b.Seats(1)) }
	first := s.Submit(either()).RunsOn(a)
	s.Submit(either()).RunsOn(b)
	for _, pod := range scene.Times(3, func() scene.Request { return s.Submit(scene.InRun(either(), "r")) }) {
		pod.RunsOn(b)
	}
	last := s.Submit(either()).Says(v1.ReasonPoolExhausted, "For "+a.Name, "For "+b.Name)
	a.Counts(1, 1)
	b.Counts(2, 1)

	last.Delete()
	first.Delete()
	a.Counts(0, 0)
	s.Submit(scene.InRun(either(), "r")).RunsOn(b)
}

func TestAnOwnersNextRunOfTheSameNameIsAnotherGroup(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 1}`)
	ownedBy := func(uid types.UID) scene.Request {
		pod := s.NewPodFor(pool.Seats(1))
		pod.Annotations = map[string]string{v1.GroupByAnnotation: v1.GroupByOwner}
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "argoproj.io/v1alpha1", Kind: "Workflow", Name: "flow", UID: uid}}
		return s.Submit(pod)
	}
	s.Contains(ownedBy("one").Granted().Pod().Labels[v1.GroupLabel], "flow-")
	ownedBy("two").Waits(v1.ReasonPoolExhausted)
	ownedBy("one").Granted()
}

func TestACopyOfAPodKeepsNothingOfItsGrantOrItsGroup(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 1}`)
	original := s.Submit(scene.InRun(s.NewPodFor(pool.Seats(1)), "r")).Granted().Pod()
	copied := s.NewPod(original.Labels)
	copied.Annotations = original.Annotations
	copied.Annotations[v1.ServerAnnotation] = "27000@elsewhere"
	got := s.Submit(scene.InRun(copied, "another")).Waits(v1.ReasonPoolExhausted).Pod().Annotations
	if got[v1.PoolsAnnotation]+got[v1.ServerAnnotation]+got[v1.GrantAnnotation] != "" {
		t.Errorf("it kept %v", got)
	}
}

func TestAMachinesRecordSurvivesTheAPIServerAndAResize(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 4, countBy: Machine}`)
	large := s.Ask(pool.Seats(4).On("WS1")).Granted()
	s.Ask(pool.Seats(2).On("ws1").OrFail()).Granted()
	other := s.Ask(pool.Seats(2).On("ws2")).Waits(v1.ReasonPoolExhausted)
	large.Edit(`{seats: 1}`).Holds(v1.PhaseGranted, 1)
	other.Granted()
	pool.Counts(4, 0)
}

func TestABadGroupOrAlternativeIsRefusedWithTheFormThatIsWanted(t *testing.T) {
	s := podScene(t)
	const or, groupBy, orForm, groupForm = v1.OrAnnotation, v1.GroupByAnnotation, `"premium=1; tokens=4,hpc=2"`, "takes owner, or the key of a label"
	own := s.PoolNamed("a").Seats(1).Labels()
	for _, c := range []struct {
		labels           map[string]string
		key, value, want string
		form             string
	}{
		{own, groupBy, "owner", "no controller or single owner", groupForm},
		{own, groupBy, "example.com/run", `no value for a label "example.com/run"`, groupForm},
		{own, groupBy, "", "no value for a label", groupForm},
		{own, groupBy, v1.GroupLabel, "made from this annotation", groupForm},
		{map[string]string{v1.PoolLabelPrefix + "a": "1", v1.GroupLabel: "mine"}, "example.com/note", "", "only Seatgate sets it", groupBy},
		{own, or, "", "POOL=SEATS", orForm},
		{own, or, "b", "POOL=SEATS", orForm},
		{own, or, "b=0", "POOL=SEATS", orForm},
		{own, or, "B=1", "POOL=SEATS", orForm},
		{own, or, "b=1 c=1", "POOL=SEATS", orForm},
		{own, or, "b=1,b=2", "names pool b twice", orForm},
		{own, or, "a=1", "repeats the choice a=1", orForm},
		{own, or, "b=1,c=2; c=2, b=1", "repeats the choice b=1,c=2", orForm},
		{own, or, "b=1; b=2; b=3; b=4", "one choice too many", orForm},
		{own, or, "b=1,c=1,d=1,e=1; f=1,g=1,h=1,i=1", "9 pools", orForm},
		{own, "seatgate.dev/groupby", "owner", "no such annotation", groupBy},
		{scene.OnClaim("team"), or, "b=1", "runs on a claim", v1.PoolLabelPrefix},
		{scene.OnClaim("team"), groupBy, "owner", "runs on a claim", v1.PoolLabelPrefix},
	} {
		pod := s.NewPod(c.labels)
		pod.Annotations = map[string]string{c.key: c.value}
		s.Contains(fmt.Sprintf("the answer to %q: %v", c.value, plane.Client.Create(t.Context(), pod, client.DryRunAll)), c.want, c.form)
	}
}
