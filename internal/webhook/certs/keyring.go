package certs

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	previousCertKey = "previous.crt"
	previousKeyKey  = "previous.key"
)

// keyring is what the Secret holds: the newest pair and, during a rotation, the one it replaces.
type keyring struct {
	current, previous *pair
}

func readKeyring(data map[string][]byte) keyring {
	return keyring{
		current:  parsePair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey]),
		previous: parsePair(data[previousCertKey], data[previousKeyKey]),
	}
}

func (k keyring) data() map[string][]byte {
	data := map[string][]byte{corev1.TLSCertKey: k.current.certPEM, corev1.TLSPrivateKeyKey: k.current.keyPEM}
	if k.previous != nil {
		data[previousCertKey], data[previousKeyKey] = k.previous.certPEM, k.previous.keyPEM
	}
	return data
}

// bundle is what the API server must trust: every certificate that a replica may be serving.
func (k keyring) bundle() []byte {
	if k.previous == nil {
		return k.current.certPEM
	}
	return slices.Concat(k.current.certPEM, k.previous.certPEM)
}

func (k keyring) needsRenewal(hosts []string, now time.Time) bool {
	return !k.current.validFor(hosts, now) || !k.current.validFor(hosts, now.Add(renewBefore))
}

// renewed replaces the current pair. What is being served stays trusted meanwhile, even if the
// Secret has lost it.
func (k keyring) renewed(hosts []string, now time.Time, serving *pair) (keyring, error) {
	fresh, err := newPair(hosts, now)
	for _, old := range []*pair{serving, k.current} {
		if old.validFor(hosts, now) {
			return keyring{current: fresh, previous: old}, err
		}
	}
	return keyring{current: fresh}, err
}
