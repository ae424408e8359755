package clients

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"k8s.io/client-go/rest"

	"seatgate.dev/seatgate/pkg/seats"
	"seatgate.dev/seatgate/test/controlplane"
)

var loadDescription = sync.OnceValues(func() (*openapi3.T, error) {
	return openapi3.NewLoader().LoadFromFile(filepath.Join(controlplane.Root(), "internal", "httpapi", "openapi.yaml"))
})

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// described reaches the replicas, and fails the test on any answer that the OpenAPI file does not describe.
func described(t *testing.T) http.RoundTripper {
	t.Helper()
	description, err := loadDescription()
	must(t, err)
	next, err := rest.TransportFor(rest.AnonymousClientConfig(cluster.Config))
	must(t, err)
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		item := description.Paths.Find(r.URL.Path)
		if err != nil || item == nil || item.GetOperation(r.Method) == nil {
			return response, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return nil, err
		}
		input := &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{
				Request: r, Route: &routers.Route{Spec: description, Operation: item.GetOperation(r.Method)},
			},
			Status: response.StatusCode, Header: response.Header, Options: &openapi3filter.Options{IncludeResponseStatus: true},
		}
		if err := openapi3filter.ValidateResponse(r.Context(), input.SetBodyBytes(body)); err != nil {
			t.Errorf("%s: %v", r.URL.Path, err)
		}
		copied := *response
		copied.Body = io.NopCloser(bytes.NewReader(body))
		return &copied, nil
	})
}

// answer is read by the names in the manual, not with the server's own types.
type answer struct {
	status    int
	raw       []byte
	Type      string `json:"type"`
	Detail    string `json:"detail"`
	Retryable bool   `json:"retryable"`
	Lease     string `json:"lease"`
	ExpiresAt string `json:"expiresAt"`
	Reason    string `json:"reason"`
}

// outcome is the problem's name, or the status of a success.
func (a answer) outcome() string {
	if a.Type != "" {
		return path.Base(a.Type)
	}
	return http.StatusText(a.status)
}

func (a answer) want(t *testing.T, outcome string) answer {
	t.Helper()
	if a.outcome() != outcome {
		t.Errorf("got %d %s, want %s", a.status, a.raw, outcome)
	}
	return a
}

func send(t *testing.T, method, url, body string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	response, err := described(t).RoundTrip(request)
	if err != nil {
		t.Error(err)
		return answer{}
	}
	defer response.Body.Close()
	got := answer{status: response.StatusCode}
	if got.raw, err = io.ReadAll(response.Body); err != nil || len(got.raw) > 0 && json.Unmarshal(got.raw, &got) != nil {
		t.Errorf("cannot read the answer %q: %v", got.raw, err)
	}
	return got
}

type fields map[string]any

func post(t *testing.T, replica int, verb string, body fields) answer {
	t.Helper()
	encoded, err := json.Marshal(body)
	must(t, err)
	return send(t, http.MethodPost, cluster.replicas[replica]+"/v1/seats/"+verb, string(encoded))
}

// settle posts as a client should: again, for as long as the answer is retryable.
func settle(t *testing.T, replica int, verb string, body fields) answer {
	t.Helper()
	got := post(t, replica, verb, body)
	for tries := 1; got.Retryable && tries < 30; tries++ {
		got = post(t, replica, verb, body)
	}
	return got
}

// request is the body of an acquire for the office's pool, with a lease that outlasts any test.
func (o *office) request(machine string) fields {
	return fields{"licenseKey": o.key, "product": o.name, "machine": machine, "leaseSeconds": 3600}
}

func (f fields) with(name string, value any) fields {
	f[name] = value
	return f
}

func jwks(t *testing.T, replica int) []byte {
	t.Helper()
	return send(t, http.MethodGet, cluster.replicas[replica]+"/.well-known/jwks.json", "").want(t, "OK").raw
}

func publicKeys(t *testing.T) []ed25519.PublicKey {
	t.Helper()
	keys, err := seats.ParsePublicKeys(jwks(t, 0))
	must(t, err)
	return keys
}
