package controlplane

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"seatgate.dev/seatgate/internal/kube"
)

// A server is a process that can be started again on the same address and data.
type server struct {
	path  string
	args  []string
	ready func(context.Context) error

	mu      sync.Mutex
	process *Process
}

// restart kills the server, if it runs, and starts it.
func (s *server) restart(ctx context.Context, p *Plane) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != nil {
		s.process.Kill()
	}
	process, err := p.StartProcess(exec.Command(s.path, s.args...))
	if err != nil {
		return err
	}
	s.process = process
	return process.WaitReady(ctx, s.ready)
}

// RestartAPIServer kills the API server and returns once a new one is ready.
func (p *Plane) RestartAPIServer(ctx context.Context) error { return p.apiServer.restart(ctx, p) }

// RestartEtcd kills etcd and returns once the API server reaches a new one, on the same data.
func (p *Plane) RestartEtcd(ctx context.Context) error {
	if err := p.etcd.restart(ctx, p); err != nil {
		return err
	}
	return WaitFor(ctx, p.apiServer.ready)
}

func (p *Plane) startEtcd(ctx context.Context) (err error) {
	if p.etcd.path, err = p.toolchain.etcd(ctx); err != nil {
		return err
	}
	var clients, peers string
	if err := p.ReserveAddresses(&clients, &peers); err != nil {
		return err
	}
	p.EtcdURL = "http://" + clients
	p.etcd.ready = Answers(p.EtcdURL + "/health")
	p.etcd.args = []string{
		"--data-dir=" + p.path("etcd"),
		"--listen-client-urls=" + p.EtcdURL,
		"--advertise-client-urls=" + p.EtcdURL,
		"--listen-peer-urls=http://" + peers,
		"--initial-advertise-peer-urls=http://" + peers,
		"--initial-cluster=default=http://" + peers,
		"--unsafe-no-fsync=" + strconv.FormatBool(!p.options.Fsync),
		"--log-level=warn",
	}
	return p.etcd.restart(ctx, p)
}

func (p *Plane) startAPIServer(ctx context.Context) (err error) {
	if p.apiServer.path, err = p.toolchain.kubernetes(ctx, "kube-apiserver"); err != nil {
		return err
	}
	if p.Client, err = kube.NewClient(p.Config); err != nil {
		return err
	}
	p.apiServer.args = append(p.apiServerArgs(), p.options.APIServerArgs...)
	p.apiServer.ready = func(ctx context.Context) error {
		if _, err := p.Get(ctx, "/readyz"); err != nil {
			return err
		}
		return p.Client.Get(ctx, client.ObjectKey{Name: metav1.NamespaceDefault}, &corev1.Namespace{})
	}
	return p.RestartAPIServer(ctx)
}

func (p *Plane) apiServerArgs() []string {
	return []string{
		"--etcd-servers=" + p.EtcdURL,
		"--bind-address=" + loopback,
		"--secure-port=" + strings.TrimPrefix(p.Config.Host, "https://"+loopback+":"),
		// Endpoints cannot hold a loopback address, so nothing may publish this one.
		"--advertise-address=" + loopback,
		"--endpoint-reconciler-type=none",
		"--tls-cert-file=" + p.path(certFile),
		"--tls-private-key-file=" + p.path(keyFile),
		"--token-auth-file=" + p.path(tokenFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer=" + p.Config.Host,
		"--service-account-key-file=" + p.path(accountKeyFile),
		"--service-account-signing-key-file=" + p.path(accountKeyFile),
		"--service-cluster-ip-range=10.0.0.0/24",
		// The first would refuse pods until a controller has made their namespace's default account.
		// The second would taint the stand-in node, with no node lifecycle controller to undo it.
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
	}
}

// startControllers starts kube-scheduler and kube-controller-manager. Neither listens on a port.
func (p *Plane) startControllers(ctx context.Context) error {
	if _, err := p.startComponent(ctx, "kube-scheduler"); err != nil {
		return err
	}
	// The stand-in node sends no heartbeats, so nothing may watch for them.
	controllers, err := p.startComponent(ctx, "kube-controller-manager", "--controllers=*,-node-lifecycle-controller")
	if err != nil {
		return err
	}
	return controllers.WaitReady(ctx, func(ctx context.Context) error {
		account := client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "default"}
		return p.Client.Get(ctx, account, &corev1.ServiceAccount{})
	})
}

func (p *Plane) startComponent(ctx context.Context, name string, args ...string) (*Process, error) {
	path, err := p.toolchain.kubernetes(ctx, name)
	if err != nil {
		return nil, err
	}
	return p.StartProcess(exec.Command(path, append(args, "--kubeconfig="+p.Kubeconfig,
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=2000")...))
}

// Get fetches a path of the API server, such as /metrics, as the administrator.
func (p *Plane) Get(ctx context.Context, path string) ([]byte, error) {
	httpClient, err := rest.HTTPClientFor(p.Config)
	if err != nil {
		return nil, err
	}
	return fetch(ctx, httpClient, p.Config.Host+path)
}

// Fetch returns the body of a plain HTTP URL, or an error unless the answer is 200.
func Fetch(ctx context.Context, url string) ([]byte, error) {
	return fetch(ctx, http.DefaultClient, url)
}

// Answers returns a condition that holds when url answers 200.
func Answers(url string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := Fetch(ctx, url)
		return err
	}
}

func fetch(ctx context.Context, httpClient *http.Client, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s: %s", url, response.Status, body)
	}
	return body, err
}
