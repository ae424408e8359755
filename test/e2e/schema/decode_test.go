package schema_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

func TestADateMeansMidnightUTC(t *testing.T) {
	t.Parallel()
	want := time.Date(2027, time.April, 1, 0, 0, 0, 0, time.UTC)
	for _, written := range []string{`2027-04-01`, `"2027-04-01"`, `"2027-04-01T00:00:00Z"`, `"2027-04-01T02:00:00.000+02:00"`} {
		var p v1.SeatPool
		if !accepted(t, &p, pool, `{seats: 0, addOns: [{name: a, seats: 1, expires: `+written+`}]}`) {
			t.Fatalf("%s was refused", written)
		}
		if got, _ := p.Spec.AddOns[0].Expires.Time(); !got.Equal(want) {
			t.Errorf("%s reads as %v, want %v", written, got, want)
		}
	}
}

func TestEveryInstantTheSchemaAcceptsCanBeRead(t *testing.T) {
	t.Parallel()
	texts := combinations(200,
		[]string{"1970", "2027", "2028", "9999", "0000"},
		[]string{"-01-01", "-02-29", "-12-31", "-04-30", "-04-31"},
		[]string{"", "T00:00:00", "T23:59:59", "T23:59:59.999999999", "T23:59:60", "T09:00:00,5", "T9:00:00"},
		[]string{"", "Z", "+23:59", "-23:59", "+24:00", "+0200"})
	wantSomeOfEach(t, texts, func(text string) bool {
		var p v1.SeatPool
		if !accepted(t, &p, pool, fmt.Sprintf(`{seats: 0, addOns: [{name: a, seats: 1, starts: %q}]}`, text)) {
			return false
		}
		if _, ok := p.Spec.AddOns[0].Starts.Time(); !ok {
			t.Errorf("%q is accepted and cannot be read", text)
		}
		return true
	})
}

func TestEveryDurationTheSchemaAcceptsCanBeRead(t *testing.T) {
	t.Parallel()
	texts := combinations(200,
		[]string{"0", "5", "4.999", "720", "720.001", "0090", "5000", "1e2", "+9", "9223372036854775807"},
		[]string{"ms", "s", "m", "h", "d", "H"},
		[]string{"", "", "1s", "30m1ms", "1"})
	wantSomeOfEach(t, texts, func(text string) bool {
		var c v1.SeatClaim
		if !accepted(t, &c, claim, fmt.Sprintf(`{pool: a, leaseDuration: %q}`, text)) {
			return false
		}
		if got := c.Spec.LeaseDuration.Value(); got < 5*time.Second || got > 720*time.Hour {
			t.Errorf("%q is accepted and reads as %v", text, got)
		}
		return true
	})
}

func TestThePoolWithTheMostOfEverythingIsAcceptedAndDecodes(t *testing.T) {
	t.Parallel()
	spec := fmt.Sprintf(`{seats: 10000000, podsPerSeat: 10000, addOns: %s, allowances: %s, limits: %s}`,
		list(v1.MaxAddOns, `{name: a%d, seats: 3906250, starts: "1970-01-01", expires: "9999-12-31T23:59:59Z"}`),
		list(1000, `{namespace: a, subject: s%d, seats: 1000000}`),
		list(1000, `{namespace: "*", subject: s%d, seats: 10000000}`))
	if !accepted(t, &v1.SeatPool{}, pool, spec) {
		t.Error("it was refused")
	}
}

func TestANewPoolHasItsDefaultsAndDoesNotReadAsHealthy(t *testing.T) {
	t.Parallel()
	var got v1.SeatPool
	accepted(t, &got, pool, `{seats: 0, server: {feature: f}}`)
	want := v1.SeatPoolSpec{
		Queueing: v1.QueueingOrdered, Mode: v1.ModeEnforce, PodsPerSeat: 1, CountBy: v1.CountByRequest,
		Server: &v1.LicenseServer{Feature: "f", StaleAfter: "5m"},
	}
	if diff := cmp.Diff(want, got.Spec); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(v1.SeatPoolStatus{ObservedGeneration: -1}, got.Status); diff != "" {
		t.Error(diff)
	}
}

func TestANewClaimHasItsDefaultsAndDoesNotReadAsHealthy(t *testing.T) {
	t.Parallel()
	var got v1.SeatClaim
	accepted(t, &got, claim, `{pool: a, with: [{pool: b}]}`)
	want := v1.SeatClaimSpec{Pool: "a", Seats: 1, With: []v1.PoolSeats{{Pool: "b", Seats: 1}}, WhenExhausted: v1.WhenExhaustedWait}
	if diff := cmp.Diff(want, got.Spec); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(v1.SeatClaimStatus{ObservedGeneration: -1, Phase: v1.PhasePending}, got.Status); diff != "" {
		t.Error(diff)
	}
}

func TestAClaimCannotBeCreatedGranted(t *testing.T) {
	t.Parallel()
	u := object(t, claim, "self-granted", `{pool: a}`)
	u.Object["status"] = v1.SeatClaimStatus{Phase: v1.PhaseGranted, Seats: 1, Granted: []v1.Grant{{Pool: "a", Seats: 1}}}
	if err := plane.Client.Create(t.Context(), u); err != nil {
		t.Fatal(err)
	}
	var got v1.SeatClaim
	if err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(u), &got); err != nil {
		t.Fatal(err)
	}
	if got.Status.Phase != v1.PhasePending || len(got.Status.Granted) != 0 {
		t.Errorf("status = %+v", got.Status)
	}
	if err := plane.Client.Delete(t.Context(), u); err != nil {
		t.Error(err)
	}
}

// accepted offers a spec to the API server, and decodes its answer unless that is a refusal.
func accepted(t *testing.T, into client.Object, kind, spec string) bool {
	t.Helper()
	u := object(t, kind, "offered", spec)
	err := plane.Client.Create(t.Context(), u, client.DryRunAll)
	if apierrors.IsInvalid(err) {
		return false
	}
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(u.Object, into, true)
	}
	if err != nil {
		t.Fatal(err)
	}
	return true
}

// combinations joins one choice from each part, n times over, the same way on every run.
func combinations(n int, parts ...[]string) []string {
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, n)
	for i := range texts {
		for _, choices := range parts {
			texts[i] += choices[random.IntN(len(choices))]
		}
	}
	return texts
}

func wantSomeOfEach(t *testing.T, texts []string, accepts func(string) bool) {
	t.Helper()
	answers := map[bool]int{}
	for _, text := range texts {
		answers[accepts(text)]++
	}
	if answers[true] < 10 || answers[false] < 10 {
		t.Errorf("%d accepted and %d refused: too few of one to show anything", answers[true], answers[false])
	}
}
