// Package install tests the ways to install, watch and remove Seatgate, each on a control plane of
// its own. Those that need Helm, Prometheus or a release build have the build tag "install".
package install

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"seatgate.dev/seatgate/test/controlplane"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	m.Run()
}

// cluster is a control plane with a stand-in node, and nothing of Seatgate's until a test installs it.
type cluster struct {
	*controlplane.Plane
	t *testing.T
	// namespace is where the operator is installed.
	namespace string
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	// With this flag the API server calls a Service by its endpoints, of which there are none, and
	// never by its cluster IP, which would be an address off this machine.
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Node: true, APIServerArgs: []string{"--enable-aggregator-routing"}})
	must(t, err)
	t.Cleanup(plane.Stop)
	return &cluster{Plane: plane, t: t, namespace: controlplane.Namespace}
}

// command prepares a program to run on this cluster, from a folder outside the checkout.
func (c *cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.t.Context(), program, args...)
	cmd.Dir = c.Dir
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+filepath.Join(c.Dir, "kubectl-cache"))
	return cmd
}

// kubectl fails the test on any warning, a pod security warning among them.
func (c *cluster) kubectl(args ...string) string {
	c.t.Helper()
	return run(c.t, c.command(c.Kubectl, append(args, "--warnings-as-errors")...))
}

func (c *cluster) install(how ...string) {
	c.t.Helper()
	c.kubectl(append([]string{"apply"}, how...)...)
	c.awaitInstalled()
}

// awaitInstalled waits for the Deployment, whose pods must pass the namespace's pod security
// profile to exist at all.
func (c *cluster) awaitInstalled() {
	c.t.Helper()
	c.kubectl("rollout", "status", "--namespace", c.namespace, "--timeout=2m", "deployment/seatgate-manager")
	c.kubectl("wait", "--for=condition=Established", "--timeout=2m", "crd", "--all")
}

func (c *cluster) create(objects ...client.Object) {
	c.t.Helper()
	for _, object := range objects {
		must(c.t, c.Client.Create(c.t.Context(), object))
	}
}

func (c *cluster) refresh(object client.Object) error {
	return c.Client.Get(c.t.Context(), client.ObjectKeyFromObject(object), object)
}

func (c *cluster) eventually(condition func() error) {
	c.t.Helper()
	controlplane.Eventually(c.t, condition)
}

func (c *cluster) awaitGone(objects ...client.Object) {
	c.t.Helper()
	for _, object := range objects {
		c.eventually(func() error {
			if err := c.refresh(object); err != nil {
				return client.IgnoreNotFound(err)
			}
			return fmt.Errorf("%T %s is still there", object, client.ObjectKeyFromObject(object))
		})
	}
}

// run returns a program's standard output, and fails the test if the program fails.
func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	if strings.Contains(stderr.String(), "PodSecurity") {
		t.Errorf("%s: %s", cmd, &stderr)
	}
	return string(out)
}

func inCheckout(path string) string { return filepath.Join(controlplane.Root(), path) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
