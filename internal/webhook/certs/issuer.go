// Package certs issues and rotates the webhook's serving certificate.
//
// The replicas share it through a Secret, which they read from the API so that none waits for a
// kubelet. A rotation has three steps, so that no admission fails: the new certificate joins the old
// one in the webhook's caBundle; the replicas switch to it once every API server has had time to
// see that; and the old one leaves the bundle once every replica has had time to switch.
package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	// switchAfter and retireAfter run from when a replica first saw the new certificate in the bundle.
	switchAfter = time.Minute
	retireAfter = 10 * time.Minute
	// checkEvery is how often renewal and rotation deadlines are checked. Edits are seen at once.
	checkEvery = time.Minute
	retryAfter = time.Second
)

// Issuer keeps a valid certificate in the Secret, and keeps the API server trusting it.
// It is a manager.Runnable for every replica.
type Issuer struct {
	cluster cluster
	clock   clock.Clock
	serving atomic.Pointer[pair]

	// trusted is the newest pair, and trustedSince is when it was first seen in the bundle.
	trusted      *pair
	trustedSince time.Time
}

// NewIssuer returns an Issuer whose Secret is in namespace.
func NewIssuer(config *rest.Config, namespace string) (*Issuer, error) {
	// If something else keeps rewriting the caBundle, this limit stops the two from looping fast.
	config = rest.CopyConfig(config)
	config.QPS, config.Burst = 10, 20
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Issuer{cluster: cluster{client: client, namespace: namespace}, clock: clock.RealClock{}}, nil
}

// GetCertificate is for tls.Config.
func (i *Issuer) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	serving := i.serving.Load()
	if !serving.validFor(nil, i.clock.Now()) {
		return nil, errors.New("no valid webhook certificate has been issued yet")
	}
	return &serving.tls, nil
}

// Ready is a readiness check. It passes once there is a certificate that the webhook's
// configuration trusts.
func (i *Issuer) Ready(*http.Request) error {
	_, err := i.GetCertificate(nil)
	return err
}

// NeedLeaderElection is false: a standby serves admission too.
func (*Issuer) NeedLeaderElection() bool { return false }

// Start runs until ctx ends.
func (i *Issuer) Start(ctx context.Context) error {
	ctx = log.IntoContext(ctx, log.FromContext(ctx).WithName("certs"))
	changed := i.cluster.watch(ctx)
	for ctx.Err() == nil {
		timer := i.clock.NewTimer(i.attempt(ctx))
		select {
		case <-ctx.Done():
		case <-changed:
		case <-timer.C():
		}
		timer.Stop()
	}
	return nil
}

// attempt syncs once and says when to do so again.
func (i *Issuer) attempt(ctx context.Context) time.Duration {
	bounded, cancel := context.WithTimeout(ctx, checkEvery)
	defer cancel()
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return i.sync(bounded) })
	if err == nil {
		return checkEvery
	}
	if ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot update the webhook certificate")
	}
	return retryAfter
}

// sync reads the configuration before the Secret and writes it conditionally, so a slow replica
// cannot put an older bundle over a newer one.
func (i *Issuer) sync(ctx context.Context) error {
	webhooks, err := i.cluster.webhooks(ctx)
	if err != nil {
		return err
	}
	hosts := i.cluster.hosts(webhooks)
	ring, err := i.advance(ctx, hosts)
	if err != nil {
		return err
	}
	if err := i.cluster.trust(ctx, webhooks, ring.bundle()); err != nil {
		return err
	}
	i.serve(ring, hosts)
	return nil
}

// advance renews or retires a certificate if that is due, and returns what the Secret then holds.
func (i *Issuer) advance(ctx context.Context, hosts []string) (keyring, error) {
	secret, err := i.cluster.secret(ctx)
	if err != nil {
		return keyring{}, err
	}
	ring, now := readKeyring(secret.Data), i.clock.Now()
	switch {
	case ring.needsRenewal(hosts, now):
		if ring, err = ring.renewed(hosts, now, i.serving.Load()); err != nil {
			return keyring{}, err
		}
	case ring.previous != nil && i.trustedFor(ring.current) >= retireAfter:
		ring.previous = nil
	default:
		return ring, nil
	}
	return ring, i.cluster.store(ctx, secret, ring)
}

// serve picks the pair to serve, given that the bundle holds the whole ring.
func (i *Issuer) serve(ring keyring, hosts []string) {
	if !i.trusted.equal(ring.current) {
		i.trusted, i.trustedSince = ring.current, i.clock.Now()
	}
	if i.trustedFor(ring.current) < switchAfter && ring.previous.validFor(hosts, i.clock.Now().Add(retireAfter)) {
		i.serving.Store(ring.previous)
	} else {
		i.serving.Store(ring.current)
	}
}

func (i *Issuer) trustedFor(p *pair) time.Duration {
	if !i.trusted.equal(p) {
		return 0
	}
	return i.clock.Since(i.trustedSince)
}
