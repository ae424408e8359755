package scene

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// clients is how many requests of a burst are in flight at once.
const clients = 32

// Scene is one test's namespace. Its methods fail the test, and those that check something wait for it.
type Scene struct {
	Plane     *controlplane.Plane
	Namespace string
	// Kind is what Ask makes.
	Kind v1.RequestKind

	t      *testing.T
	serial atomic.Int32
}

// New makes a scene with a fresh namespace, in which Ask makes claims.
func New(t *testing.T, plane *controlplane.Plane) *Scene {
	t.Helper()
	s := In(t, plane, "e2e-"+rand.String(8))
	s.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}})
	return s
}

// In makes a scene in a namespace that is already there.
func In(t *testing.T, plane *controlplane.Plane, namespace string) *Scene {
	return &Scene{Plane: plane, Namespace: namespace, Kind: v1.KindClaim, t: t}
}

// ForClaimsAndPods runs a test twice, in parallel with others: Ask makes claims in one and pods in the other.
func ForClaimsAndPods(t *testing.T, plane *controlplane.Plane, test func(*testing.T, *Scene)) {
	t.Helper()
	t.Parallel()
	for _, kind := range []v1.RequestKind{v1.KindClaim, v1.KindPod} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			s := New(t, plane)
			s.Kind = kind
			test(t, s)
		})
	}
}

// Neighbour makes another namespace for the same test.
func (s *Scene) Neighbour() *Scene {
	s.t.Helper()
	other := New(s.t, s.Plane)
	other.Kind = s.Kind
	return other
}

// NextName returns a name that is unique in the cluster and sorts after the scene's earlier ones,
// so that requests made within one second queue in the order they were made.
func (s *Scene) NextName() string {
	return fmt.Sprintf("%s-%05d", s.Namespace, s.serial.Add(1))
}

// Must fails the test on an error.
func (s *Scene) Must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Eventually waits until condition returns nil. It gives up just before "go test -timeout" would,
// so that the test can say what it was waiting for.
func (s *Scene) Eventually(condition func() error) {
	s.t.Helper()
	ctx := s.t.Context()
	if deadline, ok := s.t.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-10*time.Second))
		defer cancel()
	}
	s.Must(controlplane.WaitFor(ctx, func(context.Context) error { return condition() }))
}

// Expect returns an error, for Eventually, unless ok.
func Expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// Create creates an object.
func (s *Scene) Create(object client.Object) {
	s.t.Helper()
	s.Must(s.Plane.Client.Create(s.t.Context(), object))
}

// CreateAll creates objects from 32 clients at once.
func (s *Scene) CreateAll(objects []client.Object) {
	s.t.Helper()
	var group errgroup.Group
	group.SetLimit(clients)
	for _, object := range objects {
		group.Go(func() error { return s.Plane.Client.Create(s.t.Context(), object) })
	}
	s.Must(group.Wait())
}

// Apply applies one object, written in YAML.
func (s *Scene) Apply(manifest string) *unstructured.Unstructured {
	s.t.Helper()
	object := &unstructured.Unstructured{}
	s.Must(yaml.Unmarshal([]byte(manifest), object))
	s.Must(s.Plane.Apply(s.t.Context(), object))
	return object
}

// Patch applies a merge patch, written in YAML.
func (s *Scene) Patch(object client.Object, patch string) {
	s.t.Helper()
	s.Must(s.Plane.Client.Patch(s.t.Context(), object, s.MergePatch(patch)))
}

// MergePatch reads a merge patch that is written in YAML.
func (s *Scene) MergePatch(patch string) client.Patch {
	s.t.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	s.Must(err)
	return client.RawPatch(types.MergePatchType, data)
}

// Reload reads an object again.
func (s *Scene) Reload(object client.Object) error {
	return s.Plane.Client.Get(s.t.Context(), client.ObjectKeyFromObject(object), object)
}

// Delete deletes an object.
func (s *Scene) Delete(object client.Object) {
	s.t.Helper()
	s.Must(s.Plane.Client.Delete(s.t.Context(), object))
}

// LabelNamespace sets a label on the scene's namespace.
func (s *Scene) LabelNamespace(key, value string) {
	s.t.Helper()
	s.Patch(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}, fmt.Sprintf(`metadata: {labels: {%s: %s}}`, key, value))
}

// PriorityClass creates a PriorityClass, and returns its name once pods can use it.
func (s *Scene) PriorityClass(name string, value int32) string {
	s.t.Helper()
	s.Create(&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value})
	s.Eventually(func() error {
		pod := s.NewPod(nil)
		pod.Spec.PriorityClassName = name
		return s.Plane.Client.Create(s.t.Context(), pod, client.DryRunAll)
	})
	return name
}

// Kubectl runs kubectl in the scene's namespace and returns what it printed.
func (s *Scene) Kubectl(args ...string) string {
	s.t.Helper()
	common := []string{"--kubeconfig", s.Plane.Kubeconfig, "--cache-dir", s.Plane.Dir, "--namespace", s.Namespace}
	out, err := exec.CommandContext(s.t.Context(), s.Plane.Kubectl, append(common, args...)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

// Events returns the events about the objects of that name.
func (s *Scene) Events(name string) []corev1.Event {
	s.t.Helper()
	var events corev1.EventList
	s.Must(s.Plane.Client.List(s.t.Context(), &events, client.MatchingFields{"involvedObject.name": name}))
	return events.Items
}

// HasEvent waits for an event with a reason, and a text in its message.
func (s *Scene) HasEvent(name, reason, text string) {
	s.t.Helper()
	s.Eventually(func() error {
		var others []string
		for _, event := range s.Events(name) {
			if event.Reason == reason && strings.Contains(event.Message, text) {
				return nil
			}
			others = append(others, event.Reason+": "+event.Message)
		}
		return fmt.Errorf("%s has no %s event that says %q, only %q", name, reason, text, others)
	})
}

// Contains fails the test unless text has each of the parts.
func (s *Scene) Contains(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("want %q in: %s", part, text)
		}
	}
}
