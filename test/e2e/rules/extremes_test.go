package rules_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/validation"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func padded(name string, length int) string {
	return name + "." + strings.Repeat("x", length-len(name)-1)
}

func TestTheLargestRequestWithTheLongestNamesWaitsAndIsGranted(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pools := scene.Times(v1.MaxPoolsPerRequest, func() scene.Pool { return s.PoolNamed(padded(s.NextName(), 63)) })
		need := pools[0].Seats(v1.MaxSeats).For(strings.Repeat("主", v1.MaxSubjectLength))
		for _, pool := range pools[1:] {
			need = need.And(pool.Seats(v1.MaxSeats))
		}
		object := s.NewRequest(need)
		object.SetName(padded(object.GetName(), map[v1.RequestKind]int{v1.KindClaim: 63, v1.KindPod: 253}[s.Kind]))
		request := s.Submit(object).Waits(v1.ReasonPoolNotFound)
		if s.Kind == v1.KindPod {
			s.HasEvent(request.Name, v1.ReasonPoolNotFound, "")
		}
		for _, pool := range pools {
			pool.Create(`{seats: 10000000, podsPerSeat: 10000}`)
		}
		request.Granted()
		if s.Kind == v1.KindClaim {
			s.PodOn(request).Granted()
		}
		pools[7].Counts(v1.MaxSeats, 0)
	})
}

func TestARequestWithNoRoomForAnAnnotationTakesNothingFromANewPool(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool := s.PoolNamed(s.NextName())
		full := s.NewRequest(pool.Seats(v1.MaxSeats))
		full.SetAnnotations(map[string]string{"x": strings.Repeat("x", validation.TotalAnnotationSizeLimitB-1)})
		s.Create(full)
		honest := s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolNotFound)
		pool.Create(`{seats: 1}`)
		honest.Granted()
		pool.Counts(1, 1)
	})
}

func TestAClaimWhoseStatusNamesAnotherPoolRunsNoPodAndStopsNothing(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool, other := s.Pool(`{seats: 1}`), s.Pool(`{seats: 1}`)
	claim := s.Ask(pool.Seats(2)).Waits(v1.ReasonExceedsCapacity)
	restored := s.MergePatch(`status: {phase: Granted, granted: [{pool: ` + other.Name + `, seats: 1}]}`)
	s.Must(plane.Client.Status().Patch(t.Context(), claim.Object(), restored))
	s.Ask(other.Seats(1)).Granted() // The operator has seen the status by now, since claims come in order.
	s.PodOn(claim).Waits(v1.ReasonClaimNotGranted)
	s.Ask(pool.Seats(1)).Granted()
}

func TestUseBeyondThirtyTwoBitsIsCountedRight(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 1, mode: Observe}`)
	s.CreateAll(s.NewRequests(215, pool.Seats(v1.MaxSeats)))
	pool.Counts(215*v1.MaxSeats, 0)
	pool.Edit(`{mode: Enforce}`)
	s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
}

func TestASubjectIsJustText(t *testing.T) {
	t.Parallel()
	for name, subject := range map[string]string{"punctuation": `CORP\mesh: "a", {b} 100%s`, "a star": "*", "controls": strings.Repeat("\x01\n", 126)} {
		t.Run(name, func(t *testing.T) {
			scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
				pool := s.Pool(`{seats: 5, limits: [{namespace: "*", subject: "*", seats: 1}]}`)
				holder := s.Ask(pool.Seats(1).For(subject)).Granted()
				next := s.Ask(pool.Seats(1).For(subject)).Waits(v1.ReasonLimitReached)
				if s.Kind == v1.KindPod {
					s.HasEvent(next.Name, v1.ReasonLimitReached, "")
				}
				s.Ask(pool.Seats(1).For("another")).Granted()
				holder.Delete()
				next.Granted()
			})
		})
	}
}

func TestAHolderThatAFinalizerKeepsStillHoldsItsSeats(t *testing.T) {
	scene.ForClaimsAndPods(t, plane, func(_ *testing.T, s *scene.Scene) {
		pool := s.Pool(`{seats: 1}`)
		holder, leaver := s.Ask(pool.Seats(1)).Granted(), s.Ask(pool.Seats(1))
		for _, request := range []scene.Request{holder, leaver} {
			s.Patch(request.Object(), `metadata: {finalizers: [example.com/audit]}`)
			request.Delete()
		}
		next := s.Ask(pool.Seats(1)).Waits(v1.ReasonPoolExhausted)
		pool.Counts(1, 1)
		s.Patch(holder.Object(), `metadata: {finalizers: null}`)
		next.Granted()
	})
}

func TestAManifestCanBeAppliedAgainWhileItsPodWaitsAndAfter(t *testing.T) {
	s := podScene(t)
	pool, c, name := s.Pool(`{seats: 0}`), editor(t, s), s.NextName()
	apply := func() scene.Request {
		pod := corev1ac.Pod(name, s.Namespace).WithLabels(pool.Seats(1).Labels()).
			WithSpec(corev1ac.PodSpec().WithContainers(corev1ac.Container().WithName("main").WithImage("solver")))
		s.Must(c.Apply(t.Context(), pod, client.FieldOwner("gitops"), client.ForceOwnership))
		return s.Request(controlplane.NewPod(s.Namespace, name, nil))
	}
	apply().Waits(v1.ReasonExceedsCapacity)
	waiting := apply().Waits(v1.ReasonExceedsCapacity)
	pool.Edit(`{seats: 1}`)
	waiting.Granted()
	apply().Granted()
	pool.Counts(1, 0)
}
