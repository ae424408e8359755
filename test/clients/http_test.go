package clients

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/httpapi/licensekey"
	"seatgate.dev/seatgate/internal/kube"
	"seatgate.dev/seatgate/pkg/seats"
	"seatgate.dev/seatgate/test/controlplane"
)

func (o *office) holding(lease string) fields {
	return fields{"licenseKey": o.key, "lease": lease}
}

func (o *office) acquire(machine string) string {
	o.t.Helper()
	return settle(o.t, 0, "acquire", o.request(machine)).want(o.t, "OK").Lease
}

func TestAcquiringAgainTakesNoMore(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 10)
	var twins sync.WaitGroup
	for i := range 8 {
		twins.Go(func() { settle(t, i%2, "acquire", o.request("ws")).want(t, "OK") })
	}
	twins.Wait()
	again := settle(t, 1, "acquire", o.request("ws").with("seats", 5)).want(t, "OK")
	if grant, err := seats.Verify(again.Lease, publicKeys(t), o.name, "ws"); err != nil || grant.Pools[0].Seats != 1 {
		t.Errorf("got %v, %v, want the one seat", grant, err)
	}
	o.wantClaims(1)
	settle(t, 0, "acquire", o.request("ws").with("instance", "second")).want(t, "OK")
	o.wantClaims(2)
}

func TestAnOldDenialOrExpiryIsNotTheAnswer(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	sent := time.Now()
	first := settle(t, 0, "acquire", o.request("first").with("leaseSeconds", 5)).want(t, "OK")
	o.awaitPhase(v1.PhaseExpired)
	if expires, err := time.Parse(time.RFC3339, first.ExpiresAt); err != nil || expires.Before(sent) || expires.After(time.Now()) {
		t.Errorf("the claim has expired, and its lease runs until %s", first.ExpiresAt)
	}
	post(t, 1, "renew", o.holding(first.Lease)).want(t, "lease-lost")

	renewed := o.acquire("first")
	post(t, 1, "renew", o.holding(first.Lease)).want(t, "lease-lost")
	post(t, 1, "release", o.holding(first.Lease)).want(t, "No Content")
	settle(t, 1, "acquire", o.request("second")).want(t, "seats-exhausted")

	post(t, 1, "release", o.holding(renewed)).want(t, "No Content")
	o.acquire("second")
}

func TestAWaiterIsToldWhyAndCanLeave(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	o.acquire("first")
	if got := settle(t, 1, "acquire", o.request("second").with("wait", true)).want(t, "Accepted"); got.Reason != v1.ReasonPoolExhausted {
		t.Errorf("it waits for %q", got.Reason)
	}
	post(t, 0, "release", fields{"licenseKey": o.key, "product": o.name, "machine": "second"}).want(t, "No Content")
	o.wantClaims(1)
}

func TestBadKeysAreRefused(t *testing.T) {
	t.Parallel()
	o, elsewhere := newOffice(t, 5), newOffice(t, 5)
	elsewhere.create(&v1.SeatKey{ObjectMeta: elsewhere.meta("copy"), Spec: v1.SeatKeySpec{Hash: licensekey.Hash(o.key)}})
	for key, want := range map[string]string{
		o.key + "X":            "invalid-key",
		"not a key":            "invalid-key",
		"seatgate_.._a/b_X":    "invalid-key",
		"seatgate_nowhere_a_X": "invalid-key",
		strings.Replace(o.key, o.name+"_main", elsewhere.name+"_copy", 1): "invalid-key",
		o.addKey("old", v1.SeatKeySpec{Expires: "2020-01-01"}):            "key-expired",
		o.addKey("narrow", v1.SeatKeySpec{Pools: []string{"other"}}):      "forbidden",
	} {
		post(t, 0, "acquire", o.request("ws").with("licenseKey", key)).want(t, want)
	}
	narrow := o.addKey("one-pool", v1.SeatKeySpec{Pools: []string{o.name}})
	more := []fields{{"product": elsewhere.name, "seats": 1}}
	post(t, 0, "acquire", o.request("ws").with("licenseKey", narrow).with("with", more)).want(t, "forbidden")
	o.wantClaims(0)
}

