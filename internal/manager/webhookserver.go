package manager

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"seatgate.dev/seatgate/internal/webhook/certs"
)

// webhookServer is the admission server, with the issuer of its certificate if it is given none.
type webhookServer struct {
	webhook.Server
	issuer *certs.Issuer
}

func newWebhookServer(config *rest.Config, o *Options) (*webhookServer, error) {
	host, portText, _ := net.SplitHostPort(o.WebhookAddress) // An error leaves the port empty.
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 {
		return nil, fmt.Errorf("--webhook-bind-address: %q must be host:port, with a port from 1 to 65535", o.WebhookAddress)
	}
	options := webhook.Options{Host: host, Port: int(port), CertDir: o.WebhookCertPath}
	server := &webhookServer{}
	if o.WebhookCertPath == "" {
		if server.issuer, err = certs.NewIssuer(config, o.Namespace); err != nil {
			return nil, err
		}
		options.TLSOpts = append(options.TLSOpts, func(c *tls.Config) { c.GetCertificate = server.issuer.GetCertificate })
	}
	server.Server = webhook.NewServer(options)
	return server, nil
}

func (s *webhookServer) setup(mgr manager.Manager) error {
	err := mgr.AddReadyzCheck("webhook", s.StartedChecker())
	if s.issuer == nil {
		return err
	}
	return errors.Join(err, mgr.Add(s.issuer), mgr.AddReadyzCheck("certificate", s.issuer.Ready))
}
