//go:build linux

package faults_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

const (
	largeObjects = 500
	// paddingBytes is nearly all that an object's annotations may have.
	paddingBytes = 250 << 10
	// allowedGrowth is a multiple of the manager's peak on an empty cluster.
	allowedGrowth = 3
)

func TestARestartAmongLargeObjectsTakesLittleMemory(t *testing.T) {
	t.Parallel()
	binary := buildWithoutRaceDetector(t)
	empty, granted := grantOnAnEmptyCluster(t, binary)
	padding := strings.Repeat("x", paddingBytes)
	for _, test := range []struct {
		name      string
		newObject func(*scene.Scene, scene.Pool) client.Object
		holders   int64
	}{
		{"licensed pods", func(s *scene.Scene, pool scene.Pool) client.Object {
			pod := s.NewPodFor(pool.Seats(1))
			pod.Labels[v1.ManagedLabel] = v1.ManagedValue
			pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "PADDING", Value: padding}}
			return pod
		}, largeObjects},
		{"claims", func(s *scene.Scene, pool scene.Pool) client.Object { return s.NewClaim(pool.Seats(1)) }, largeObjects},
		{"other pods", func(s *scene.Scene, _ scene.Pool) client.Object { return s.NewPod(nil) }, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			// The objects come before the webhook, which a burst of them could time out on a slow machine.
			s := scene.New(t, scene.OwnPlane(t))
			s.Must(s.Plane.InstallCRDs(t.Context()))
			pool := solverPool(s)
			objects := scene.Times(largeObjects, func() client.Object {
				object := test.newObject(s, pool)
				object.SetAnnotations(map[string]string{"example.com/padding": padding})
				return object
			})
			s.CreateAll(objects)
			grantClaims(t, s, objects, granted)
			s.Must(s.Plane.Install(t.Context()))

			used := test.holders
			for snapshot, server := range map[string]string{"streamed": "", "listed": s.Plane.NewProxy(withoutStreamingLists)} {
				manager := s.StartManager(controlplane.ManagerOptions{Server: server, Binary: binary})
				s.Ask(pool.Seats(1)).Granted() // A first grant follows all the lists of a start.
				used++
				pool.Counts(used, 0)
				peak := peakMiB(s, manager)
				manager.Kill()
				t.Logf("%s snapshot: a peak of %d MiB, and %d MiB on an empty cluster", snapshot, peak, empty)
				if peak > allowedGrowth*empty {
					t.Errorf("%s snapshot: memory followed the size of the objects", snapshot)
				}
			}
		})
	}
}

// buildWithoutRaceDetector builds the manager that users run. With the detector, it takes minutes to read these objects.
func buildWithoutRaceDetector(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "manager")
	build := exec.CommandContext(t.Context(), "go", "build", "-C", controlplane.Root(), "-race=false", "-o", binary, "./cmd/manager")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

// grantOnAnEmptyCluster returns a manager's peak in MiB after one grant, and the status that it wrote.
func grantOnAnEmptyCluster(t *testing.T, binary string) (int, v1.SeatClaimStatus) {
	s := scene.New(t, scene.OwnPlane(t))
	defer s.Plane.Stop()
	s.Must(s.Plane.Install(t.Context()))
	manager := s.StartManager(controlplane.ManagerOptions{Binary: binary})
	claim := s.Ask(solverPool(s).Seats(1)).Granted().Claim()
	return peakMiB(s, manager), claim.Status
}

func solverPool(s *scene.Scene) scene.Pool {
	pool := s.PoolNamed("solver")
	pool.Create(`{seats: 1000}`)
	return pool
}

// grantClaims stands in for an earlier manager.
func grantClaims(t *testing.T, s *scene.Scene, objects []client.Object, granted v1.SeatClaimStatus) {
	for _, object := range objects {
		if claim, ok := object.(*v1.SeatClaim); ok {
			granted.DeepCopyInto(&claim.Status)
			s.Must(s.Plane.Client.Status().Update(t.Context(), claim))
		}
	}
}

// withoutStreamingLists answers as an API server does whose WatchList feature is off.
func withoutStreamingLists(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("sendInitialEvents") {
			controlplane.Refuse(w, apierrors.NewInvalid(metav1.SchemeGroupVersion.WithKind("ListOptions").GroupKind(), "", nil))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// peakMiB is the most memory that the manager has had resident.
func peakMiB(s *scene.Scene, manager *controlplane.Manager) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", manager.PID()))
	s.Must(err)
	_, field, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	_, err = fmt.Sscan(field, &kibibytes)
	s.Must(err)
	return kibibytes >> 10
}
