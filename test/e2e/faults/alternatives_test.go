package faults_test

import (
	"net/http"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestTwoManagersThatChooseDifferentAlternativesOversellNeitherPool(t *testing.T) {
	t.Run("a pod", func(t *testing.T) { chooseDifferently(t, 1, func(pod *corev1.Pod) *corev1.Pod { return pod }) })
	t.Run("a group", func(t *testing.T) {
		chooseDifferently(t, 3, func(pod *corev1.Pod) *corev1.Pod { return scene.InRun(pod, "r") })
	})
}

// chooseDifferently has one manager choose b while a is too small, and delays that commit until a second
// manager has committed a, which has grown.
func chooseDifferently(t *testing.T, size int, group func(*corev1.Pod) *corev1.Pod) {
	t.Helper()
	s := scene.New(t, plane)
	s.Kind = v1.KindPod
	history, late := s.Record(), &delay{request: `"namespace":"` + s.Namespace, released: make(chan struct{})}
	release := sync.OnceFunc(func() { close(late.released) })
	defer release()
	first := s.StartManager(controlplane.ManagerOptions{Server: plane.NewProxy(late.middleware)})
	a, b := s.Pool(`{seats: 0}`), s.Pool(`{seats: 1}`)
	pods := scene.Times(size, func() scene.Request { return s.Submit(group(scene.Or(s.NewPodFor(a.Seats(1)), b.Seats(1)))) })
	s.Eventually(func() error { return scene.Expect(late.kept.Load(), "the first manager has not decided") })
	first.Kill()

	s.Patch(&v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: a.Name}}, `spec: {seats: 1}`)
	second := &obstacle{}
	second.hang(func(r *http.Request) bool { return toRequests(s.Namespace)(r) || to(b.Name)(r) })
	s.StartManager(second.options(s))
	awaitHold(s, a, pods[0])
	release()
	awaitHold(s, b, pods[0])

	rivalInA, rivalInB := s.Ask(a.Seats(1)), s.Ask(b.Seats(1))
	second.remove()
	for _, pod := range pods {
		pod.RunsOn(a)
	}
	rivalInB.RunsOn(b)
	rivalInA.Waits(v1.ReasonPoolExhausted)
	a.Counts(1, 1)
	b.Counts(1, 0)
	history.PeakedAt(size + 1)
}

func awaitHold(s *scene.Scene, pool scene.Pool, request scene.Request) {
	s.Eventually(func() error {
		holds := pool.Status().Ledger.Holds
		return scene.Expect(len(holds) == 1 && holds[0].Name == request.Name, "pool %s has the holds %v", pool.Name, holds)
	})
}
