package faults_test

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// An admission webhook can give these answers, which otherwise mean that the request has changed.
func TestRequestsWhoseWritesAlwaysGet404Or409AreReportedAndStopNoOther(t *testing.T) {
	const stuck = 40
	for kind, answer := range map[v1.RequestKind]apierrors.APIStatus{
		v1.KindPod:   apierrors.NewNotFound(schema.GroupResource{Resource: "configmaps"}, "policy"),
		v1.KindClaim: apierrors.NewConflict(schema.GroupResource{Resource: "configmaps"}, "policy", errors.New("it is busy")),
	} {
		t.Run(fmt.Sprint(answer.Status().Code), func(t *testing.T) {
			s := scene.New(t, plane)
			s.Kind = kind
			obstacle, _ := startObstructed(t, s)
			pool, requests := s.Pool(`{seats: 100, mode: Paused}`), s.Record()
			s.CreateAll(s.NewRequests(stuck, pool.Seats(1)))
			first := requests.AwaitStanding(stuck, v1.ReasonPoolPaused)[0]
			obstacle.refuse(toRequests(s.Namespace), answer)
			pool.Edit(`{mode: Enforce}`)

			s.Neighbour().Ask(pool.Seats(1)).Granted()
			s.HasEvent(first.Name, "GrantFailed", "")
			if used := pool.Status().Used; used != stuck+1 {
				t.Errorf("%d seats are used, want %d: a write that failed may still land", used, stuck+1)
			}
			obstacle.remove()
			requests.AwaitHolders(stuck)
			pool.Counts(stuck+1, 0)
		})
	}
}

// A throttle answers the first writes to a request with 429, and counts those that come back too soon.
type throttle struct {
	request    string
	retryAfter int

	mu          sync.Mutex
	left, early int
	notBefore   time.Time
}

func (th *throttle) admits() bool {
	th.mu.Lock()
	defer th.mu.Unlock()
	if time.Now().Before(th.notBefore) {
		th.early++
	}
	if th.left == 0 {
		return true
	}
	th.left--
	th.notBefore = time.Now().Add(time.Duration(th.retryAfter) * time.Second)
	return false
}

func (th *throttle) middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || !toRequests(th.request)(r) || th.admits() {
			next.ServeHTTP(w, r)
			return
		}
		if th.retryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(th.retryAfter))
		}
		controlplane.Refuse(w, apierrors.NewTooManyRequests("try again later", th.retryAfter))
	})
}

func TestAGrantThatGetsFour429sWaitsAsToldAndIsNotCancelled(t *testing.T) {
	for name, retryAfter := range map[string]int{"with Retry-After": 1, "without": 0} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t, plane)
			pool := s.PoolNamed(s.NextName())
			first := s.NewClaim(pool.Seats(1))
			th := &throttle{request: first.Name, retryAfter: retryAfter, left: 4}
			s.StartManager(controlplane.ManagerOptions{Server: plane.NewProxy(th.middleware)})
			pool.Create(`{seats: 1}`)
			pool.Counts(0, 0)
			s.Create(first)
			second := s.Ask(pool.Seats(1))
			nonce := s.Request(first).Granted().Claim().Status.Nonce
			second.Waits(v1.ReasonPoolExhausted)

			th.mu.Lock()
			defer th.mu.Unlock()
			if nonce != "" || th.left > 0 || th.early > 0 {
				t.Errorf("granted with the nonce %q, %d 429s unused and %d writes sent too soon", nonce, th.left, th.early)
			}
		})
	}
}

func TestAnUnwritablePodOnAMissingClaimStopsNoNewPool(t *testing.T) {
	s := scene.New(t, plane)
	obstacle, _ := startObstructed(t, s)
	pod := s.Submit(s.NewPod(scene.OnClaim("missing"))).Waits(v1.ReasonClaimNotFound)
	obstacle.refuse(to(pod.Name), forbidden())
	s.Ask(s.Pool(`{seats: 1}`).Seats(1)).Granted()
}

func TestANewPoolNamesTheUnwritablePodThatItWaitsFor(t *testing.T) {
	s := scene.New(t, plane)
	obstacle, _ := startObstructed(t, s)
	pool := s.PoolNamed(s.NextName())
	claim := s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolNotFound)
	pod := s.PodOn(claim)
	pod.Decided()
	obstacle.refuse(to(pod.Name), forbidden())
	pool.Create(`{seats: 1}`)
	s.Contains(notReady(s, pool, v1.ReasonRecounting), pod.Name)
	claim.Holds(v1.PhasePending, 0)

	obstacle.remove()
	pod.Granted()
	pool.Is(v1.ConditionReady, v1.ReasonServing)
}

func TestAPodOlderThanTheInstallThatCannotBeLabelledIsCountedUntilItEnds(t *testing.T) {
	t.Parallel()
	s := scene.New(t, scene.OwnPlane(t))
	pool := s.PoolNamed(s.NextName())
	old := s.Submit(s.NewPodFor(pool.Seats(1)))
	s.Must(s.Plane.Install(t.Context()))
	pool.Create(`{seats: 2}`)
	first, second := s.Ask(pool.Seats(1)), s.Ask(pool.Seats(1))
	var obstacle obstacle
	obstacle.refuse(to(old.Name), forbidden())
	s.StartManager(obstacle.options(s))

	first.Granted()
	second.Waits(v1.ReasonPoolExhausted)
	pool.Counts(2, 1)
	old.Ends(corev1.PodSucceeded)
	second.Granted()
	pool.Counts(2, 0)
}
