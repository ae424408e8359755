package install

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"syscall"
	"time"

	"seatgate.dev/seatgate/test/controlplane"
)

const podReview = `"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"1","operation":"CREATE","namespace":"cae",` +
	`"object":{"apiVersion":"v1","kind":"Pod","metadata":{"name":"late","labels":{"pool.seatgate.dev/solver":"1"}}}}}`

// shutdownDrainsAdmission stops the replica in the middle of a request's body.
func shutdownDrainsAdmission(c *cluster, r *replica) {
	body, send := io.Pipe()
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, "https://"+r.webhook+"/mutate-pod", body)
	must(c.t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Expect": {"100-continue"}}
	go func() {
		_, _ = io.WriteString(send, "{") // This returns once the handler is reading.
		_ = r.Signal(syscall.SIGTERM)
		_ = controlplane.WaitFor(c.t.Context(), func(ctx context.Context) error { return refusesConnections(ctx, r.webhook) })
		_, err := io.WriteString(send, podReview)
		send.CloseWithError(err)
	}()

	trust := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "seatgate-webhook." + c.namespace + ".svc"}
	transport := &http.Transport{ExpectContinueTimeout: time.Minute, TLSClientConfig: trust}
	trust.RootCAs.AppendCertsFromPEM(c.caBundle())
	response, err := transport.RoundTrip(request)
	must(c.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(c.t, errors.Join(err, contains(string(answer), `"allowed":true`)))
	if code := r.ExitCode(); code != 0 {
		c.t.Errorf("the manager exited with %d", code)
	}
}

func refusesConnections(ctx context.Context, address string) error {
	if conn, err := new(net.Dialer).DialContext(ctx, "tcp", address); err == nil {
		return errors.Join(errors.New("it still listens"), conn.Close())
	}
	return nil
}