func TestARevokedKeyIsRefusedAtOnceByEveryReplica(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 5)
	lease := o.acquire("ws")
	post(t, 1, "renew", o.holding(lease)).want(t, "OK")
	o.revoke("main")
	for replica := range cluster.replicas {
		post(t, replica, "renew", o.holding(lease)).want(t, "invalid-key")
		post(t, replica, "acquire", o.request("ws")).want(t, "invalid-key")
	}
	o.wantClaims(1)
	post(t, 0, "renew", fields{"licenseKey": o.addKey("main", v1.SeatKeySpec{}), "lease": lease}).want(t, "invalid-lease")
}

func TestOnlyAKeysOwnUnchangedLeaseIsAccepted(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 5)
	other := o.addKey("other", v1.SeatKeySpec{})
	lease, second := o.acquire("ws"), o.acquire("second")
	changed := lease[:strings.LastIndex(lease, ".")] + second[strings.LastIndex(second, "."):]
	for _, verb := range []string{"renew", "release"} {
		post(t, 1, verb, fields{"licenseKey": other, "lease": lease}).want(t, "invalid-lease")
		post(t, 1, verb, o.holding(changed)).want(t, "invalid-lease")
		post(t, 1, verb, o.holding("not a lease")).want(t, "invalid-lease")
	}
	post(t, 1, "release", fields{"licenseKey": other, "product": o.name, "machine": "ws"}).want(t, "No Content")
	post(t, 1, "renew", o.holding(lease)).want(t, "OK")
	o.wantClaims(2)
}

func TestBadRequestsGetAClearAnswer(t *testing.T) {
	t.Parallel()
	o, acquire := newOffice(t, 5), cluster.replicas[0]+"/v1/seats/acquire"
	for _, body := range []string{"", "{", "[]", "null", "{} {}", `{"seats": 1, "seats": 2}`, strings.Repeat("[", 15000)} {
		send(t, http.MethodPost, acquire, body).want(t, "invalid-request")
	}
	for _, c := range []struct {
		field, mention string
		value          any
	}{
		{"seat", "seat", 5}, {"seats", "seats", 0}, {"seats", "seats", -1}, {"seats", "seats", 1e12}, {"seats", "seats", "1"},
		{"machine", "machine", ""}, {"machine", "machine", strings.Repeat("m", 254)}, {"instance", "instance", strings.Repeat("i", 129)},
		{"product", "product", ""}, {"product", "spec.pool", "../pods"}, {"licenseKey", "licenseKey", ""},
		{"leaseSeconds", "leaseSeconds", 4}, {"leaseSeconds", "leaseSeconds", 86401},
		{"with", "spec.with", []fields{{"product": o.name, "seats": 1}}},
	} {
		if got := post(t, 0, "acquire", o.request("ws").with(c.field, c.value)).want(t, "invalid-request"); !strings.Contains(got.Detail, c.mention) {
			t.Errorf("%s=%v: the detail %q does not mention %s", c.field, c.value, got.Detail, c.mention)
		}
	}
	post(t, 0, "acquire", o.request(strings.Repeat("m", 100_000))).want(t, "body-too-large")
	post(t, 0, "release", fields{"licenseKey": o.key}).want(t, "invalid-request")
	send(t, http.MethodGet, acquire, "").want(t, "method-not-allowed")
	send(t, http.MethodGet, cluster.replicas[0]+"/v2", "").want(t, "no-such-path")
	o.wantClaims(0)
}

const hostileText = "ws\x1b[2J\"'\r\nERROR forged\u202e$(id)"

func TestHostileNamesStayTextAndSecretsStayOutOfLogs(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	o.key = strings.TrimSpace(o.plugin("key", "create", "hostile", "--subject", hostileText).succeeds())
	lease := o.acquire(hostileText)
	settle(t, 0, "acquire", o.request(o.key)).want(t, "seats-exhausted")
	post(t, 1, "renew", fields{"licenseKey": lease, "lease": o.key}).want(t, "invalid-key")

	claim := o.claims()[0]
	if claim.Spec.Machine != hostileText || claim.Spec.Subject != hostileText || len(claim.Labels) != 1 || claim.Labels[v1.KeyLabel] != "hostile" {
		t.Errorf("the claim is %+v", claim)
	}
	listed, status := o.plugin("key", "list").succeeds(), o.plugin("status", o.name).succeeds()
	logs := managerLogs(t)
	if !strings.Contains(listed, `ws\x1b[2J`) || !strings.Contains(status, `ws\x1b[2J`) || !strings.Contains(logs, claim.Name) {
		t.Errorf("the name is not shown, or the grant is not logged:\n%s\n%s", listed, status)
	}
	secret := o.key[strings.LastIndex(o.key, "_"):]
	for _, forbidden := range []string{"\x1b[2J", "\nERROR forged", secret, lease[strings.LastIndex(lease, "."):]} {
		if strings.Contains(listed+status+logs, forbidden) {
			t.Errorf("%q reached the terminal or a log", forbidden)
		}
	}
}

