package faults_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	jsonpatch "github.com/evanphx/json-patch/v5"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// No API server at hand is newer than our types, so the test plays one to the webhook.
func TestAdmissionKeepsAFieldThatOurTypesLackAndAnotherControllersGate(t *testing.T) {
	s := scene.New(t, plane)
	manager := s.StartManager(controlplane.ManagerOptions{})
	const pod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "solver", "labels": {"pool.seatgate.dev/solver": "1"%s}},
		"spec": {"fromTheFuture": true, "containers": [{"name": "main", "alsoNew": 1}], "schedulingGates": [{"name": "example.com/quota"}%s]}}`
	before := fmt.Appendf(nil, pod, "", "")
	patch, err := jsonpatch.DecodePatch(admit(t, s, manager, before).Patch)
	s.Must(err)
	after, err := patch.Apply(before)
	s.Must(err)
	if want := fmt.Appendf(nil, pod, `, "seatgate.dev/managed": "true"`, `, {"name": "seatgate.dev/seat"}`); !jsonpatch.Equal(after, want) {
		t.Errorf("got %s\nwant %s", after, want)
	}
}

func admit(t *testing.T, s *scene.Scene, manager *controlplane.Manager, pod []byte) *admissionv1.AdmissionResponse {
	t.Helper()
	review := fmt.Sprintf(`{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"request": {"uid": "1", "operation": "CREATE", "namespace": %q, "object": %s}}`, s.Namespace, pod)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+manager.WebhookAddress+"/mutate-pod", strings.NewReader(review))
	s.Must(err)
	request.Header.Set("Content-Type", "application/json")
	trusting, err := rest.HTTPClientFor(rest.AnonymousClientConfig(plane.Config))
	s.Must(err)
	response, err := trusting.Do(request)
	s.Must(err)
	defer response.Body.Close()
	var answer admissionv1.AdmissionReview
	s.Must(json.NewDecoder(response.Body).Decode(&answer))
	s.Must(scene.Expect(answer.Response.Allowed, "refused: %v", answer.Response.Result))
	return answer.Response
}

func TestTheOperatorNeverWritesAWholePodBack(t *testing.T) {
	s := scene.New(t, plane)
	s.Kind = v1.KindPod
	var minimal, whole atomic.Int32
	s.StartManager(controlplane.ManagerOptions{Server: plane.NewProxy(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodGet || !strings.Contains(r.URL.Path, "/pods/"):
			case r.Method == http.MethodPatch && !bytes.Contains(readBody(r), []byte("containers")):
				minimal.Add(1)
			default:
				whole.Add(1)
			}
			next.ServeHTTP(w, r)
		})
	})})
	pool := s.PoolNamed(s.NextName())
	pod := s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolNotFound)
	pool.Create(`{seats: 1}`)
	pod.Granted()
	if minimal.Load() < 2 || whole.Load() > 0 {
		t.Errorf("%d minimal patches and %d other writes", minimal.Load(), whole.Load())
	}
}

func TestMemoryDoesNotFollowPodsThatNeedNoLicence(t *testing.T) {
	t.Parallel()
	s := scene.New(t, scene.OwnPlane(t))
	s.Kind = v1.KindPod
	s.Must(s.Plane.Install(t.Context()))
	manager := s.StartManager(controlplane.ManagerOptions{})
	pool := s.Pool(`{seats: 2}`)
	heapAfterAGrant := func() float64 {
		s.Ask(pool.Seats(1)).Granted()
		return s.Metrics(manager).Sum("go_memstats_heap_alloc_bytes") / (1 << 20)
	}
	before := heapAfterAGrant()
	s.CreateAll(scene.Times(10_000, func() client.Object { return s.NewPod(map[string]string{"app": "web"}) }))
	after := heapAfterAGrant()
	t.Logf("heap: %.1f MiB, and %.1f MiB with 10,000 more pods", before, after)
	// A Pod struct alone is over 1 KiB, so keeping them all could not stay under this.
	if before == 0 || after-before > 10 {
		t.Error("the heap followed the pods")
	}
}

func TestTheGatesToPrecedeCanBeReplaced(t *testing.T) {
	s := scene.New(t, plane)
	s.StartManager(controlplane.ManagerOptions{Args: []string{"--precede-gates=example.com/first, example.com/last"}})
	pool := s.Pool(`{seats: 2}`)
	gatedBy := func(gate string) scene.Request {
		pod := s.NewPodFor(pool.Seats(1))
		pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: gate}}
		return s.Submit(pod)
	}
	gatedBy("ApplicationAwareQuotaGate")
	gatedBy("example.com/last").Granted()
	pool.Counts(1, 0)
}
