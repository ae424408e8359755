package rules_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/kube"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// editor is a client that may do anything to the pods of the scene's namespace, and nothing else.
func editor(t *testing.T, s *scene.Scene) client.Client {
	t.Helper()
	s.Kubectl("create", "role", "editor", "--verb=*", "--resource=pods,pods/status,pods/binding,pods/resize,pods/ephemeralcontainers,bindings")
	s.Kubectl("create", "rolebinding", "editor", "--role=editor", "--user=editor")
	return clientOf(t, s, "editor")
}

// clientOf returns a user's client, once the binding that lets it list the scene's pods is in force.
func clientOf(t *testing.T, s *scene.Scene, user string) client.Client {
	t.Helper()
	c, err := kube.NewClient(s.Plane.ConfigFor(user))
	s.Must(err)
	s.Eventually(func() error { return c.List(t.Context(), &corev1.PodList{}, client.InNamespace(s.Namespace)) })
	return c
}

func tamperings(pool string) []string {
	return []string{
		`metadata: {labels: null}`,
		`metadata: {labels: {pool.seatgate.dev/` + pool + `: null}}`,
		`metadata: {labels: {pool.seatgate.dev/` + pool + `: "1"}}`,
		`metadata: {labels: {pool.seatgate.dev/another: "1"}}`,
		`metadata: {labels: {seatgate.dev/claim: team}}`,
		`metadata: {labels: {seatgate.dev/managed: null}}`,
		`metadata: {labels: {pool.seatgate.dev/` + pool + `: "0"}}`,
		`metadata: {labels: {seatgate.dev/group: another}}`,
		`metadata: {annotations: {seatgate.dev/subject: somebody-else}}`,
		`metadata: {annotations: {seatgate.dev/or: another=1}}`,
		`metadata: {annotations: {seatgate.dev/group-by: owner}}`,
		`metadata: {annotations: {seatgate.dev/pools: another}}`,
		`metadata: {annotations: {seatgate.dev/server: 27000@another}}`,
		`metadata: {annotations: {seatgate.dev/grant: "{}"}}`,
	}
}

// wantRefused fails the test unless err is a refusal by one of Seatgate's policies that has each of the parts.
func wantRefused(t *testing.T, what string, err error, parts ...string) {
	t.Helper()
	if !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) || strings.Contains(err.Error(), "resulted in error") {
		t.Errorf("%s: want a policy's refusal, got %v", what, err)
		return
	}
	for _, part := range append(parts, "ValidatingAdmissionPolicy 'seatgate") {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%s: want %q in: %v", what, part, err)
		}
	}
}

func TestAnEditorCannotLiftTheGateOrShedALabelByAnySubresource(t *testing.T) {
	s := podScene(t)
	pool, c := s.Pool(`{seats: 2}`), editor(t, s)
	running, waiting := s.Ask(pool.Seats(2).For("mesh")).Granted(), s.Ask(pool.Seats(2).For("mesh")).Waits(v1.ReasonPoolExhausted)
	const lift = `spec: {schedulingGates: null}`
	wantRefused(t, lift, c.Patch(t.Context(), waiting.Object(), s.MergePatch(lift)))

	for _, pod := range []scene.Request{running, waiting} {
		before := pod.Pod()
		for _, edit := range tamperings(pool.Name) {
			wantRefused(t, edit, c.Patch(t.Context(), pod.Object(), s.MergePatch(edit)))
		}
		// A subresource may refuse such a change or ignore it.
		for _, subresource := range []string{"status", "resize", "ephemeralcontainers"} {
			for _, edit := range append(tamperings(pool.Name), lift) {
				err := c.SubResource(subresource).Patch(t.Context(), pod.Object(), s.MergePatch(edit))
				if after := pod.Pod(); !sameStanding(before, after) {
					t.Fatalf("%s through %s (error: %v) left %v, %v, %v", edit, subresource, err, after.Labels, after.Annotations, after.Spec.SchedulingGates)
				}
			}
		}
	}
	pool.Counts(2, 1)
}

