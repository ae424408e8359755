// Package upgrade_test starts the manager on objects that an earlier release stored.
package upgrade_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	m.Run()
}

// A move is where a restored object went: the API server gives it a new UID and new versions.
type move struct {
	uid types.UID
	// dumped is its version in the file, restored the one that stands for that, and earlier one before.
	dumped, restored, earlier string
}

// restore starts a control plane with the objects of a file in testdata, and no manager. Admission is
// installed last, since it would gate the running pods again.
func restore(t *testing.T, file string) *scene.Scene {
	t.Helper()
	t.Parallel()
	s := scene.In(t, scene.OwnPlane(t), "upgrade")
	s.Must(s.Plane.InstallCRDs(t.Context()))
	s.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}})
	objects, moves := read(t, s, file), map[types.UID]move{}
	for _, pools := range []bool{false, true} {
		for _, object := range objects {
			if (object.GetKind() == "SeatPool") == pools {
				repointHolds(object, moves)
				moves[object.GetUID()] = create(t, s, object.DeepCopy())
			}
		}
	}
	s.Must(s.Plane.Install(t.Context()))
	return s
}

// read returns a file's objects by name, which is the order that they queued in.
func read(t *testing.T, s *scene.Scene, file string) []*unstructured.Unstructured {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", file))
	s.Must(err)
	path := filepath.Join(t.TempDir(), file)
	s.Must(os.WriteFile(path, asOfNow(text), 0o600))
	objects, err := controlplane.ReadManifests(path)
	s.Must(err)
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects
}

// asOfNow replaces every time in a file, so that its reports and grants do not age. A file spans seconds.
func asOfNow(text []byte) []byte {
	return regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`).ReplaceAll(text, []byte(time.Now().UTC().Format(time.RFC3339)))
}

func create(t *testing.T, s *scene.Scene, object *unstructured.Unstructured) move {
	t.Helper()
	dumped, generation, status := object.GetResourceVersion(), object.GetGeneration(), object.Object["status"]
	object.SetUID("")
	object.SetResourceVersion("")
	s.Create(object)
	earlier := object.GetResourceVersion()
	if status != nil {
		object.Object["status"] = status
		shiftGenerations(status, object.GetGeneration()-generation)
		s.Must(s.Plane.Client.Status().Update(t.Context(), object))
	}
	return move{uid: object.GetUID(), dumped: dumped, restored: object.GetResourceVersion(), earlier: earlier}
}

// shiftGenerations keeps a status as far behind its spec as it was, since a new object is at generation 1.
func shiftGenerations(value any, by int64) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			shiftGenerations(item, by)
		}
	case map[string]any:
		if generation, ok := value["observedGeneration"].(int64); ok {
			value["observedGeneration"] = max(0, generation+by)
		}
		shiftGenerations(value["conditions"], by)
	}
}

// repointHolds makes a pool's holds name the restored requests. One that was behind its request stays so.
func repointHolds(pool *unstructured.Unstructured, moves map[types.UID]move) {
	field, _, _ := unstructured.NestedFieldNoCopy(pool.Object, "status", "ledger", "holds")
	holds, _ := field.([]any)
	for _, item := range holds {
		hold, _ := item.(map[string]any)
		uid, _ := hold["uid"].(string)
		to := moves[types.UID(uid)]
		version := to.earlier
		if hold["resourceVersion"] == to.dumped {
			version = to.restored
		}
		hold["uid"], hold["resourceVersion"] = string(to.uid), version
	}
}
