package plugin_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// checkouts is seats by host.
type checkouts map[string]int

// lmstat is what a FlexNet server with 100 seats of the site's feature would print.
func (s site) lmstat(use checkouts) string {
	var lines strings.Builder
	total := 0
	for host, seats := range use {
		fmt.Fprintf(&lines, "    ana %s /dev/tty (v1.0) (lic1/27000 101), start Sat 1/2 8:05, %d licenses\n", host, seats)
		total += seats
	}
	return fmt.Sprintf("Users of %s:  (Total of 100 licenses issued;  Total of %d licenses in use)\n%s", s.name, total, &lines)
}

func (s site) report(use checkouts) v1.SeatReportSpec {
	s.Helper()
	_, err := s.seats(s.lmstat(use), "report", "-")
	s.must(err)
	stored, err := s.storedReport()
	s.must(err)
	return stored
}

func (s site) storedReport() (v1.SeatReportSpec, error) {
	var report v1.SeatReport
	err := plane.Client.Get(s.Context(), client.ObjectKey{Name: s.name}, &report)
	return report.Spec, err
}

func serverPool(headroom int32, staleAfter v1.Duration) v1.SeatPoolSpec {
	return v1.SeatPoolSpec{Seats: 100, Server: &v1.LicenseServer{Headroom: headroom, StaleAfter: staleAfter}}
}

func TestOutsideUseIsCountedOnceBeforeAndAfterPodsCheckOut(t *testing.T) {
	s := newSite(t, serverPool(10, "1h"))
	s.report(checkouts{"desk": 30})
	for i := range 6 {
		s.create(s.pod(fmt.Sprint("sim-", i), 16))
	}
	three := counts{running: 3, used: 48, outside: 30, available: 12, waiting: 3}
	s.reaches(three)

	before := s.report(checkouts{"desk": 30})
	after := s.report(checkouts{"desk": 30, "sim-0": 16, "SIM-1": 16, "sim-2.cluster.local": 16})
	if before.Outside != 30 || len(before.Drift) != 3 || after.Outside != 30 || len(after.Drift) != 0 {
		t.Errorf("before the checkouts %+v, and after them %+v", before, after)
	}
	s.must(s.has(three))

	s.report(checkouts{"desk": 20, "sim-0": 16, "sim-1": 16, "sim-2": 16})
	s.reaches(counts{running: 4, used: 64, outside: 20, available: 6, waiting: 2})
}

func TestGrantsStopAndResumeWithTheReports(t *testing.T) {
	s := newSite(t, serverPool(0, "5s"))
	reportUntil := func(want counts) {
		controlplane.Eventually(t, func() error {
			s.report(nil)
			return s.has(want)
		})
	}
	s.create(s.pod("first", 1))
	reportUntil(counts{running: 1, used: 1, available: 99})

	controlplane.Eventually(t, func() error {
		var pool v1.SeatPool
		s.must(plane.Client.Get(t.Context(), client.ObjectKey{Name: s.name}, &pool))
		report, err := s.storedReport()
		s.must(err)
		if c := meta.FindStatusCondition(pool.Status.Conditions, v1.ConditionReportStale); c == nil || !strings.Contains(c.Message, string(report.ObservedAt)) {
			return fmt.Errorf("the last report is not stale: %+v", c)
		}
		return nil
	})
	second := s.pod("second", 1)
	s.create(second)
	controlplane.Eventually(t, func() error {
		s.must(plane.Client.Get(t.Context(), client.ObjectKeyFromObject(second), second))
		return s.inOrder(second.Annotations[v1.WaitingAnnotation], v1.ReasonReportStale)
	})
	s.reaches(counts{running: 1, used: 1, waiting: 1})
	s.shows("why second", "ReportStale: Pool $ has no fresh report", "ATTENTION $ ReportStale:")

	reportUntil(counts{running: 2, used: 2, available: 98})
}

func TestDriftNamesThoseWhoTakeTooManyOrNone(t *testing.T) {
	s := newSite(t, serverPool(0, "1h"))
	s.report(nil)
	greedy, onNode := s.pod("greedy", 2), s.pod("on-node", 3)
	greedy.Spec.Hostname, onNode.Spec.HostNetwork = "renamed", true
	s.create(greedy, onNode, s.pod("lazy", 4), s.claim("team", v1.SeatClaimSpec{Seats: 5, Machine: "WS-114.example.com"}),
		controlplane.NewPod(s.name, "member", map[string]string{v1.ClaimLabel: "team"}))
	s.reaches(counts{running: 4, used: 14, available: 86})

	s.report(checkouts{"renamed": 9, controlplane.NodeName: 3, "ws-114": 4, "member": 1})
	s.reaches(counts{running: 4, used: 14, outside: 7, available: 79})
	out := s.shows("status "+s.name, "Pod $/greedy holds 2 and has checked out 9", "Pod $/lazy holds 4 and has checked out nothing", "7 in outside use")
	if strings.Count(out, "checked out") != 2 {
		t.Errorf("others are said to drift:\n%s", out)
	}
	s.shows("why lazy", "In pool $ it holds 4 and has checked out nothing.")
}

func TestUnknownUseAndDryRunsWriteNoReport(t *testing.T) {
	s := newSite(t, serverPool(0, "1h"))
	s.fails("did not answer", "Error getting status: Cannot connect to license server (-15)", "report", "-")
	s.fails("pool "+s.name+" gets no report", "Users of "+s.name+":  (Error: 1 licenses, unsupported by licensed server)", "report", "-")
	s.fails("no pool's spec.server", "Users of other:  (Total of 1 license issued;  Total of 0 licenses in use)", "report", "-")
	s.fails("SeatClaims, pods", s.lmstat(nil), "report", "-", "--as", "nobody")
	for flag, want := range map[string]string{"--dry-run": "$ - - 100 7 1", "--dry-run=server": "$ 100 7 0"} {
		out, err := s.seats(s.lmstat(checkouts{"desk": 7}), "report", flag, "-")
		s.must(err)
		s.must(s.inOrder(out, want))
	}
	if report, err := s.storedReport(); !apierrors.IsNotFound(err) {
		t.Errorf("got %+v, %v, want no report", report, err)
	}
}

// lateClock stands still at first, and a minute later after that, as for a run that is slow.
type lateClock struct{ *clocktesting.FakeClock }

func (c lateClock) Now() time.Time {
	defer c.Step(time.Minute)
	return c.FakeClock.Now()
}

func TestASlowRunLeavesANewerReportButAWrongClockDoesNotLast(t *testing.T) {
	s := newSite(t, serverPool(0, "1h"))
	at := func(offset time.Duration) site {
		return site{t, s.name, lateClock{clocktesting.NewFakeClock(time.Now().Add(offset))}}
	}
	at(24 * time.Hour).report(checkouts{"desk": 1})
	newer := s.report(checkouts{"desk": 2})
	observed, _ := newer.ObservedAt.Time()
	slow := at(time.Until(observed) - 30*time.Second).report(checkouts{"desk": 3})
	if newer.Outside != 2 || slow.Outside != 2 {
		t.Errorf("got %+v and then %+v, want 2 outside in both", newer, slow)
	}
}
