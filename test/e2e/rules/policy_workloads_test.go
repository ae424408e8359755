package rules_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// A workloadPlace is a part of a workload where a label can be put in error. Its paths lead to metadata.
type workloadPlace struct{ apiVersion, kind, spec, wrong, right string }

const (
	runsOnce   = `template: {spec: {restartPolicy: Never, containers: [{name: main, image: solver}]}}`
	runsAlways = `template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: solver}]}}`
	selects    = `selector: {matchLabels: {app: web}}, ` + runsAlways
	runsDaily  = `schedule: "@daily", jobTemplate: {spec: {` + runsOnce + `}}`
)

var (
	onJob          = workloadPlace{"batch/v1", "Job", runsOnce, "metadata", "spec.template.metadata"}
	onReplicaSet   = workloadPlace{"apps/v1", "ReplicaSet", selects, "metadata", "spec.template.metadata"}
	workloadPlaces = []workloadPlace{
		onJob,
		onReplicaSet,
		{"batch/v1", "CronJob", runsDaily, "metadata", "spec.jobTemplate.spec.template.metadata"},
		{"batch/v1", "CronJob", runsDaily, "spec.jobTemplate.metadata", "spec.jobTemplate.spec.template.metadata"},
		{"apps/v1", "Deployment", selects, "metadata", "spec.template.metadata"},
		{"apps/v1", "StatefulSet", selects, "metadata", "spec.template.metadata"},
		{"apps/v1", "DaemonSet", selects, "metadata", "spec.template.metadata"},
		{"v1", "ReplicationController", runsAlways, "metadata", "spec.template.metadata"},
	}
)

// workload is a workload that is being written.
type workload struct {
	*unstructured.Unstructured
	s *scene.Scene
}

func (p workloadPlace) workload(s *scene.Scene) workload {
	w := workload{&unstructured.Unstructured{}, s}
	s.Must(yaml.Unmarshal([]byte(`{apiVersion: `+p.apiVersion+`, kind: `+p.kind+`, spec: {`+p.spec+`}}`), w.Unstructured))
	w.SetNamespace(s.Namespace)
	w.SetName(s.NextName())
	return w
}

func (w workload) copy() workload { return workload{w.DeepCopy(), w.s} }

// with returns a copy that has key in the map at path.
func (w workload) with(path, key string) workload {
	w = w.copy()
	w.s.Must(unstructured.SetNestedField(w.Object, "1", append(strings.Split(path, "."), key)...))
	return w
}

// without returns a copy that lacks key in the map at path.
func (w workload) without(path, key string) workload {
	w = w.copy()
	unstructured.RemoveNestedField(w.Object, append(strings.Split(path, "."), key)...)
	return w
}

func (w workload) created() workload {
	w.s.Create(w.Unstructured)
	return w
}

func (w workload) tryCreate(t *testing.T) error {
	return w.s.Plane.Client.Create(t.Context(), w.DeepCopy(), client.DryRunAll)
}

func (w workload) tryUpdate(t *testing.T) error {
	return w.s.Plane.Client.Update(t.Context(), w.DeepCopy(), client.DryRunAll)
}

func TestALicenceLabelOnAWorkloadAndNotOnItsPodsIsRefused(t *testing.T) {
	s := podScene(t)
	for _, place := range workloadPlaces {
		wrong, right := place.wrong+".labels", place.right+".labels"
		for _, key := range []string{solverLabel, v1.ClaimLabel} {
			message := []string{"label " + key + " is on the " + place.kind, "move it to " + right}
			wantRefused(t, "created in "+wrong, place.workload(s).with(wrong, key).tryCreate(t), message...)
			wantRefused(t, "beside another pool", place.workload(s).with(wrong, key).with(right, v1.PoolLabelPrefix+"tokens").tryCreate(t), message...)
			wantRefused(t, "added to "+wrong, place.workload(s).created().with(wrong, key).tryUpdate(t), message...)

			s.Must(place.workload(s).with(right, key).tryCreate(t))
			both := place.workload(s).with(wrong, key).with(right, key)
			// A Job's template cannot change, and a ReplicationController's selector would take the label.
			if s.Must(both.tryCreate(t)); place.kind != "Job" && place.kind != "ReplicationController" {
				wantRefused(t, "taken from "+right, both.created().without(right, key).tryUpdate(t), message...)
			}
		}
	}
}

