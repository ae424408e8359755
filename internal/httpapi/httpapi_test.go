package httpapi

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/sync/semaphore"

	"seatgate.dev/seatgate/internal/protocol"
)

func TestOnlyLoopbackMayGoWithoutTLS(t *testing.T) {
	for options, allowed := range map[Options]bool{
		{BindAddress: "127.0.0.1:8080"}:           true,
		{BindAddress: "[::1]:8080"}:               true,
		{BindAddress: "localhost:8080"}:           true,
		{BindAddress: ":8080", CertPath: "certs"}: true,
		{BindAddress: ":8080"}:                    false,
		{BindAddress: "0.0.0.0:8080"}:             false,
		{BindAddress: "8080"}:                     false,
	} {
		if err := options.validate(); (err == nil) != allowed {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}

func TestEveryCauseIsDescribedAndSurvivesTheWire(t *testing.T) {
	description, err := openapi3.NewLoader().LoadFromFile("openapi.yaml")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/http-api.md")
	if err := errors.Join(err, description.Validate(t.Context())); err != nil {
		t.Fatal(err)
	}
	described := description.Components.Schemas["Problem"].Value.Properties["type"].Value.Enum
	if len(described) != len(protocol.Causes()) {
		t.Errorf("%d types are described, of %d", len(described), len(protocol.Causes()))
	}
	for _, cause := range protocol.Causes() {
		sent := cause.Because("a detail")
		problem := protocol.ProblemOf(sent)
		row := fmt.Sprintf("| `%s` | %d | %t |", problem.Type[strings.LastIndex(problem.Type, "/")+1:], problem.Status, problem.Retryable)
		if !slices.Contains(described, any(problem.Type)) || !strings.Contains(string(manual), row) {
			t.Errorf("the OpenAPI file or the manual lacks %s", row)
		}
		if got := problem.Err(); !errors.Is(got, cause) || got.Error() != sent.Error() {
			t.Errorf("%v came back as %v", sent, got)
		}
	}
}

func sendFrom(handler http.Handler, address string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, protocol.AcquirePath, strings.NewReader("{}"))
	request.RemoteAddr = address
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	return recorder
}

func TestAnAddressHasABurstAndThenARate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := (&api{inFlight: semaphore.NewWeighted(maxInFlight), addressRates: newRateLimiter()}).routes()
		passed := func(host string) (count int) {
			for port := range 2 * requestBurst {
				if sendFrom(handler, fmt.Sprintf("%s:%d", host, port)).Code != http.StatusTooManyRequests {
					count++
				}
			}
			return count
		}
		got := []int{passed("127.0.0.1"), passed("127.0.0.2")}
		time.Sleep(time.Second)
		if got = append(got, passed("127.0.0.1")); !slices.Equal(got, []int{1000, 1000, 200}) {
			t.Errorf("%v passed, want two bursts and a second's worth", got)
		}
	})
}

func TestABusyReplicaRefusesAtOnce(t *testing.T) {
	answer := sendFrom((&api{inFlight: semaphore.NewWeighted(0), addressRates: newRateLimiter()}).routes(), "127.0.0.1:1")
	if answer.Code != http.StatusTooManyRequests || answer.Header().Get("Retry-After") != "1" {
		t.Errorf("got %d with %v", answer.Code, answer.Header())
	}
}

func TestOnlyTheSigningEntryMustBeAKey(t *testing.T) {
	key, err := newSigningKey()
	if err != nil {
		t.Fatal(err)
	}
	var ring keyRing
	if err := ring.fill(map[string][]byte{signingEntry: key, "next.key": []byte("a slip")}); err != nil || len(ring.public) != 1 {
		t.Errorf("got %d keys and %v", len(ring.public), err)
	}
	if new(keyRing).fill(map[string][]byte{signingEntry: []byte("a slip"), "next.key": key}) == nil {
		t.Error("a Secret with nothing to sign with was accepted")
	}
}
