// Package plugin_test runs kubectl seats against a real control plane and the operator.
package plugin_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/cli"
	"seatgate.dev/seatgate/internal/scheduler"
	"seatgate.dev/seatgate/test/controlplane"
)

var plane *controlplane.Plane

func TestMain(m *testing.M) {
	ctrllog.SetLogger(klog.Background())
	var err error
	plane, _, err = controlplane.StartWithOperator(context.Background(), controlplane.Options{Node: true}, controlplane.ManagerOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer plane.Stop()
	m.Run()
}

// site is a test's own namespace, with a pool and a licence-server feature of the same name.
type site struct {
	*testing.T
	name  string
	clock clock.Clock
}

func newSite(t *testing.T, spec v1.SeatPoolSpec) site {
	t.Helper()
	t.Parallel()
	s := site{T: t, clock: clock.RealClock{}}
	s.name = s.newNamespace()
	if spec.Server != nil {
		spec.Server.Feature = s.name
	}
	s.create(&v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: s.name}, Spec: spec})
	return s
}

func (s site) newNamespace() string {
	s.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "site-"}}
	s.create(namespace)
	controlplane.Eventually(s, func() error {
		return plane.Client.Get(s.Context(), client.ObjectKey{Namespace: namespace.Name, Name: "default"}, &corev1.ServiceAccount{})
	})
	return namespace.Name
}

func (s site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) create(objects ...client.Object) {
	s.Helper()
	for _, object := range objects {
		s.must(plane.Client.Create(s.Context(), object))
	}
}

func (s site) pod(name string, seats int) *corev1.Pod {
	return controlplane.NewPod(s.name, name, map[string]string{v1.PoolLabelPrefix + s.name: strconv.Itoa(seats)})
}

func (s site) claim(name string, spec v1.SeatClaimSpec) *v1.SeatClaim {
	spec.Pool = s.name
	return &v1.SeatClaim{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: name}, Spec: spec}
}

func (s site) execute(ctx context.Context, streams genericiooptions.IOStreams, args ...string) error {
	cmd := cli.New(streams, s.clock)
	cmd.SetArgs(append([]string{args[0], "--kubeconfig", plane.Kubeconfig, "-n", s.name}, args[1:]...))
	return cmd.ExecuteContext(ctx)
}

// seats runs the plugin in the site's namespace and returns its standard output.
func (s site) seats(stdin string, args ...string) (string, error) {
	var out bytes.Buffer
	err := s.execute(s.Context(), genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &out, ErrOut: io.Discard}, args...)
	return out.String(), err
}

// shows waits until a command prints the wanted texts in order, and returns all that it printed.
func (s site) shows(command string, want ...string) (out string) {
	s.Helper()
	controlplane.Eventually(s, func() (err error) {
		if out, err = s.seats("", strings.Fields(command)...); err != nil {
			return err
		}
		return s.inOrder(out, want...)
	})
	return out
}

// inOrder ignores the width of columns. In want, $ stands for the site's name.
func (s site) inOrder(out string, want ...string) error {
	rest := strings.Join(strings.Fields(out), " ")
	for _, text := range want {
		var found bool
		if _, rest, found = strings.Cut(rest, strings.ReplaceAll(text, "$", s.name)); !found {
			return fmt.Errorf("no %q where expected in:\n%s", text, out)
		}
	}
	return nil
}

func (s site) fails(want, stdin string, args ...string) {
	s.Helper()
	if _, err := s.seats(stdin, args...); err == nil || !strings.Contains(err.Error(), want) {
		s.Errorf("%v: got error %v, want one with %q", args, err, want)
	}
}

// counts is how the operator has left the site.
type counts struct{ running, used, outside, available, waiting int64 }

func (s site) has(want counts) error {
	var pool v1.SeatPool
	var pods corev1.PodList
	s.must(plane.Client.Get(s.Context(), client.ObjectKey{Name: s.name}, &pool))
	s.must(plane.Client.List(s.Context(), &pods, client.InNamespace(s.name)))
	got := counts{0, pool.Status.Used, pool.Status.Outside, pool.Status.Available, pool.Status.Waiting}
	for _, pod := range pods.Items {
		if !scheduler.Gated(&pod) && pod.Status.Phase == corev1.PodRunning {
			got.running++
		}
	}
	if got != want {
		return fmt.Errorf("got %+v, want %+v", got, want)
	}
	return nil
}

func (s site) reaches(want counts) {
	s.Helper()
	controlplane.Eventually(s, func() error { return s.has(want) })
}
