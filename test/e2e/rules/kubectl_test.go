package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

// table is kubectl's output with single spaces between the cells.
func table(out string) string { return strings.Join(strings.Fields(out), " ") }

func TestKubectlGetShowsTheCountsAndWhyAClaimWaits(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 5}`)
	granted, waiting := s.Ask(pool.Seats(3).For("mesh")).Granted(), s.Ask(pool.Seats(4)).Waits(v1.ReasonPoolExhausted)
	pool.Counts(3, 1)
	s.Contains(table(s.Kubectl("get", "seatpool", pool.Name)), "NAME CAPACITY USED AVAILABLE WAITING READY EXHAUSTED AGE "+pool.Name+" 5 3 2 1 True True")
	s.Contains(table(s.Kubectl("get", "seatclaims", "-o", "wide")), "NAME POOL SEATS GRANTED PHASE REASON SUBJECT",
		granted.Name+" "+pool.Name+" 3 3 Granted Granted mesh",
		waiting.Name+" "+pool.Name+" 4 0 Pending PoolExhausted")
}

func TestKubectlGetShowsThatAPoolWithNoReportGrantsNothing(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 64, server: {feature: solver}}`)
	s.Contains(table(s.Kubectl("get", "seatpool", pool.Name)), "CAPACITY USED AVAILABLE WAITING READY", pool.Name+" 64 0 0 0 False")
	pool.IsNot(v1.ConditionReady, v1.ReasonReportStale)
	pool.Edit(`{mode: Observe}`)
	pool.Is(v1.ConditionReady, v1.ReasonObserving)
	pool.Edit(`{mode: Enforce}`)
	s.Create(&v1.SeatReport{ObjectMeta: metav1.ObjectMeta{Name: pool.Name}, Spec: v1.SeatReportSpec{ObservedAt: in(0), Issued: 64}})
	pool.Is(v1.ConditionReady, v1.ReasonServing)
	s.Contains(table(s.Kubectl("get", "seatpool", pool.Name)), pool.Name+" 64 0 64 0 True")
}

func TestKubectlKnowsTheShortNamesAndTheCategory(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 1}`)
	both := []string{"seatpool.seatgate.dev/" + pool.Name, "seatclaim.seatgate.dev/" + s.Ask(pool.Seats(1)).Name}
	for _, names := range []string{"sp,scl", "pool,claim", "pools,claims", "seats"} {
		s.Contains(s.Kubectl("get", names, "-o", "name"), both...)
	}
}

func TestKubectlSelectsClaimsByPool(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	a, b := s.PoolNamed(s.NextName()), s.PoolNamed(s.NextName())
	want := []string{"seatclaim.seatgate.dev/" + s.Ask(a.Seats(1)).Name}
	s.Ask(b.Seats(1))
	if got := strings.Fields(s.Kubectl("get", "seatclaims", "-A", "--field-selector", "spec.pool="+a.Name, "-o", "name")); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestKubectlExplainsAField(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	s.Contains(table(s.Kubectl("explain", "seatpool.spec.mode")), "Enforce", "Observe counts", "Paused grants nothing")
}

func TestKubectlScalesAClaimAndWaitsUntilItIsReady(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 5}`)
	claim := s.Ask(pool.Seats(1))
	s.Kubectl("wait", "--for=condition=Ready", "--timeout=2m", "seatpool/"+pool.Name, "seatclaim/"+claim.Name)
	for _, seats := range []int32{5, 2} {
		s.Kubectl("scale", "seatclaim/"+claim.Name, fmt.Sprint("--replicas=", seats))
		s.Kubectl("wait", "--for=condition=Ready", "--timeout=2m", "seatclaim/"+claim.Name)
		if got := claim.Claim().Status.Seats; got != seats {
			t.Errorf("kubectl wait returned with %d seats granted, want %d", got, seats)
		}
		pool.Counts(int64(seats), 0)
	}
}

func TestScalingAClaimToZeroIsRefused(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	claim := s.Ask(s.Pool(`{seats: 1}`).Seats(1)).Granted()
	scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: claim.Name}}
	err := plane.Client.SubResource("scale").Update(t.Context(), claim.Object(), client.WithSubResourceBody(scale))
	s.Contains(fmt.Sprint(err), "spec.seats", "from 1 to 10000000")
}

func TestAPoolHasAnEventForEachChangeOfACondition(t *testing.T) {
	t.Parallel()
	s := scene.New(t, plane)
	pool := s.Pool(`{seats: 1}`)
	holder := s.Ask(pool.Seats(1))
	s.HasEvent(pool.Name, v1.ReasonNoSeatsAvailable, "")
	pool.Edit(`{seats: 0}`)
	s.HasEvent(pool.Name, v1.ReasonUseExceedsCapacity, "")
	holder.Delete()
	s.HasEvent(pool.Name, v1.ReasonWithinCapacity, "")
	s.Contains(s.Kubectl("describe", "seatpool", pool.Name), "Events:", v1.ReasonUseExceedsCapacity)
}
