package certs

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"seatgate.dev/seatgate/test/controlplane"
)

func TestRotationUnderTrafficFailsNoAdmission(t *testing.T) {
	for cause, trigger := range map[string]func(*fixture){
		"age":            func(f *fixture) { f.clock.Step(time.Hour) },
		"deleted Secret": func(f *fixture) { must(f.t, plane.Client.Delete(f.t.Context(), emptySecret())) },
	} {
		t.Run(cause, func(t *testing.T) {
			f := newFixture(t, time.Now().Add(renewBefore-lifetime-time.Hour))
			f.sync()
			old := f.stored().current
			f.clock.SetTime(time.Now().Add(-90 * time.Minute)) // Half an hour before the renewal is due.
			f.sync()
			f.expect(old, old)
			defer f.traffic()()

			trigger(f)
			f.sync()
			fresh := f.stored().current
			if fresh.equal(old) {
				t.Fatal("the certificate was not renewed")
			}
			f.expect(old, fresh, old)

			f.clock.Step(switchAfter)
			f.sync()
			f.expect(fresh, fresh, old)

			f.clock.Step(retireAfter)
			f.sync()
			f.expect(fresh, fresh)
		})
	}
}

func TestAnUnusableSecretIsRepairedAtStart(t *testing.T) {
	hosts := []string{"127.0.0.1", "seatgate-webhook.seatgate-system.svc"}
	issued := func(hosts []string, at time.Time) map[string][]byte {
		p, err := newPair(hosts, at)
		must(t, err)
		return keyring{current: p}.data()
	}
	mismatched := issued(hosts, time.Now())
	mismatched[corev1.TLSPrivateKeyKey] = issued(hosts, time.Now())[corev1.TLSPrivateKeyKey]

	for name, data := range map[string]map[string][]byte{
		"expired":           issued(hosts, time.Now().Add(-2*lifetime)),
		"not yet valid":     issued(hosts, time.Now().Add(lifetime)),
		"for another host":  issued(hosts[1:], time.Now()),
		"with another key":  mismatched,
		"not a certificate": {corev1.TLSCertKey: []byte("junk")},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, time.Now())
			secret := emptySecret()
			secret.Data = data
			must(t, plane.Client.Create(t.Context(), secret))
			f.start()
			fresh := f.stored().current
			f.expect(fresh, fresh)
		})
	}
}

func TestReplicasThatStartTogetherShareOneCertificateForTheService(t *testing.T) {
	f := newFixture(t, time.Now())
	if f.replicas[0].Ready(nil) == nil {
		t.Error("a replica is ready with no certificate")
	}
	f.start()
	shared := f.stored().current
	f.expect(shared, shared)

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(f.bundle())
	_, err := shared.tls.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "seatgate-webhook.seatgate-system.svc"})
	must(t, err)
}

// The fixture's clock stands still, so only the watch can bring the bundle back.
func TestALostBundleComesBackAtOnce(t *testing.T) {
	for name, lose := range map[string]func(*fixture){
		"wiped": func(f *fixture) {
			patch := client.RawPatch(types.JSONPatchType, []byte(`[{"op":"remove","path":"/webhooks/0/clientConfig/caBundle"}]`))
			must(f.t, plane.Client.Patch(f.t.Context(), emptyConfiguration(), patch))
		},
		"re-created": (*fixture).createConfiguration,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, time.Now())
			f.start()
			before := f.stored().current
			lose(f)
			controlplane.Eventually(t, func() error {
				if bundle := f.bundle(); !bytes.Equal(bundle, before.certPEM) {
					return fmt.Errorf("the bundle is %q", bundle)
				}
				return nil
			})
			f.expect(before, before)
		})
	}
}

func TestAManagerIsReadyBeforeItsWebhookIsInstalled(t *testing.T) {
	f := newFixture(t, time.Now())
	must(t, plane.Client.Delete(t.Context(), emptyConfiguration()))
	f.sync()
	must(t, f.replicas[0].Ready(nil))
}

func emptySecret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: controlplane.Namespace, Name: secretName}}
}
