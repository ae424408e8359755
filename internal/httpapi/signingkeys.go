package httpapi

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"seatgate.dev/seatgate/internal/protocol"
)

const (
	signingSecret = "seatgate-signing-key"
	// signingEntry is the key that signs. The Secret's other keys are published and accepted, so a
	// rotation can add the new key beforehand and keep the old one afterwards.
	signingEntry  = "signing.key"
	keyRingMaxAge = time.Second
)

// signingKeys reads the Secret of signing keys, and makes it if there is none.
type signingKeys struct {
	client    client.Client
	namespace string
	latest    atomic.Pointer[keyRing]
}

type keyRing struct {
	read    time.Time
	signing ed25519.PrivateKey
	public  []ed25519.PublicKey
	jwks    jose.JSONWebKeySet
}

func (a *api) publicKeys(r *http.Request) (reply, error) {
	keys, err := a.signingKeys.recent(r.Context())
	if err != nil {
		return reply{}, err
	}
	return reply{http.StatusOK, keys.jwks}, nil
}

// open reads the Secret afresh before it refuses a lease, which another replica may have signed
// with a newer key.
func (s *signingKeys) open(ctx context.Context, token string) (protocol.Lease, error) {
	keys, err := s.recent(ctx)
	if err != nil {
		return protocol.Lease{}, err
	}
	if lease, err := protocol.OpenLease(token, keys.public); err == nil {
		return lease, nil
	}
	if keys, err = s.read(ctx); err != nil {
		return protocol.Lease{}, err
	}
	return protocol.OpenLease(token, keys.public)
}

func (s *signingKeys) recent(ctx context.Context) (*keyRing, error) {
	if keys := s.latest.Load(); keys != nil && time.Since(keys.read) < keyRingMaxAge {
		return keys, nil
	}
	return s.read(ctx)
}

func (s *signingKeys) read(ctx context.Context) (*keyRing, error) {
	keys := &keyRing{read: time.Now()}
	secret, err := s.getOrCreate(ctx)
	if err == nil {
		err = keys.fill(secret.Data)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the Secret %s/%s: %w", s.namespace, signingSecret, err)
	}
	s.latest.Store(keys)
	return keys, nil
}

// getOrCreate makes the Secret with an apply, because RBAC can restrict an apply to one name, but
// not a create. An apply would overwrite another replica's key, so the key is added by a conditional
// write and read back: replicas that race all use the winner's.
func (s *signingKeys) getOrCreate(ctx context.Context) (*corev1.Secret, error) {
	name, secret := client.ObjectKey{Namespace: s.namespace, Name: signingSecret}, &corev1.Secret{}
	if err := s.client.Get(ctx, name, secret); client.IgnoreNotFound(err) != nil || len(secret.Data) > 0 {
		return secret, err
	}
	empty := applycorev1.Secret(name.Name, name.Namespace).WithLabels(map[string]string{"app.kubernetes.io/name": "seatgate"})
	if err := s.client.Apply(ctx, empty, client.FieldOwner("seatgate"), client.ForceOwnership); err != nil {
		return nil, err
	}
	if len(empty.Data) == 0 {
		if err := s.addKey(ctx, *empty.ResourceVersion); err != nil && !apierrors.IsConflict(err) {
			return nil, err
		}
	}
	return secret, s.client.Get(ctx, name, secret)
}

func (s *signingKeys) addKey(ctx context.Context, resourceVersion string) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: signingSecret, ResourceVersion: resourceVersion}}
	unchanged := client.MergeFromWithOptions(secret.DeepCopy(), client.MergeFromWithOptimisticLock{})
	key, err := newSigningKey()
	if err != nil {
		return err
	}
	secret.Data = map[string][]byte{signingEntry: key}
	return s.client.Patch(ctx, secret, unchanged)
}

func newSigningKey() ([]byte, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return pem.EncodeToMemory(&pem.Block{Type: keyutil.PrivateKeyBlockType, Bytes: der}), err
}

// fill skips an entry that is not a key, so that a mistake in adding one does not end every lease.
func (k *keyRing) fill(entries map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		parsed, _ := keyutil.ParsePrivateKeyPEM(entries[name])
		key, ok := parsed.(ed25519.PrivateKey)
		if !ok {
			continue
		}
		jwk, err := protocol.PublicJWK(key)
		if err != nil {
			return err
		}
		k.jwks.Keys = append(k.jwks.Keys, jwk)
		k.public = append(k.public, ed25519.PublicKey(key[ed25519.SeedSize:]))
		if name == signingEntry {
			k.signing = key
		}
	}
	if k.signing == nil {
		return fmt.Errorf("its entry %s is not an Ed25519 private key in PKCS #8 PEM", signingEntry)
	}
	return nil
}
