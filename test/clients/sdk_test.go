package clients

import (
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/pkg/seats"
	"seatgate.dev/seatgate/pkg/seats/kubeconfig"
	"seatgate.dev/seatgate/test/controlplane"
)

const (
	// shortLease is for tests that wait for a lease to run out.
	shortLease = 6 * time.Second
	// sturdyLease is for tests that wait for a renewal, and must not lose the lease to a busy machine.
	sturdyLease = 15 * time.Second
)

func TestGuardReturnsTheResultAndTheGrant(t *testing.T) {
	overBothTransports(t, "guard-", v1.SeatPoolSpec{Seats: 5}, nil, func(t *testing.T, o *office, sdk *seats.Client) {
		solver := o.name + "-solver"
		o.addPool(solver, v1.SeatPoolSpec{Seats: 16, Allowances: []v1.Allowance{{Namespace: o.name, Seats: 3}}})
		request := seats.Request{Pool: o.name, With: []seats.PoolSeats{{Pool: solver, Seats: 8}}}
		phase, grant, err := seats.Guard(t.Context(), sdk, request, func(context.Context) (v1.ClaimPhase, error) {
			return o.claims()[0].Status.Phase, nil
		})
		must(t, err)
		want := []seats.PoolGrant{{Pool: o.name, Seats: 1}, {Pool: solver, Seats: 8, FromAllowance: 3}}
		if diff := cmp.Diff(want, grant.Pools); diff != "" || phase != v1.PhaseGranted {
			t.Errorf("the action saw the phase %s; the grant (-want +got):\n%s", phase, diff)
		}
		o.wantClaims(0)
	})
}

func TestEachDenialHasItsOwnError(t *testing.T) {
	overBothTransports(t, "denied-", v1.SeatPoolSpec{Seats: 1}, nil, func(t *testing.T, o *office, sdk *seats.Client) {
		o.addPool(o.name+"-limited", v1.SeatPoolSpec{Seats: 9, Limits: []v1.Limit{{Namespace: o.name, Seats: 1}}})
		o.addPool(o.name+"-paused", v1.SeatPoolSpec{Seats: 9, Mode: "Paused"})
		o.addPool(o.name+"-stale", v1.SeatPoolSpec{Seats: 9, Server: &v1.LicenseServer{Feature: "f"}})
		o.addPool(o.name+"-closed", v1.SeatPoolSpec{Seats: 9, NamespaceSelector: &v1.NamespaceSelector{MatchLabels: map[string]v1.LabelValue{"a": "b"}}})
		hold(t, sdk, seats.Request{Pool: o.name, With: []seats.PoolSeats{{Pool: o.name + "-limited"}}})
		requests := map[error]seats.Request{
			seats.ErrExhausted:           {Pool: o.name},
			seats.ErrExceedsCapacity:     {Pool: o.name, Seats: 2},
			seats.ErrLimitReached:        {Pool: o.name + "-limited"},
			seats.ErrPoolPaused:          {Pool: o.name + "-paused"},
			seats.ErrReportStale:         {Pool: o.name + "-stale"},
			seats.ErrNamespaceNotAllowed: {Pool: o.name + "-closed"},
			seats.ErrPoolNotFound:        {Pool: o.name + "-missing"},
			seats.ErrInvalidRequest:      {Pool: "Not A Name"},
		}
		for want, request := range requests {
			_, err := sdk.Acquire(t.Context(), request)
			for other := range requests {
				if errors.Is(err, other) != errors.Is(want, other) {
					t.Errorf("%+v: got %v, want only %v", request, err, want)
				}
			}
		}
		o.wantClaims(1)
	})
}

func TestAnUnreachableServiceIsErrUnavailable(t *testing.T) {
	t.Parallel()
	nobody, err := cluster.FreeAddress()
	must(t, err)
	overHTTP, err := seats.NewHTTPClient(seats.HTTPConfig{URL: "http://" + nobody, LicenseKey: "key", PublicKeys: publicKeys(t)})
	must(t, err)
	direct, err := kubeconfig.NewClient(&rest.Config{Host: "http://" + nobody}, "default")
	must(t, err)
	for _, sdk := range []*seats.Client{overHTTP, direct} {
		if _, err := sdk.Acquire(t.Context(), seats.Request{Pool: "any", Wait: true}); !errors.Is(err, seats.ErrUnavailable) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAWaiterIsGrantedOnRelease(t *testing.T) {
	overBothTransports(t, "wait-", v1.SeatPoolSpec{Seats: 1}, nil, func(t *testing.T, o *office, sdk *seats.Client) {
		first := hold(t, sdk, seats.Request{Pool: o.name})
		second := hold(t, sdk, seats.Request{Pool: o.name, Wait: true, OnWait: func(why seats.Waiting) {
			if why.Reason == v1.ReasonPoolExhausted {
				must(t, first.Release(t.Context()))
			}
		}})
		must(t, first.Release(t.Context()))
		if claims := o.claims(); len(claims) != 1 || claims[0].Name != second.Grant().Claim {
			t.Errorf("the first holder's second release left %v", claims)
		}
	})
}

func TestACancelledWaitLeavesNoClaim(t *testing.T) {
	overBothTransports(t, "cancel-", v1.SeatPoolSpec{}, nil, func(t *testing.T, o *office, sdk *seats.Client) {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := sdk.Acquire(ctx, seats.Request{Pool: o.name, Wait: true, OnWait: func(seats.Waiting) { cancel() }})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		o.wantClaims(0)
	})
}

// losingAnswers lets every write land, and loses the answer to the first success of each sort.
func losingAnswers(next http.RoundTripper) http.RoundTripper {
	var seen sync.Map
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if err != nil || r.Method == http.MethodGet || response.StatusCode >= http.StatusMultipleChoices {
			return response, err
		}
		sort := r.Method + r.URL.Path
		if r.ContentLength > 100 && r.Method == http.MethodPatch { // A renewal carries the UID too.
			sort += " renewal"
		}
		if _, again := seen.LoadOrStore(sort, true); again {
			return response, nil
		}
		return nil, errors.Join(io.ErrUnexpectedEOF, response.Body.Close())
	})
}

