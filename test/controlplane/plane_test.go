package controlplane

import (
	"errors"
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/kube"
)

func TestPlane(t *testing.T) {
	plane, err := Start(t.Context(), Options{Node: true})
	must(t, err)
	t.Cleanup(plane.Stop)
	must(t, plane.InstallCRDs(t.Context()))

	t.Run("runs a Job to completion", func(t *testing.T) { runsJob(t, plane) })
	t.Run("keeps a deleted pod for its stop time", func(t *testing.T) { stopsSlowly(t, plane) })
	t.Run("gives a user no rights of its own", func(t *testing.T) {
		err := newClient(t, plane.ConfigFor("alice")).List(t.Context(), &corev1.PodList{})
		if !apierrors.IsForbidden(err) {
			t.Fatalf("listing pods: got %v, want Forbidden", err)
		}
	})
	t.Run("forces conflicts that never reach the API server", func(t *testing.T) { forcesConflicts(t, plane) })
	t.Run("keeps its data over restarts", func(t *testing.T) {
		kept := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "kept"}}
		must(t, plane.Client.Create(t.Context(), kept))
		must(t, plane.RestartEtcd(t.Context()))
		must(t, plane.RestartAPIServer(t.Context()))
		must(t, plane.Client.Get(t.Context(), client.ObjectKeyFromObject(kept), kept))
	})

	plane.Stop()
	if exists(plane.Dir) {
		t.Errorf("Stop left %s behind", plane.Dir)
	}
}

func runsJob(t *testing.T, plane *Plane) {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "short"}}
	job.Spec.Template.Annotations = map[string]string{RunTimeAnnotation: "100ms"}
	job.Spec.Template.Spec = NewPod("", "", nil).Spec
	must(t, plane.Client.Create(t.Context(), job))
	Eventually(t, func() error {
		if err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(job), job); err != nil || job.Status.Succeeded == 1 {
			return err
		}
		return fmt.Errorf("the Job has status %+v", job.Status)
	})
}

func stopsSlowly(t *testing.T, plane *Plane) {
	slow, quick := NewPod("default", "slow", nil), NewPod("default", "quick", nil)
	slow.Annotations = map[string]string{StopTimeAnnotation: "1h"}
	get := func(pod *corev1.Pod) error {
		return plane.Client.Get(t.Context(), client.ObjectKeyFromObject(pod), pod)
	}
	for _, pod := range []*corev1.Pod{slow, quick} {
		must(t, plane.Client.Create(t.Context(), pod))
		Eventually(t, func() error {
			if err := get(pod); err != nil || pod.Status.Phase == corev1.PodRunning {
				return err
			}
			return fmt.Errorf("%s is %s", pod.Name, pod.Status.Phase)
		})
		must(t, plane.Client.Delete(t.Context(), pod))
	}
	Eventually(t, func() error {
		if !apierrors.IsNotFound(get(quick)) {
			return errors.New("the pod with no stop time is still there")
		}
		return nil
	})
	must(t, get(slow))
	if slow.Status.Phase != corev1.PodRunning {
		t.Errorf("the slow pod is %s, want Running", slow.Status.Phase)
	}
}

func forcesConflicts(t *testing.T, plane *Plane) {
	config := rest.CopyConfig(plane.Config)
	config.Host = plane.NewProxy(ConflictingPoolWrites(1))
	proxied := newClient(t, config)
	before, err := plane.Writes(t.Context())
	must(t, err)

	pool := &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: "solver"}, Spec: v1.SeatPoolSpec{Seats: 1}}
	must(t, proxied.Create(t.Context(), pool))
	if err := proxied.Status().Update(t.Context(), pool); !apierrors.IsConflict(err) {
		t.Fatalf("writing through the proxy: got %v, want Conflict", err)
	}
	must(t, plane.Client.Status().Update(t.Context(), pool))

	Eventually(t, func() error {
		after, err := plane.Writes(t.Context())
		if writes := after.Since(before); err == nil && (writes["seatpools"] != 1 || writes["seatpools/status"] != 1) {
			return fmt.Errorf("counted %v, want one create and one status write", writes)
		}
		return err
	})
}

func newClient(t *testing.T, config *rest.Config) client.Client {
	t.Helper()
	c, err := kube.NewClient(config)
	must(t, err)
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