func TestAnEditorCannotChangeOrRemoveAPodsGroupChoicesOrServer(t *testing.T) {
	s := podScene(t)
	c, pod := editor(t, s), s.Ask(s.Pool(`{seats: 1}`).Seats(1)).Granted().Object()
	for field, keys := range map[string][]string{
		"labels":      {v1.GroupLabel},
		"annotations": {v1.GroupByAnnotation, v1.OrAnnotation, v1.PoolsAnnotation, v1.ServerAnnotation},
	} {
		for _, key := range keys {
			set := func(value string) string { return `metadata: {` + field + `: {` + key + `: ` + value + `}}` }
			s.Patch(pod, set("first"))
			for _, edit := range []string{set("second"), set("null")} {
				wantRefused(t, edit, c.Patch(t.Context(), pod, s.MergePatch(edit)), "only Seatgate and administrators")
				wantRefused(t, edit+" through status", c.Status().Patch(t.Context(), pod, s.MergePatch(edit)), "only Seatgate and administrators")
			}
		}
	}
}

func sameStanding(a, b *corev1.Pod) bool {
	return maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations) && scene.Gates(a) == scene.Gates(b)
}

// bindingOf returns a binding of pod that carries the labels and annotations of extra.
func bindingOf(pod *corev1.Pod, extra metav1.ObjectMeta) *corev1.Binding {
	extra.Namespace, extra.Name, extra.UID = pod.Namespace, pod.Name, pod.UID
	return &corev1.Binding{ObjectMeta: extra, Target: corev1.ObjectReference{Kind: "Node", Name: "node-1"}}
}

func TestAnEditorCannotUseABindingToPassTheGateOrChangeWhatIsCounted(t *testing.T) {
	s := podScene(t)
	pool, c := s.Pool(`{seats: 2}`), editor(t, s)
	running, waiting := s.Ask(pool.Seats(2)).Granted(), s.Ask(pool.Seats(2))
	s.Contains(fmt.Sprint(c.Create(t.Context(), bindingOf(waiting.Pod(), metav1.ObjectMeta{}))), "schedulingGates")
	for _, extra := range []metav1.ObjectMeta{
		{Labels: pool.Seats(1).Labels()},
		{Labels: map[string]string{v1.ManagedLabel: "false"}},
		{Annotations: map[string]string{v1.GrantAnnotation: "{}"}},
		{Annotations: map[string]string{v1.SubjectAnnotation: "somebody-else"}},
		{Labels: map[string]string{v1.GroupLabel: "another"}},
		{Annotations: map[string]string{v1.OrAnnotation: "another=1"}},
		{Annotations: map[string]string{v1.ServerAnnotation: "27000@another"}},
	} {
		wantRefused(t, "bindings", c.Create(t.Context(), bindingOf(running.Pod(), extra)))
		wantRefused(t, "pods/binding", c.SubResource("binding").Create(t.Context(), running.Object(), bindingOf(running.Pod(), extra)))
	}
	s.Must(c.Create(t.Context(), bindingOf(running.Pod(), metav1.ObjectMeta{})))
}

// clusterScheduler is a client that may bind pods in all namespaces, and may not edit them.
func clusterScheduler(t *testing.T, s *scene.Scene) client.Client {
	t.Helper()
	name := s.NextName()
	s.Kubectl("create", "clusterrole", name, "--verb=create,list", "--resource=pods,pods/binding,bindings")
	s.Kubectl("create", "clusterrolebinding", name, "--clusterrole="+name, "--user="+name)
	return clientOf(t, s, name)
}

func TestASchedulerMaySendAPodsAnnotationsInItsBindingAsVolcanoDoes(t *testing.T) {
	s := podScene(t)
	pool, c := s.Pool(`{seats: 2}`), clusterScheduler(t, s)
	granted := s.Ask(pool.Seats(2).For("mesh")).Granted()
	before := granted.Pod()
	s.Must(c.SubResource("binding").Create(t.Context(), granted.Object(), bindingOf(before, metav1.ObjectMeta{Annotations: before.Annotations})))
	if after := granted.Pod(); after.Spec.NodeName == "" || !sameStanding(before, after) {
		t.Errorf("the pod is on node %q, with %v and %v", after.Spec.NodeName, after.Labels, after.Annotations)
	}
	pool.Counts(2, 0)
}

