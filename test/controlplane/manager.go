package controlplane

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"syscall"
)

// managerVariable names a manager binary to run in place of one built from the checkout.
const managerVariable = "SEATGATE_MANAGER"

// ManagerOptions says how to run a manager.
type ManagerOptions struct {
	// Args come last on the command line, so they override the defaults. Leader election is off
	// unless they turn it on.
	Args []string
	// Server is the API server's URL, or a proxy's from NewProxy. The default is the plane's own.
	Server string
	// Binary is the program to run. The default is $SEATGATE_MANAGER, or else a build of the
	// checkout, with the race detector if this program has it.
	Binary string
}

// Manager is a running operator process.
type Manager struct {
	*Process

	// WebhookAddress, MetricsAddress and ProbeAddress are the host:port of each of its servers.
	WebhookAddress, MetricsAddress, ProbeAddress string

	admission *forwarder
}

// StartManager runs a manager as the operator's ServiceAccount, and returns once it is ready and
// takes its share of admission. Install must have been called.
func (p *Plane) StartManager(ctx context.Context, options ManagerOptions) (*Manager, error) {
	m := &Manager{admission: p.admission}
	cmd, err := p.managerCommand(ctx, m, options)
	if err != nil {
		return nil, err
	}
	if m.Process, err = p.StartProcess(cmd); err != nil {
		return nil, err
	}
	if err := m.WaitReady(ctx, Answers("http://"+m.ProbeAddress+"/readyz")); err != nil {
		m.Kill()
		return nil, err
	}
	m.admission.add(m.WebhookAddress)
	return m, nil
}

func (p *Plane) managerCommand(ctx context.Context, m *Manager, options ManagerOptions) (cmd *exec.Cmd, err error) {
	if options.Binary == "" {
		if options.Binary, err = p.ManagerBinary(ctx); err != nil {
			return nil, err
		}
	}
	kubeconfig, err := p.ServiceAccountKubeconfig(ctx, Namespace, ServiceAccount, options.Server)
	if err != nil {
		return nil, err
	}
	if err := p.ReserveAddresses(&m.WebhookAddress, &m.MetricsAddress, &m.ProbeAddress); err != nil {
		return nil, err
	}
	cmd = exec.Command(options.Binary, append([]string{
		"--kubeconfig=" + kubeconfig,
		"--namespace=" + Namespace,
		"--leader-elect=false",
		"--webhook-bind-address=" + m.WebhookAddress,
		"--webhook-cert-path=" + p.CertDir,
		"--metrics-bind-address=" + m.MetricsAddress,
		"--metrics-secure=false",
		"--health-probe-bind-address=" + m.ProbeAddress,
	}, options.Args...)...)
	// A data race must fail the test that ran into it, not just leave a line in a log.
	cmd.Env = append(os.Environ(), "GORACE=halt_on_error=1")
	return cmd, nil
}

// ServiceAccountKubeconfig writes a kubeconfig for a ServiceAccount and returns its path. An empty
// server means the plane's own.
func (p *Plane) ServiceAccountKubeconfig(ctx context.Context, namespace, name, server string) (string, error) {
	config, err := p.ServiceAccountConfig(ctx, namespace, name)
	if err != nil {
		return "", err
	}
	config.Host = cmp.Or(server, config.Host)
	path := p.path(rand.Text() + ".kubeconfig")
	return path, WriteKubeconfig(path, config)
}

// ManagerBinary returns the program that StartManager runs by default.
func (p *Plane) ManagerBinary(ctx context.Context) (string, error) {
	if given := os.Getenv(managerVariable); given != "" {
		return given, nil
	}
	return p.Build(ctx, "manager")
}

// Build returns the path of a build of the checkout's cmd/<name>, which lasts as long as the plane.
// It builds at most once, so all the managers of a plane run the same code.
func (p *Plane) Build(ctx context.Context, name string) (string, error) {
	p.building.Lock()
	defer p.building.Unlock()
	if exists(p.path(name)) {
		return p.path(name), nil
	}
	return p.toolchain.buildCommand(ctx, name, p.Dir)
}

// Stop takes the manager out of admission and lets it shut down in order.
func (m *Manager) Stop() {
	defer m.admission.remove(m.WebhookAddress)()
	m.Process.Stop()
}

// Kill ends the manager at once, as a crash would.
func (m *Manager) Kill() {
	defer m.admission.remove(m.WebhookAddress)()
	m.Process.Kill()
}

// Signal sends sig to the manager. From SIGSTOP to SIGCONT it is out of admission, as a replica
// that fails its readiness probe would be.
func (m *Manager) Signal(sig os.Signal) error {
	switch sig {
	case syscall.SIGSTOP:
		m.admission.remove(m.WebhookAddress)()
	case syscall.SIGCONT:
		m.admission.add(m.WebhookAddress)
	}
	return m.Process.Signal(sig)
}

// Metrics scrapes the manager.
func (m *Manager) Metrics(ctx context.Context) (Metrics, error) {
	return Scrape(ctx, m.MetricsAddress)
}
