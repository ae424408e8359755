package clients

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/httpapi/licensekey"
	"seatgate.dev/seatgate/pkg/seats"
	"seatgate.dev/seatgate/pkg/seats/kubeconfig"
	"seatgate.dev/seatgate/test/controlplane"
)

// office is a namespace, a pool of the same name and a licence key.
type office struct {
	t    *testing.T
	name string
	key  string
}

func newOffice(t *testing.T, seatCount int32) *office {
	t.Helper()
	return newNamedOffice(t, "office-", v1.SeatPoolSpec{Seats: seatCount})
}

func newNamedOffice(t *testing.T, prefix string, spec v1.SeatPoolSpec) *office {
	t.Helper()
	o := &office{t: t, name: prefix + strings.ToLower(rand.Text()[:8])}
	o.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: o.name}})
	o.addPool(o.name, spec)
	o.key = o.addKey("main", v1.SeatKeySpec{Subject: "alice"})
	return o
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (o *office) create(object client.Object) {
	o.t.Helper()
	must(o.t, cluster.Client.Create(o.t.Context(), object))
}

// addPool returns once the operator has seen the pool, where it can say so.
func (o *office) addPool(name string, spec v1.SeatPoolSpec) {
	o.t.Helper()
	pool := &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
	o.create(pool)
	o.t.Cleanup(func() { _ = cluster.Client.Delete(context.Background(), pool) })
	controlplane.Eventually(o.t, func() error {
		err := cluster.Client.Get(o.t.Context(), client.ObjectKeyFromObject(pool), pool)
		if err == nil && pool.Status.ObservedGeneration < 1 && !strings.HasPrefix(name, alwaysConflicting) {
			return errors.New("the pool has no status")
		}
		return err
	})
}

func (o *office) addKey(name string, spec v1.SeatKeySpec) string {
	o.t.Helper()
	text := licensekey.New(client.ObjectKey{Namespace: o.name, Name: name})
	spec.Hash = licensekey.Hash(text)
	o.create(&v1.SeatKey{ObjectMeta: o.meta(name), Spec: spec})
	return text
}

func (o *office) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: o.name, Name: name}
}

func (o *office) revoke(name string) {
	o.t.Helper()
	must(o.t, cluster.Client.Delete(o.t.Context(), &v1.SeatKey{ObjectMeta: o.meta(name)}))
}

func (o *office) claims() []v1.SeatClaim {
	o.t.Helper()
	var list v1.SeatClaimList
	must(o.t, cluster.Client.List(o.t.Context(), &list, client.InNamespace(o.name)))
	return list.Items
}

func (o *office) wantClaims(count int) {
	o.t.Helper()
	if got := len(o.claims()); got != count {
		o.t.Errorf("%d claims exist, want %d", got, count)
	}
}

func (o *office) deleteClaims() {
	o.t.Helper()
	must(o.t, cluster.Client.DeleteAllOf(o.t.Context(), &v1.SeatClaim{}, client.InNamespace(o.name)))
}

// awaitPhase waits until some claim is in phase.
func (o *office) awaitPhase(phase v1.ClaimPhase) {
	o.t.Helper()
	controlplane.Eventually(o.t, func() error {
		for _, claim := range o.claims() {
			if claim.Status.Phase == phase {
				return nil
			}
		}
		return fmt.Errorf("no claim is %s", phase)
	})
}

func (o *office) httpClient(replica int, transport http.RoundTripper) *seats.Client {
	o.t.Helper()
	sdk, err := seats.NewHTTPClient(seats.HTTPConfig{
		URL: cluster.replicas[replica], LicenseKey: o.key, PublicKeys: publicKeys(o.t), HTTPClient: &http.Client{Transport: transport},
	})
	must(o.t, err)
	return sdk
}

// overBothTransports runs test twice, each time with an office of its own. wrap, if given, stands
// between the client and its server.
func overBothTransports(t *testing.T, prefix string, spec v1.SeatPoolSpec, wrap func(http.RoundTripper) http.RoundTripper, test func(*testing.T, *office, *seats.Client)) {
	t.Helper()
	t.Parallel()
	if wrap == nil {
		wrap = func(next http.RoundTripper) http.RoundTripper { return next }
	}
	t.Run("http", func(t *testing.T) {
		t.Parallel()
		o := newNamedOffice(t, prefix, spec)
		test(t, o, o.httpClient(1, wrap(described(t))))
	})
	t.Run("kubeconfig", func(t *testing.T) {
		t.Parallel()
		o := newNamedOffice(t, prefix, spec)
		config := rest.CopyConfig(cluster.Config)
		config.Wrap(wrap)
		sdk, err := kubeconfig.NewClient(config, o.name)
		must(t, err)
		test(t, o, sdk)
	})
}

func hold(t *testing.T, sdk *seats.Client, request seats.Request) *seats.Lease {
	t.Helper()
	lease, err := sdk.Acquire(t.Context(), request)
	must(t, err)
	t.Cleanup(func() { _ = lease.Release(context.Background()) })
	return lease
}

// awaitEnd returns why the lease ended.
func awaitEnd(t *testing.T, lease *seats.Lease) error {
	t.Helper()
	controlplane.Eventually(t, func() error {
		if lease.Context().Err() == nil {
			return errors.New("the lease is still held")
		}
		return nil
	})
	return context.Cause(lease.Context())
}
