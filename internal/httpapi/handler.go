package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"

	"github.com/go-logr/logr"
	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	strictjson "sigs.k8s.io/json"

	"seatgate.dev/seatgate/internal/claims"
	"seatgate.dev/seatgate/internal/kube"
	"seatgate.dev/seatgate/internal/protocol"
)

// api is what the endpoints share.
type api struct {
	claims      *claims.Client
	seatKeys    client.Reader
	signingKeys *signingKeys
	log         logr.Logger

	inFlight     *semaphore.Weighted
	addressRates *rateLimiter
	keyRates     *rateLimiter
}

// reply is a successful answer. Its body is written as JSON, unless it is nil.
type reply struct {
	status int
	body   any
}

type endpoint func(*http.Request) (reply, error)

func newHandler(config *rest.Config, namespace string, log logr.Logger) (http.Handler, error) {
	direct, err := kube.NewClient(config)
	if err != nil {
		return nil, err
	}
	claimClient, err := claims.NewClient(config)
	if err != nil {
		return nil, err
	}
	a := &api{
		claims: claimClient, seatKeys: direct, signingKeys: &signingKeys{client: direct, namespace: namespace}, log: log,
		inFlight: semaphore.NewWeighted(maxInFlight), addressRates: newRateLimiter(), keyRates: newRateLimiter(),
	}
	return a.routes(), nil
}

func (a *api) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(method, path string, serve endpoint) {
		mux.Handle(method+" "+path, a.handle(serve))
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", method)
			a.refuse(w, protocol.ErrMethodNotAllowed.Because("use %s", method))
		})
	}
	route(http.MethodPost, protocol.AcquirePath, withBody(a.acquire))
	route(http.MethodPost, protocol.RenewPath, withBody(a.renew))
	route(http.MethodPost, protocol.ReleasePath, withBody(a.release))
	route(http.MethodGet, protocol.KeysPath, a.publicKeys)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { a.refuse(w, protocol.ErrNoSuchPath) })
	return http.MaxBytesHandler(mux, maxBodyBytes)
}

func (a *api) handle(serve endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer, err := a.withinLimits(serve, r)
		if err != nil {
			a.refuse(w, err)
			return
		}
		write(w, "application/json", answer)
	}
}

func (a *api) withinLimits(serve endpoint, r *http.Request) (reply, error) {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	if !a.addressRates.allow(address) {
		return reply{}, protocol.ErrRateLimited.Because("an address may send %d a second", requestsPerSecond)
	}
	if !a.inFlight.TryAcquire(1) {
		return reply{}, protocol.ErrRateLimited.Because("%d are being served already", maxInFlight)
	}
	defer a.inFlight.Release(1)
	ctx, cancel := context.WithTimeout(r.Context(), protocol.ServerTimeout)
	defer cancel()
	return serve(r.WithContext(ctx))
}

// withBody decodes strictly, so that a misspelt "seats" is an error and not a request for one.
func withBody[Body any](serve func(context.Context, Body) (reply, error)) endpoint {
	return func(r *http.Request) (reply, error) {
		data, err := io.ReadAll(r.Body)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return reply{}, protocol.ErrBodyTooLarge.Because("it may have %d bytes", maxBodyBytes)
		}
		if err != nil {
			return reply{}, protocol.ErrInvalidRequest.Because("the body did not arrive whole within %s", readTimeout)
		}
		var body Body
		faults, err := strictjson.UnmarshalStrict(data, &body)
		if err := errors.Join(append(faults, err)...); err != nil {
			return reply{}, protocol.ErrInvalidRequest.Because("%w", err)
		}
		return serve(r.Context(), body)
	}
}

// refuse sends err as a problem. The detail of a caller's error is not logged, since it may quote
// the request. The detail of a server error is not sent, since it may describe the cluster.
func (a *api) refuse(w http.ResponseWriter, err error) {
	problem := protocol.ProblemOf(err)
	switch problem.Status {
	case http.StatusServiceUnavailable:
		problem.Detail = ""
		if !errors.Is(err, context.Canceled) {
			a.log.Error(err, "Could not serve a request")
		}
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", strconv.Itoa(int(protocol.RetryAfter.Seconds())))
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "LicenseKey")
	}
	a.log.V(1).Info("Refused a request", "type", problem.Type)
	write(w, protocol.ProblemContentType, reply{problem.Status, problem})
}

func write(w http.ResponseWriter, contentType string, answer reply) {
	w.Header().Set("Cache-Control", "no-store")
	if answer.body == nil {
		w.WriteHeader(answer.status)
		return
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(answer.status)
	_ = json.NewEncoder(w).Encode(answer.body) // It fails only if the caller has gone.
}