func TestAnAnnotationOnALicensedWorkloadAndNotOnItsPodsIsRefused(t *testing.T) {
	s := podScene(t)
	for _, place := range workloadPlaces {
		wrong, right := place.wrong+".annotations", place.right+".annotations"
		licensed := func() workload { return place.workload(s).with(place.right+".labels", solverLabel) }
		for _, key := range []string{v1.SubjectAnnotation, v1.WhenExhaustedAnnotation, v1.GroupByAnnotation, v1.OrAnnotation} {
			message := []string{"annotation " + key + " is on the " + place.kind, "move it to " + right}
			wantRefused(t, "created in "+wrong, licensed().with(wrong, key).tryCreate(t), message...)
			wantRefused(t, "added to "+wrong, licensed().created().with(wrong, key).tryUpdate(t), message...)
			s.Must(licensed().with(wrong, key).with(right, key).tryCreate(t))
			s.Must(place.workload(s).with(wrong, key).tryCreate(t))
		}
	}
}

func TestAControllerMayCopyItsOwnersMistake(t *testing.T) {
	s := podScene(t)
	owned := func(w workload, apiVersion, kind string, controller bool) workload {
		w.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: "owner", UID: "1", Controller: &controller}})
		return w
	}
	job := onJob.workload(s).with("metadata.labels", solverLabel)
	s.Must(owned(job, "batch/v1", "CronJob", true).tryCreate(t))
	wantRefused(t, "an owner that is no controller", owned(job, "v1", "ConfigMap", false).tryCreate(t))

	set := owned(onReplicaSet.workload(s).with("spec.template.metadata.labels", solverLabel), "apps/v1", "Deployment", true)
	set = set.with("metadata.annotations", v1.SubjectAnnotation).created()
	s.Must(set.with("metadata.annotations", v1.WhenExhaustedAnnotation).tryUpdate(t))
	set.SetOwnerReferences(nil) // As the garbage collector orphans it.
	s.Must(set.tryUpdate(t))
}

// createMistakenWorkloads creates a licensed workload for each of workloadPlaces, with a label and an annotation in that place.
func createMistakenWorkloads(s *scene.Scene) (workloads []workload) {
	for _, place := range workloadPlaces {
		w := place.workload(s).with(place.right+".labels", v1.PoolLabelPrefix+"tokens")
		w.SetFinalizers([]string{"example.com/keep"})
		workloads = append(workloads, w.with(place.wrong+".labels", solverLabel).with(place.wrong+".annotations", v1.SubjectAnnotation).created())
	}
	return workloads
}

func editMistakenWorkloads(t *testing.T, s *scene.Scene, workloads []workload) {
	for i, place := range workloadPlaces {
		w := workloads[i]
		wantRefused(t, "a second mistake", w.with(place.wrong+".labels", v1.ClaimLabel).tryUpdate(t), "label "+v1.ClaimLabel)
		s.Must(w.without(place.wrong+".labels", solverLabel).tryUpdate(t))
		s.Patch(w.Unstructured, `metadata: {labels: {team: cae}, annotations: {note: urgent}}`)
		if _, scales, _ := unstructured.NestedInt64(w.Object, "spec", "replicas"); scales {
			s.Patch(w.Unstructured, `spec: {replicas: 3}`)
		}
		s.Delete(w.Unstructured)
		s.Patch(w.Unstructured, `metadata: {finalizers: null}`)
	}
}
