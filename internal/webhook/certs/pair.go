package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"slices"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	lifetime    = 365 * 24 * time.Hour
	renewBefore = lifetime / 3
	// clockSkew backdates a certificate, for API servers whose clocks run behind ours.
	clockSkew = time.Hour
)

// pair is a self-signed certificate and its key. The API server trusts the certificate itself, so
// there is no authority whose key could sign another. A nil pair is valid for nothing.
type pair struct {
	certPEM, keyPEM []byte
	tls             tls.Certificate
}

// parsePair returns nil for anything but a certificate and its own key.
func parsePair(certPEM, keyPEM []byte) *pair {
	parsed, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return nil
	}
	return &pair{certPEM: certPEM, keyPEM: keyPEM, tls: parsed}
}

func newPair(hosts []string, now time.Time) (*pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := newTemplate(hosts, now)
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certPEM, err := cert.EncodeCertificates(&x509.Certificate{Raw: der})
	if err != nil {
		return nil, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return nil, err
	}
	return parsePair(certPEM, keyPEM), nil
}

func newTemplate(hosts []string, now time.Time) *x509.Certificate {
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: serviceName},
		NotBefore:             now.Add(-clockSkew),
		NotAfter:              now.Add(lifetime),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return template
}

// validFor reports whether the certificate is valid for all of hosts at that time.
func (p *pair) validFor(hosts []string, at time.Time) bool {
	if p == nil || at.Before(p.tls.Leaf.NotBefore) || at.After(p.tls.Leaf.NotAfter) {
		return false
	}
	return !slices.ContainsFunc(hosts, func(host string) bool { return p.tls.Leaf.VerifyHostname(host) != nil })
}

func (p *pair) equal(other *pair) bool {
	return p != nil && other != nil && p.tls.Leaf.Equal(other.tls.Leaf)
}