func managerLogs(t *testing.T) string {
	t.Helper()
	var logs strings.Builder
	for _, manager := range cluster.managers {
		log, err := os.ReadFile(manager.LogPath)
		must(t, err)
		logs.Write(log)
	}
	return logs.String()
}

func TestTheManagerCannotReadOrMakeOtherSecrets(t *testing.T) {
	t.Parallel()
	config, err := cluster.ServiceAccountConfig(t.Context(), controlplane.Namespace, controlplane.ServiceAccount)
	must(t, err)
	manager, err := kube.NewClient(config)
	must(t, err)
	for _, err := range []error{
		manager.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: controlplane.Namespace, Name: "other"}}),
		manager.List(t.Context(), &corev1.SecretList{}, client.InNamespace(controlplane.Namespace)),
		manager.Get(t.Context(), client.ObjectKey{Namespace: controlplane.Namespace, Name: "other"}, &corev1.Secret{}),
		manager.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "seatgate-signing-key"}, &corev1.Secret{}),
	} {
		if !apierrors.IsForbidden(err) {
			t.Errorf("got %v, want Forbidden", err)
		}
	}
}

// It changes what every test shares, so it is not parallel.
func TestTheSigningKeyCanBeRotated(t *testing.T) {
	o := newOffice(t, 1)
	oldLease := o.acquire("ws")
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)

	editSigningKeys(t, 2, func(keys map[string][]byte) {
		keys["previous.key"], keys["signing.key"] = keys["signing.key"], pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	})
	newLease := post(t, 1, "renew", o.holding(oldLease)).want(t, "OK").Lease
	_, err = seats.Verify(newLease, []ed25519.PublicKey{public}, o.name, "ws")
	must(t, err)

	editSigningKeys(t, 1, func(keys map[string][]byte) { delete(keys, "previous.key") })
	post(t, 0, "renew", o.holding(oldLease)).want(t, "invalid-lease")
	post(t, 0, "renew", o.holding(newLease)).want(t, "OK")
}

// It changes what every test shares, so it is not parallel.
func TestReplicasThatRaceToMakeTheSigningKeyAgree(t *testing.T) {
	old := jwks(t, 0)
	must(t, cluster.Client.Delete(t.Context(), signingSecret(t)))
	published := make([][]byte, 16)
	var callers sync.WaitGroup
	for i := range published {
		callers.Go(func() {
			if err := controlplane.WaitFor(t.Context(), func(context.Context) error {
				if published[i] = jwks(t, i%2); bytes.Equal(published[i], old) {
					return errors.New("a replica publishes the deleted key")
				}
				return nil
			}); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if distinct := slices.CompactFunc(published, bytes.Equal); len(distinct) != 1 {
		t.Errorf("the replicas published %s", distinct)
	}
}

// editSigningKeys returns once every replica publishes count keys.
func editSigningKeys(t *testing.T, count int, edit func(map[string][]byte)) {
	t.Helper()
	secret := signingSecret(t)
	edit(secret.Data)
	must(t, cluster.Client.Update(t.Context(), secret))
	controlplane.Eventually(t, func() error {
		if first := jwks(t, 0); bytes.Count(first, []byte(`"kid"`)) != count || !bytes.Equal(first, jwks(t, 1)) {
			return errors.New("a replica publishes the old keys")
		}
		return nil
	})
}

func signingSecret(t *testing.T) *corev1.Secret {
	t.Helper()
	secret := &corev1.Secret{}
	must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: controlplane.Namespace, Name: "seatgate-signing-key"}, secret))
	return secret
}
