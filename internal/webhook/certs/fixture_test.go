package certs

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"seatgate.dev/seatgate/test/controlplane"
)

var plane *controlplane.Plane

func TestMain(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	var err error
	if plane, err = controlplane.Start(context.Background(), controlplane.Options{}); err != nil {
		log.Fatal(err)
	}
	defer plane.Stop()
	m.Run()
}

// fixture is two replicas, with the manager's own rights, behind one webhook URL. Every admission
// makes a new connection, to each replica in turn.
type fixture struct {
	t        *testing.T
	clock    *clocktesting.FakeClock
	replicas [2]*Issuer
	url      string
	// called holds each folder that the API server has called.
	called sync.Map
}

func newFixture(t *testing.T, now time.Time) *fixture {
	config := func(name string) string { return filepath.Join(controlplane.Root(), "config", name) }
	must(t, plane.ApplyFiles(t.Context(), config("default/namespace.yaml"), config("rbac/service_account.yaml"), config("rbac/role*.yaml")))
	must(t, client.IgnoreNotFound(plane.Client.Delete(t.Context(), emptySecret())))
	account, err := plane.ServiceAccountConfig(t.Context(), controlplane.Namespace, controlplane.ServiceAccount)
	must(t, err)

	f := &fixture{t: t, clock: clocktesting.NewFakeClock(now)}
	for n := range f.replicas {
		f.replicas[n], err = NewIssuer(account, controlplane.Namespace)
		must(t, err)
		f.replicas[n].clock = f.clock
	}
	f.serve()
	f.createConfiguration()
	controlplane.Eventually(t, func() error { // RBAC takes a moment to be in force.
		_, err := f.replicas[0].cluster.webhooks(t.Context())
		return err
	})
	return f
}

func (f *fixture) serve() {
	allow := &admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		return admission.Allowed("")
	})}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.called.Store(path.Dir(r.URL.Path), true)
		allow.ServeHTTP(w, r)
	}))
	var turn atomic.Int64
	server.Listener = tls.NewListener(server.Listener, &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return f.replicas[turn.Add(1)%2].GetCertificate(hello)
	}})
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	f.t.Cleanup(server.Close)
	f.url = "https://" + server.Listener.Addr().String()
}

func emptyConfiguration() *admissionv1.MutatingWebhookConfiguration {
	return &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: webhooksName}}
}

func (f *fixture) createConfiguration() {
	config := emptyConfiguration()
	must(f.t, client.IgnoreNotFound(plane.Client.Delete(f.t.Context(), config)))
	config.Webhooks = []admissionv1.MutatingWebhook{{
		Name:                    "pods.seatgate.dev",
		ClientConfig:            admissionv1.WebhookClientConfig{URL: &f.url},
		SideEffects:             new(admissionv1.SideEffectClassNone),
		AdmissionReviewVersions: []string{"v1"},
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Create},
			Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
		}},
	}}
	must(f.t, plane.Client.Create(f.t.Context(), config))
}

// sync gives each replica one turn.
func (f *fixture) sync() {
	for _, replica := range f.replicas {
		must(f.t, replica.sync(f.t.Context()))
	}
}

// start runs the replicas until the test ends, and returns once they are ready.
func (f *fixture) start() {
	var running sync.WaitGroup
	f.t.Cleanup(running.Wait)
	for _, replica := range f.replicas {
		running.Go(func() { _ = replica.Start(f.t.Context()) })
	}
	for _, replica := range f.replicas {
		controlplane.Eventually(f.t, func() error { return replica.Ready(nil) })
	}
}

func (f *fixture) stored() keyring {
	secret := &corev1.Secret{}
	must(f.t, plane.Client.Get(f.t.Context(), client.ObjectKeyFromObject(emptySecret()), secret))
	return readKeyring(secret.Data)
}

func (f *fixture) bundle() []byte {
	config := emptyConfiguration()
	must(f.t, plane.Client.Get(f.t.Context(), client.ObjectKeyFromObject(config), config))
	return config.Webhooks[0].ClientConfig.CABundle
}

// expect checks what the replicas serve and what the bundle holds, and that admission works so.
func (f *fixture) expect(served *pair, trusted ...*pair) {
	f.t.Helper()
	for n, replica := range f.replicas {
		if !replica.serving.Load().equal(served) {
			f.t.Fatalf("replica %d serves another certificate", n)
		}
	}
	var want []byte
	for _, p := range trusted {
		want = append(want, p.certPEM...)
	}
	if got := f.bundle(); !bytes.Equal(got, want) {
		f.t.Fatalf("the bundle is\n%s\nwant\n%s", got, want)
	}
	f.awaitAPIServer()
	for range 20 {
		must(f.t, admit(f.t.Context()))
	}
}

// awaitAPIServer returns once the API server uses the configuration as it is now. It knows that by
// moving the webhook to a new folder, and waiting for a call there. Each try is a new edit, since
// the API server can miss an edit that lands while it compiles the one before.
func (f *fixture) awaitAPIServer() {
	folder := "/" + rand.Text()
	controlplane.Eventually(f.t, func() error {
		admitErr := admit(f.t.Context())
		if _, called := f.called.Load(folder); called {
			return nil
		}
		patch := fmt.Appendf(nil, `[{"op":"replace","path":"/webhooks/0/clientConfig/url","value":%q}]`, f.url+folder+"/"+rand.Text())
		patchErr := plane.Client.Patch(f.t.Context(), emptyConfiguration(), client.RawPatch(types.JSONPatchType, patch))
		return errors.Join(errors.New("the new folder has not been called"), admitErr, patchErr)
	})
}

// traffic admits pods until stop is called. Any failure fails the test.
func (f *fixture) traffic() (stop func()) {
	var done atomic.Bool
	var admitted atomic.Int64
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for ; !done.Load(); admitted.Add(1) {
				if err := admit(f.t.Context()); err != nil {
					f.t.Errorf("an admission failed: %v", err)
					return
				}
			}
		})
	}
	return func() {
		done.Store(true)
		clients.Wait()
		f.t.Logf("%d admissions ran beside the rotation", admitted.Load())
	}
}

func admit(ctx context.Context) error {
	return plane.Client.Create(ctx, controlplane.NewPod(metav1.NamespaceDefault, "probe", nil), client.DryRunAll)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
