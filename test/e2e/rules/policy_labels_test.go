package rules_test

import (
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

const solverLabel = v1.PoolLabelPrefix + "solver"

// unknownLabels are labels that Seatgate does not read, each with the form that its refusal must name.
var unknownLabels = map[string]string{
	"pools.seatgate.dev/solver":     "pool.seatgate.dev/<pool>",
	"solver.pool.seatgate.dev/seat": "pool.seatgate.dev/<pool>",
	"pool.seatgate.dev":             "pool.seatgate.dev/<pool>",
	"seatgate.dev/pool":             "pool.seatgate.dev/<pool>",
	"seatgate.dev/claims":           "seatgate.dev/claim: <name>",
	v1.SubjectAnnotation:            "metadata.annotations",
	v1.WhenExhaustedAnnotation:      "metadata.annotations",
	v1.GroupByAnnotation:            "metadata.annotations",
	v1.OrAnnotation:                 "metadata.annotations",
}

func TestALabelThatSeatgateDoesNotKnowIsRefused(t *testing.T) {
	s := podScene(t)
	existing := s.Submit(s.NewPod(nil))
	for key, form := range unknownLabels {
		named := "label " + key + ":"
		wantRefused(t, "alone", plane.Client.Create(t.Context(), s.NewPod(map[string]string{key: "1"})), named, form)
		wantRefused(t, "beside a licence label", plane.Client.Create(t.Context(), s.NewPod(map[string]string{key: "1", solverLabel: "1"})), named, form)
		edit := s.MergePatch(`metadata: {labels: {` + key + `: "1"}}`)
		wantRefused(t, "added", plane.Client.Patch(t.Context(), existing.Object(), edit), named, form)
		wantRefused(t, "added through status", plane.Client.Status().Patch(t.Context(), existing.Object(), edit), named, form)
	}
}

func TestTheLabelsOfOtherDomainsAndSeatgatesOwnAreAdmitted(t *testing.T) {
	s := podScene(t)
	for _, key := range []string{"notseatgate.dev/pool", "seatgate.dev.example.com/pool", "example.com/pool.seatgate.dev", v1.ManagedLabel, v1.GroupLabel} {
		s.Create(s.NewPod(map[string]string{key: "1"}))
		s.Patch(s.Submit(s.NewPod(nil)).Object(), `metadata: {labels: {`+key+`: "1"}}`)
	}
}

func TestAPodThatAsksOnlyInAnAnnotationIsRefused(t *testing.T) {
	s := podScene(t)
	create := func(labels map[string]string, key, value string) error {
		pod := s.NewPod(labels)
		pod.Annotations = map[string]string{key: value}
		return plane.Client.Create(t.Context(), pod, client.DryRunAll)
	}
	none := map[string]string{v1.PoolLabelPrefix + "another": "0"}
	for _, key := range []string{solverLabel, v1.ClaimLabel} {
		wantRefused(t, "with no label", create(nil, key, "1"), "annotation "+key+":", "metadata.labels")
		wantRefused(t, "with a label of 0", create(none, key, "1"), "annotation "+key+":", "metadata.labels")
		s.Must(create(map[string]string{key: "1"}, key, "1"))
	}
	for key, value := range map[string]string{v1.OrAnnotation: "tokens=4", v1.GroupByAnnotation: "owner"} {
		wantRefused(t, "with no label", create(nil, key, value), "annotation "+key+":", "pool.seatgate.dev/<pool>")
		s.Must(create(none, key, value))
	}
	s.Must(create(nil, v1.SubjectAnnotation, "mesh"))
}

func TestNobodyCanRaiseAPoolLabelFromZero(t *testing.T) {
	s := podScene(t)
	pod := s.Submit(s.NewPod(map[string]string{solverLabel: "0"}))
	for _, c := range []client.Client{editor(t, s), plane.Client} {
		for _, value := range []string{`"1"`, `"00"`, `""`} {
			edit := s.MergePatch(`metadata: {labels: {` + solverLabel + `: ` + value + `}}`)
			wantRefused(t, value, c.Patch(t.Context(), pod.Object(), edit), `changed from "0"`)
			wantRefused(t, value+" through status", c.Status().Patch(t.Context(), pod.Object(), edit), `changed from "0"`)
		}
	}
}

func TestAPodWithZeroOfOnePoolIsCountedInTheOther(t *testing.T) {
	s := podScene(t)
	unused, used := s.Pool(`{seats: 0}`), s.Pool(`{seats: 1}`)
	pod := s.Ask(unused.Seats(0).And(used.Seats(1))).Granted()
	used.Counts(1, 0)
	unused.Counts(0, 0)
	raise := s.MergePatch(`metadata: {labels: {` + v1.PoolLabelPrefix + unused.Name + `: "1"}}`)
	wantRefused(t, "raised by an administrator", plane.Client.Patch(t.Context(), pod.Object(), raise), `changed from "0"`)
}

// These share a control plane of their own, with no manager and with objects older than the install.
// They run one at a time, since one of them counts all that the API server's authorizer is asked.
func TestThePoliciesWithNoManager(t *testing.T) {
	t.Parallel()
	own := scene.OwnPlane(t)
	s := scene.New(t, own)
	oldPod := s.Submit(s.NewPod(map[string]string{"seatgate.dev/pool": "solver"})).Object()
	licensedPod := s.Submit(s.NewPod(map[string]string{solverLabel: "1"})).Object()
	oldWorkloads := createMistakenWorkloads(s)
	s.Must(own.Install(t.Context()))

	t.Run("an unknown label is refused", func(t *testing.T) {
		wantRefused(t, "a new pod", own.Client.Create(t.Context(), s.NewPod(map[string]string{"seatgate.dev/pool": "solver"})), "label seatgate.dev/pool:")
	})
	t.Run("an older pod with an unknown label can be edited", func(t *testing.T) {
		s := scene.In(t, own, s.Namespace)
		s.Patch(oldPod, `metadata: {labels: {app: web}, annotations: {note: urgent}, finalizers: [example.com/keep]}`)
		s.Request(oldPod).Ends(corev1.PodSucceeded)
		s.Patch(oldPod, `metadata: {labels: {seatgate.dev/pool: null}, finalizers: null}`)
	})
	t.Run("an older workload with a misplaced label can be edited", func(t *testing.T) {
		editMistakenWorkloads(t, scene.In(t, own, s.Namespace), oldWorkloads)
	})
	t.Run("a pod whose pool labels are all 0 is admitted as it is", func(t *testing.T) { admitZeroSeats(t, scene.New(t, own)) })
	t.Run("an unlicensed pod's edits ask no authorizer", func(t *testing.T) { editWithoutTheAuthorizer(t, scene.New(t, own), licensedPod) })
}

func admitZeroSeats(t *testing.T, s *scene.Scene) {
	pod := s.NewPod(map[string]string{solverLabel: "0", v1.PoolLabelPrefix + "tokens": "0"})
	s.Create(pod)
	if scene.Gates(pod) != 0 || pod.Labels[v1.ManagedLabel] != "" {
		t.Errorf("admitted with gates %v and labels %v", pod.Spec.SchedulingGates, pod.Labels)
	}
	for key, value := range map[string]string{v1.PoolLabelPrefix + "tokens": "00", v1.ClaimLabel: "0"} {
		err := s.Plane.Client.Create(t.Context(), s.NewPod(map[string]string{solverLabel: "0", key: value}))
		if err == nil || !strings.Contains(err.Error(), "failed calling webhook") {
			t.Errorf("%s: %q: want the webhook called, got %v", key, value, err)
		}
	}
}

func editWithoutTheAuthorizer(t *testing.T, s *scene.Scene, licensed client.Object) {
	c := administrator(t, s)
	// Each request is authorized once, and the API server makes a few requests of its own.
	policyAsks := func(pod client.Object, field string) bool {
		const edits = 100
		before := authorizations(t, s.Plane)
		for i := range edits {
			s.Must(c.Patch(t.Context(), pod, s.MergePatch(`metadata: {`+field+`: {note: "`+strconv.Itoa(i)+`"}}`)))
		}
		return authorizations(t, s.Plane)-before >= 2*edits
	}
	if !policyAsks(licensed, "annotations") {
		t.Fatal("the count misses what the policy asks about a licensed pod")
	}
	for _, labels := range []map[string]string{nil, {"app": "web"}, {solverLabel: "0"}} {
		pod := s.Submit(s.NewPod(labels)).Object()
		for _, field := range []string{"annotations", "labels"} {
			if policyAsks(pod, field) {
				t.Errorf("edits to the %s of a pod labelled %v asked the authorizer", field, labels)
			}
		}
	}
}

// administrator is a client that RBAC allows everything. The API server counts an authorizer's
// decision only if it allows or denies, and RBAC never denies.
func administrator(t *testing.T, s *scene.Scene) client.Client {
	t.Helper()
	name := s.NextName()
	s.Kubectl("create", "clusterrolebinding", name, "--clusterrole=cluster-admin", "--user="+name)
	return clientOf(t, s, name)
}

// authorizations is how many decisions the API server's authorizers have made.
func authorizations(t *testing.T, plane *controlplane.Plane) int {
	t.Helper()
	metrics, err := plane.APIServerMetric(t.Context(), "apiserver_authorization_decisions_total")
	if err != nil {
		t.Fatal(err)
	}
	return int(metrics.Sum("apiserver_authorization_decisions_total"))
}
