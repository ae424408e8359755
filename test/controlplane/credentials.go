package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"seatgate.dev/seatgate/internal/kube"
)

const (
	certFile       = "tls.crt"
	keyFile        = "tls.key"
	accountKeyFile = "service-accounts.key"
	tokenFile      = "tokens.csv"

	tokenLifetime = 365 * 24 * time.Hour
)

func (p *Plane) path(file string) string { return filepath.Join(p.Dir, file) }

// writeCredentials makes the plane's keys and its administrator.
func (p *Plane) writeCredentials(context.Context) error {
	address, addressErr := p.FreeAddress()
	chain, key, certErr := cert.GenerateSelfSignedCertKey(loopback, nil, []string{"localhost"})
	accountKey, keyErr := keyutil.MakeEllipticPrivateKeyPEM()
	if err := errors.Join(addressErr, certErr, keyErr); err != nil {
		return err
	}
	p.Config = kube.Unthrottled(&rest.Config{
		Host:            "https://" + address,
		BearerToken:     rand.Text(),
		TLSClientConfig: rest.TLSClientConfig{CAData: chain},
	})
	return errors.Join(
		os.WriteFile(p.path(certFile), chain, 0o600),
		os.WriteFile(p.path(keyFile), key, 0o600),
		os.WriteFile(p.path(accountKeyFile), accountKey, 0o600),
		os.WriteFile(p.path(tokenFile), []byte(p.Config.BearerToken+",admin,admin,system:masters\n"), 0o600),
		WriteKubeconfig(p.Kubeconfig, p.Config),
	)
}

// ConfigFor returns a config that impersonates user, who has only the rights that RBAC gives.
func (p *Plane) ConfigFor(user string, groups ...string) *rest.Config {
	config := rest.CopyConfig(p.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	return config
}

// ServiceAccountConfig returns a config with a real token of an existing ServiceAccount.
func (p *Plane) ServiceAccountConfig(ctx context.Context, namespace, name string) (*rest.Config, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))},
	}
	if err := p.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, fmt.Errorf("getting a token for %s/%s: %w", namespace, name, err)
	}
	config := rest.CopyConfig(p.Config)
	config.BearerToken = request.Status.Token
	return config, nil
}

// WriteKubeconfig writes one of the plane's configs to a file, for kubectl and other programs.
func WriteKubeconfig(path string, config *rest.Config) error {
	const name = "seatgate-local"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: {
			Token:             config.BearerToken,
			Impersonate:       config.Impersonate.UserName,
			ImpersonateGroups: config.Impersonate.Groups,
		}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}
