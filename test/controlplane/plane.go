// Package controlplane runs a real Kubernetes control plane on loopback, with the operator beside
// it. The tests, the demo, "make dev-up" and the benchmark all use it.
//
// It starts its own processes rather than envtest's, because it has to restart them with their
// data, and to end them when the program that started them is killed.
package controlplane

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Options says what to start. The zero value is etcd and kube-apiserver alone.
type Options struct {
	// Node adds kube-controller-manager, kube-scheduler and a stand-in node.
	Node bool
	// Fsync makes etcd wait for the disk, as it does in production.
	Fsync bool
	// APIServerArgs are added to the API server's command line.
	APIServerArgs []string
	// LogDir keeps the processes' logs. By default they are removed by Stop.
	LogDir string
	// Progress is told about downloads and builds. The default is standard error.
	Progress io.Writer
}

// Plane is a running control plane. Its methods may be called concurrently.
type Plane struct {
	// Config and Client act as an administrator, with no rate limit.
	Config *rest.Config
	Client client.WithWatch
	// Kubeconfig is the path of the administrator's kubeconfig.
	Kubeconfig string
	// Kubectl is the path of a kubectl of the API server's version.
	Kubectl string
	// EtcdURL is where etcd serves its clients.
	EtcdURL string
	// CertDir holds tls.crt and tls.key, a serving certificate for loopback that Config trusts.
	CertDir string
	// Dir is a scratch directory that lasts as long as the plane.
	Dir string

	options   Options
	toolchain toolchain
	etcd      server
	apiServer server
	admission *forwarder

	mu       sync.Mutex
	cleanups []func()

	building sync.Mutex
}

// Start brings a control plane up and returns once it serves. ctx bounds only the start: the plane
// runs until Stop, or until this program ends, however it ends.
func Start(ctx context.Context, options Options) (*Plane, error) {
	if options.Progress == nil {
		options.Progress = os.Stderr
	}
	p := &Plane{options: options}
	steps := []func(context.Context) error{
		p.prepare, p.writeCredentials, p.startEtcd, p.startAPIServer, p.startForwarder,
	}
	if options.Node {
		steps = append(steps, p.startControllers, p.startNode)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			p.Stop()
			return nil, fmt.Errorf("starting the control plane: %w", err)
		}
	}
	return p, nil
}

// Stop ends every process of the plane, the newest first, and removes its files.
func (p *Plane) Stop() {
	p.mu.Lock()
	cleanups := p.cleanups
	p.cleanups = nil
	p.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}

func (p *Plane) onStop(cleanup func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cleanups = append(p.cleanups, cleanup)
}

// prepare makes the plane's directories and finds its programs.
func (p *Plane) prepare(ctx context.Context) (err error) {
	if p.toolchain, err = newToolchain(p.options.Progress); err != nil {
		return err
	}
	if p.Kubectl, err = p.toolchain.kubernetes(ctx, "kubectl"); err != nil {
		return err
	}
	dir, remove, err := scratchDir()
	if err != nil {
		return err
	}
	p.onStop(remove)
	p.Dir, p.CertDir, p.Kubeconfig = dir, dir, filepath.Join(dir, "kubeconfig")
	if p.options.LogDir == "" {
		p.options.LogDir = dir
	}
	return os.MkdirAll(p.options.LogDir, 0o750)
}