func TestASchedulerCannotPassTheGateSendALabelOrAnnotateAnotherPod(t *testing.T) {
	s := podScene(t)
	pool, c := s.Pool(`{seats: 1}`), clusterScheduler(t, s)
	granted, waiting, unlicensed := s.Ask(pool.Seats(1)).Granted().Pod(), s.Ask(pool.Seats(1)).Pod(), s.Submit(s.NewPod(nil)).Pod()
	bind := func(pod *corev1.Pod, extra metav1.ObjectMeta) error {
		return c.SubResource("binding").Create(t.Context(), pod, bindingOf(pod, extra))
	}
	for _, key := range []string{v1.PoolLabelPrefix + pool.Name, v1.ClaimLabel, v1.ManagedLabel, v1.GroupLabel, "pools.seatgate.dev/x"} {
		for _, pod := range []*corev1.Pod{granted, unlicensed} {
			wantRefused(t, key, bind(pod, metav1.ObjectMeta{Labels: map[string]string{key: "0"}}), "must not carry seatgate.dev labels")
		}
	}
	withGrant := metav1.ObjectMeta{Annotations: granted.Annotations}
	s.Contains(fmt.Sprint(bind(waiting, withGrant)), "schedulingGates")
	// The API server drops the UID of what is sent to bindings, the older of the two resources.
	wantRefused(t, "bindings", c.Create(t.Context(), bindingOf(granted, withGrant)), "must be sent to pods/binding")
	granted.UID = ""
	wantRefused(t, "no UID", bind(granted, withGrant), "metadata.uid")
	granted.UID = "an-earlier-pod"
	s.Contains(fmt.Sprint(bind(granted, withGrant)), "Precondition failed")
	pool.Counts(1, 1)
}

func TestAnEditorCannotBringAFinishedPodBack(t *testing.T) {
	s := podScene(t)
	c, pod := editor(t, s), s.Ask(s.Pool(`{seats: 1}`).Seats(1)).Granted()
	s.Must(c.Status().Patch(t.Context(), pod.Object(), s.MergePatch(`status: {phase: Succeeded}`)))
	wantRefused(t, "back to Running", c.Status().Patch(t.Context(), pod.Object(), s.MergePatch(`status: {phase: Running}`)))
}

func TestAnEditorCanStillEditTheRestOfALicensedPod(t *testing.T) {
	s := podScene(t)
	pool, c := s.Pool(`{seats: 1}`), editor(t, s)
	for _, pod := range []scene.Request{s.Ask(pool.Seats(1)).Granted(), s.Ask(pool.Seats(1))} {
		s.Must(c.Patch(t.Context(), pod.Object(), s.MergePatch(`metadata: {labels: {app: web}, annotations: {note: urgent}}`)))
	}
}

func TestAPodCannotBringItsOwnGrant(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 0}`)
	pod := s.NewPodFor(pool.Seats(1))
	pod.Labels[v1.ManagedLabel] = "false"
	pod.Annotations = map[string]string{v1.GrantAnnotation: fmt.Sprintf(`{"seats": [{"pool": %q, "seats": 1}]}`, pool.Name)}
	s.Must(editor(t, s).Create(t.Context(), pod))
	if scene.Gates(pod) != 1 || pod.Labels[v1.ManagedLabel] != v1.ManagedValue || pod.Annotations[v1.GrantAnnotation] != "" {
		t.Errorf("admitted with gates %v, labels %v, annotations %v", pod.Spec.SchedulingGates, pod.Labels, pod.Annotations)
	}
	pool.Counts(0, 1)
}

func TestNobodyCanAddALicenceLabelToAnExistingPod(t *testing.T) {
	s := podScene(t)
	pod := s.Submit(s.NewPod(nil))
	for _, c := range []client.Client{editor(t, s), plane.Client} {
		for _, edit := range []string{`metadata: {labels: {pool.seatgate.dev/solver: "1"}}`, `metadata: {labels: {seatgate.dev/claim: team}}`} {
			wantRefused(t, edit, c.Patch(t.Context(), pod.Object(), s.MergePatch(edit)))
			wantRefused(t, edit+" through status", c.Status().Patch(t.Context(), pod.Object(), s.MergePatch(edit)))
		}
	}
}

func TestAPodThatAnAdministratorLetsThroughIsCounted(t *testing.T) {
	s := podScene(t)
	pool := s.Pool(`{seats: 0}`)
	s.Ask(pool.Seats(2)).Edit(`{schedulingGates: null}`)
	pool.Counts(2, 0)
	pool.Is(v1.ConditionOvercommitted, v1.ReasonUseExceedsCapacity)
}
