package seats

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"

	"seatgate.dev/seatgate/internal/protocol"
)

const maxAnswerBytes = 1 << 20

// HTTPConfig says how to reach the HTTP API.
type HTTPConfig struct {
	// URL is where the API is, such as https://seats.example.com. Plain http is for loopback only.
	URL string
	// LicenseKey is what `kubectl seats key create` printed.
	LicenseKey string
	// PublicKeys are those that a lease may be signed with. See [ParsePublicKeys].
	PublicKeys []ed25519.PublicKey
	// HTTPClient, if set, sends the requests: one that trusts a private CA, for instance.
	HTTPClient *http.Client
}

// NewHTTPClient returns a client that works through the HTTP API. It sends nothing yet.
func NewHTTPClient(config HTTPConfig) (*Client, error) {
	base, err := url.Parse(config.URL)
	switch {
	case err != nil:
		return nil, err
	case base.Host == "" || base.Scheme != "https" && (base.Scheme != "http" || !protocol.IsLoopback(base.Hostname())):
		return nil, errors.New("the URL must start with https://, or with http:// on loopback")
	case config.LicenseKey == "":
		return nil, errors.New("a licence key is required")
	case len(config.PublicKeys) == 0:
		return nil, errors.New("a public key is required")
	}
	sender := *cmp.Or(config.HTTPClient, http.DefaultClient)
	// To follow a redirect would be to send the key elsewhere.
	sender.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return NewClient(&httpTransport{base: base, key: config.LicenseKey, publicKeys: config.PublicKeys, sender: &sender}), nil
}

type httpTransport struct {
	base       *url.URL
	key        string
	publicKeys []ed25519.PublicKey
	sender     *http.Client
}

func (t *httpTransport) NewClaim(request Request) (Claim, error) {
	if request.Subject != "" || request.PriorityClassName != "" {
		return nil, protocol.ErrInvalidRequest.Because("a subject or a priority class cannot be chosen over HTTP")
	}
	body := protocol.AcquireRequest{
		Holder:       protocol.Holder{Product: request.Pool, Machine: strings.ToValidUTF8(request.Machine, "\uFFFD"), Instance: rand.Text()},
		LicenseKey:   t.key,
		Seats:        &request.Seats,
		Wait:         request.Wait,
		LeaseSeconds: new(int32(max(0, min(request.LeaseDuration.Seconds(), math.MaxInt32)))),
	}
	for _, more := range request.With {
		body.With = append(body.With, protocol.ProductSeats{Product: more.Pool, Seats: more.Seats})
	}
	return &httpClaim{httpTransport: t, request: body}, nil
}

// httpAnswer is any answer but a problem.
type httpAnswer struct {
	protocol.Granted
	protocol.Waiting
}

func (t *httpTransport) post(ctx context.Context, path string, body any) (httpAnswer, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return httpAnswer{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.base.JoinPath(path).String(), bytes.NewReader(encoded))
	if err != nil {
		return httpAnswer{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := t.sender.Do(request)
	if err != nil {
		return httpAnswer{}, protocol.ErrUnavailable.Because("%w", err)
	}
	defer func() { _ = response.Body.Close() }()
	return readAnswer(response)
}

// readAnswer returns ErrUnavailable for a response that is not the API's, such as a proxy's page.
func readAnswer(response *http.Response) (httpAnswer, error) {
	var answer httpAnswer
	var problem protocol.Problem
	body := json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes))
	switch response.StatusCode {
	case http.StatusNoContent:
		return answer, nil
	case http.StatusOK, http.StatusAccepted:
		if body.Decode(&answer) == nil {
			return answer, nil
		}
	default:
		if body.Decode(&problem) == nil && problem.Type != "" {
			return answer, problem.Err()
		}
	}
	return httpAnswer{}, protocol.ErrUnavailable.Because("an answer with status %d is not the API's", response.StatusCode)
}

type httpClaim struct {
	*httpTransport
	request protocol.AcquireRequest
	token   string
}

func (c *httpClaim) Ask(ctx context.Context) (Answer, error) {
	answer, err := c.post(ctx, protocol.AcquirePath, c.request)
	if err != nil {
		return Answer{}, err
	}
	if answer.Reason != "" {
		return Answer{Waiting: new(Waiting(answer.Waiting))}, nil
	}
	grant, err := c.accept(answer.Lease, "")
	return Answer{Grant: grant}, err
}

func (c *httpClaim) Renew(ctx context.Context) (Grant, error) {
	nonce := rand.Text()
	answer, err := c.post(ctx, protocol.RenewPath, protocol.RenewRequest{LicenseKey: c.key, Lease: c.token, Nonce: nonce})
	if err != nil {
		return Grant{}, err
	}
	return c.accept(answer.Lease, nonce)
}

// Release names the holder if no lease has arrived, since a claim may exist all the same.
func (c *httpClaim) Release(ctx context.Context) error {
	body := protocol.ReleaseRequest{LicenseKey: c.key, Lease: c.token}
	if c.token == "" {
		body.Holder = c.request.Holder
	}
	_, err := c.post(ctx, protocol.ReleasePath, body)
	return err
}

// accept takes a lease that was signed for this very request. The instance and the nonce show that
// it is fresh, so the two machines' clocks need not agree.
func (c *httpClaim) accept(token, nonce string) (Grant, error) {
	lease, err := protocol.OpenLease(token, c.publicKeys)
	if err != nil {
		return Grant{}, err
	}
	if lease.Holder != c.request.Holder || lease.Nonce != nonce {
		return Grant{}, protocol.ErrInvalidLease.Because("it answers another request")
	}
	c.token = token
	return grantOf(lease, token), nil
}
