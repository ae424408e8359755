package license

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	v1 "seatgate.dev/seatgate/api/v1"
)

func holderOn(name string, seats int64, hosts ...string) Holder {
	return Holder{RequestRef: v1.RequestRef{Name: name}, Seats: seats, Hosts: hosts}
}

func useOf(checkouts ...Checkout) ServerUse {
	use := ServerUse{Checkouts: checkouts}
	for _, checkout := range checkouts {
		use.InUse += checkout.Seats
	}
	return use
}

func TestOutsideUseIsFoundByHost(t *testing.T) {
	a, desk := holderOn("a", 4, "a"), Checkout{"desk", 3}
	for _, test := range []struct {
		name    string
		use     ServerUse
		holders []Holder
		want    string
	}{
		{"before the checkout", useOf(desk), []Holder{a}, "3 a:0/4"},
		{"after the checkout", useOf(desk, Checkout{"a", 4}), []Holder{a}, "3"},
		{"after the holder ended", useOf(desk, Checkout{"a", 4}), nil, "7"},
		{"more than it holds", useOf(Checkout{"a", 4}, Checkout{"a", 2}), []Holder{a}, "2 a:6/4"},
		{"case and domain", useOf(Checkout{"A.Example.COM.", 4}), []Holder{a}, "0"},
		{"no domain in the report", useOf(Checkout{"a", 4}), []Holder{holderOn("a", 4, "A.paris")}, "0"},
		{"another domain", useOf(Checkout{"a.berlin", 4}), []Holder{holderOn("a", 4, "a.paris")}, "4 a:0/4"},
		{"a longer name", useOf(Checkout{"ab", 4}), []Holder{a}, "4 a:0/4"},
		{"unknown hosts", useOf(Checkout{"", 4}), []Holder{holderOn("a", 4, "")}, "4 a:0/4"},
		{"two holders on one host", useOf(Checkout{"a", 4}), []Holder{a, holderOn("b", 4, "a.x")}, "4"},
		{"told apart by domain", useOf(Checkout{"a.x.svc", 4}), []Holder{holderOn("a", 4, "a.x"), holderOn("b", 4, "a.y")}, "0 b:0/4"},
		{"a claim's hosts add up", useOf(Checkout{"p", 2}, Checkout{"q", 2}), []Holder{holderOn("c", 4, "p", "q", "p.x")}, "0"},
		{"use with no line", ServerUse{InUse: 9, Checkouts: []Checkout{{"a", 4}}}, []Holder{a}, "5"},
		{"more lines than use", ServerUse{InUse: 4, Checkouts: []Checkout{{"a", 4}, desk}}, []Holder{a}, "3"},
		{"a server that counts by host", ServerUse{InUse: 2, Checkouts: []Checkout{{"a", 1}, {"A", 1}, {"desk", 1}, {"desk", 1}}}.CountedBy(v1.CountByMachine), []Holder{holderOn("a", 1, "a")}, "1"},
		{"one that does not, though the pool does", useOf(Checkout{"a", 1}, Checkout{"a", 1}).CountedBy(v1.CountByMachine), []Holder{holderOn("a", 1, "a")}, "1 a:2/1"},
		{"reservations", ServerUse{InUse: 7, Reservations: []Reservation{{"cluster", 5}, {"lab", 2}}}, nil, "2"},
		{"the largest drift first", useOf(Checkout{"b", 9}), []Holder{a, holderOn("b", 1, "b")}, "8 b:9/1 a:0/4"},
	} {
		report := test.use.Report(v1.LicenseServer{ReservedFor: []string{"cluster"}}, test.holders, time.Time{})
		got := fmt.Sprint(report.Outside)
		for _, drift := range report.Drift {
			got += fmt.Sprintf(" %s:%d/%d", drift.Name, drift.CheckedOut, drift.Seats)
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestHeldAndOutsideSeatsCoverAllThatTheServerHasInUse(t *testing.T) {
	host, seats := rapid.StringMatching(`[abA](\.[xy]){0,2}`), rapid.Int64Range(1, 9)
	rapid.Check(t, func(t *rapid.T) {
		var held int64
		holders := make([]Holder, rapid.IntRange(0, 4).Draw(t, "holders"))
		for i := range holders {
			holders[i] = holderOn(fmt.Sprint(i), seats.Draw(t, "held"), rapid.SliceOfN(host, 0, 2).Draw(t, "hosts")...)
			held += holders[i].Seats
		}
		desk := Checkout{"desk", seats.Draw(t, "desk")}
		checkout := rapid.Custom(func(t *rapid.T) Checkout { return Checkout{host.Draw(t, "host"), seats.Draw(t, "seats")} })
		use := useOf(append(rapid.SliceOfN(checkout, 0, 6).Draw(t, "checkouts"), desk)...)
		outside := int64(use.Report(v1.LicenseServer{}, holders, time.Time{}).Outside)
		if outside+held < use.InUse || outside < desk.Seats || outside > use.InUse {
			t.Fatalf("%d outside and %d held, with %d in use", outside, held, use.InUse)
		}
	})
}

func TestDriftKeepsOnlyTheLargest(t *testing.T) {
	var holders []Holder
	for i := range int64(2 * v1.MaxDrift) {
		holders = append(holders, holderOn(fmt.Sprint(i), i+1))
	}
	drift := ServerUse{}.Report(v1.LicenseServer{}, holders, time.Time{}).Drift
	if len(drift) != v1.MaxDrift || drift[0].Seats != 2*v1.MaxDrift {
		t.Errorf("got %d entries from %+v", len(drift), drift[0])
	}
}

func TestAPodsHostIsTheKubelets(t *testing.T) {
	long, override := strings.Repeat("x", 62), "fixed.example"
	for _, test := range []struct {
		name string
		spec corev1.PodSpec
		want string
	}{
		{"p", corev1.PodSpec{}, ""},
		{"p", corev1.PodSpec{NodeName: "n"}, "p"},
		{"p", corev1.PodSpec{NodeName: "n", Hostname: "h"}, "h"},
		{"p", corev1.PodSpec{NodeName: "n", Hostname: "h", Subdomain: "s"}, "h.s.cae.svc"},
		{"p", corev1.PodSpec{NodeName: "n", Hostname: "h", HostNetwork: true}, "n"},
		{"p", corev1.PodSpec{NodeName: "n", Hostname: "h", HostnameOverride: &override}, override},
		{long + "-abcde", corev1.PodSpec{NodeName: "n"}, long},
	} {
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "cae", Name: test.name}, Spec: test.spec}
		if got := PodHost(&pod); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
