package plugin_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestAGroupOrAMachineIsOneHolderInStatusAndInReports(t *testing.T) {
	spec := serverPool(0, "1h")
	spec.CountBy = v1.CountByMachine
	s := newSite(t, spec)
	s.report(nil)
	for i, subject := range []string{"mesh", "solve", "mesh"} {
		s.create(scene.InRun(s.pod(fmt.Sprint("rank-", i), 32), "wing"),
			s.claim(fmt.Sprint("desk-", i), v1.SeatClaimSpec{Machine: "WS1", LeaseDuration: "1h", Subject: subject}))
	}
	s.reaches(counts{running: 3, used: 33, available: 67})
	s.shows("status "+s.name, "MEMBERS", "Group $/wing-", "32 - 3", "Machine $/ws1 1 mesh,solve 3")

	if report := s.report(checkouts{"rank-0": 20, "rank-2": 10, "ws1": 1, "desk": 5}); report.Outside != 5 {
		t.Errorf("got %+v, want 5 outside", report)
	}
	s.shows("why rank-1", "holds $=32.", "members of Group $/wing-", "holds 32 and has checked out only 30.")
	s.shows("why desk-1", "members of Machine $/ws1.")
}

func TestAGroupThatWaitsHasOnePlaceAndIsToldIfItsPodsAskDifferently(t *testing.T) {
	s := newSite(t, v1.SeatPoolSpec{Seats: 2})
	s.create(scene.InRun(s.pod("a-launcher", 1), "wing"))
	s.reaches(counts{running: 1, used: 1, available: 1})
	s.create(scene.InRun(s.pod("b-worker", 2), "wing"), scene.InRun(s.pod("c-worker", 2), "wing"), s.pod("d-next", 2))
	s.shows("status "+s.name, "PLACE", "1 Group $/wing-", "(2 pods) 2 0", "2 Pod $/d-next 2")
	s.shows("why c-worker", "number 1 in the queue", "It cannot join the pods of its group that run")
}

func TestWhyExplainsEachChoice(t *testing.T) {
	s := newSite(t, v1.SeatPoolSpec{Seats: 1})
	s.create(&v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: s.name + "-b"}, Spec: v1.SeatPoolSpec{Seats: 2}})
	for _, name := range []string{"p1", "p2", "p3"} {
		pod := s.pod(name, 1)
		pod.Annotations = map[string]string{v1.OrAnnotation: strings.ReplaceAll("$-b=3; $-c=1; $-b=2", "$", s.name)}
		s.create(pod)
	}
	s.shows("why p2", "holds $-b=2. It asked for $=1 or $-b=3 or $-c=1 or $-b=2.")
	s.shows("why p3", "For $=1, PoolExhausted:", "For $-b=3, ExceedsCapacity:", "For $-c=1, PoolNotFound:", "For $-b=2, PoolExhausted:",
		"number 1 in the queue of pool $.", "number 1 in the queue of pool $-b.")
}

func TestEachOfTwoServersReportsToItsOwnPool(t *testing.T) {
	spec := serverPool(0, "1h")
	spec.Server.Address = "27000@paris.example.com"
	s := newSite(t, spec)
	austin := &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: s.name + "-austin"}, Spec: *spec.DeepCopy()}
	austin.Spec.Server.Address = "27000@austin.example.com"
	s.create(austin)
	from := func(host string, used int) string {
		return "License server status: 27000@" + host + "\n" + s.lmstat(checkouts{"desk": used})
	}
	reported := func(input string, flags ...string) string {
		_, err := s.seats(input, append([]string{"report", "-"}, flags...)...)
		s.must(err)
		var other v1.SeatReport
		own, err := s.storedReport()
		s.must(errors.Join(err, plane.Client.Get(t.Context(), client.ObjectKeyFromObject(austin), &other)))
		return fmt.Sprint(own.Outside, other.Spec.Outside)
	}
	s.must(s.inOrder(reported(from("paris", 1)+from("austin", 2)), "1 2"))
	s.must(s.inOrder(reported(from("austin", 3)), "1 3"))
	s.must(s.inOrder(reported(from("lic7", 4), "--address", spec.Server.Address), "4 3"))
	s.fails("--address is for a server under another name", from("lic7", 5), "report", "-")
	s.fails("of any pool", from("lic7", 5), "report", "-", "--address", "lic7")
	s.fails("has the server of pool "+austin.Name, from("austin", 5), "report", "-", "--address", spec.Server.Address)
}