func TestLostAnswersTakeNoMoreSeatsAndLoseNone(t *testing.T) {
	overBothTransports(t, "lossy-", v1.SeatPoolSpec{Seats: 5}, losingAnswers, func(t *testing.T, o *office, sdk *seats.Client) {
		lease := hold(t, sdk, seats.Request{Pool: o.name, LeaseDuration: sturdyLease})
		first := lease.Expires()
		controlplane.Eventually(t, func() error {
			if !lease.Expires().After(first) {
				return errors.New("not renewed yet")
			}
			return nil
		})
		must(t, context.Cause(lease.Context()))
		o.wantClaims(1)
		must(t, lease.Release(t.Context()))
		o.wantClaims(0)
	})
}

func TestANamesakeIsNeitherRenewedNorReleased(t *testing.T) {
	overBothTransports(t, "namesake-", v1.SeatPoolSpec{Seats: 5}, nil, func(t *testing.T, o *office, sdk *seats.Client) {
		lease := hold(t, sdk, seats.Request{Pool: o.name, LeaseDuration: sturdyLease})
		o.deleteClaims()
		o.create(&v1.SeatClaim{ObjectMeta: o.meta(lease.Grant().Claim), Spec: v1.SeatClaimSpec{Pool: o.name}})

		if cause := awaitEnd(t, lease); !errors.Is(cause, seats.ErrLeaseLost) || errors.Is(cause, seats.ErrInvalidRequest) {
			t.Errorf("the lease ended with %v", cause)
		}
		must(t, lease.Release(t.Context()))
		if claims := o.claims(); len(claims) != 1 || claims[0].Annotations[v1.RenewedAtAnnotation] != "" {
			t.Errorf("the namesake was touched: %v", claims)
		}
	})
}

func TestALeaseScaledDownByHandIsLost(t *testing.T) {
	overBothTransports(t, "scaled-", v1.SeatPoolSpec{Seats: 5}, nil, func(t *testing.T, o *office, sdk *seats.Client) {
		lease := hold(t, sdk, seats.Request{Pool: o.name, Seats: 3, LeaseDuration: sturdyLease})
		must(t, cluster.Client.Patch(t.Context(), &o.claims()[0], client.RawPatch(types.MergePatchType, []byte(`{"spec":{"seats":1}}`))))
		if cause := awaitEnd(t, lease); !errors.Is(cause, seats.ErrLeaseLost) {
			t.Errorf("the lease ended with %v", cause)
		}
	})
}

func TestARevokedKeysLeaseRunsOut(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	lease := hold(t, o.httpClient(0, described(t)), seats.Request{Pool: o.name, LeaseDuration: shortLease})
	o.revoke("main")
	o.awaitPhase(v1.PhaseExpired)
	if cause := context.Cause(lease.Context()); !errors.Is(cause, seats.ErrLeaseLost) || !errors.Is(cause, seats.ErrInvalidKey) {
		t.Errorf("when its claim had expired, the lease had ended with %v", cause)
	}
}

func TestAPoolThatTheOperatorHasYetToSeeIsNotMissing(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	late, config := o.name+"-late", rest.CopyConfig(cluster.Config)
	// The pool appears after the operator has called it missing, just as the client looks for itself.
	appear := sync.OnceFunc(func() {
		o.create(&v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: late}, Spec: v1.SeatPoolSpec{Seats: 1}})
	})
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if path.Base(r.URL.Path) == late {
				appear()
			}
			return next.RoundTrip(r)
		})
	})
	sdk, err := kubeconfig.NewClient(config, o.name)
	must(t, err)
	hold(t, sdk, seats.Request{Pool: late})
}

func TestAUserWithoutRightsIsErrForbidden(t *testing.T) {
	t.Parallel()
	sdk, err := kubeconfig.NewClient(cluster.ConfigFor("nobody"), "default")
	must(t, err)
	if _, err := sdk.Acquire(t.Context(), seats.Request{Pool: "any"}); !errors.Is(err, seats.ErrForbidden) {
		t.Errorf("got %v", err)
	}
}
