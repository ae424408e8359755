package recorder_test

import (
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/tools/record"
	clocktesting "k8s.io/utils/clock/testing"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
	"seatgate.dev/seatgate/internal/metrics"
	"seatgate.dev/seatgate/internal/recorder"
	"seatgate.dev/seatgate/internal/scheduler"
)

var nine = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

type transcript struct {
	*recorder.Recorder
	lines  []string
	events *record.FakeRecorder
}

func newTranscript() *transcript {
	t := &transcript{events: record.NewFakeRecorder(8)}
	log := funcr.New(func(_, line string) { t.lines = append(t.lines, line) }, funcr.Options{LogInfoLevel: new("")})
	t.Recorder = &recorder.Recorder{Log: log, Events: []record.EventRecorder{t.events}, Metrics: metrics.New(), Clock: clocktesting.NewFakePassiveClock(nine)}
	return t
}

func claim() *ledger.Request {
	return &ledger.Request{Request: &scheduler.Request{
		RequestRef: v1.RequestRef{Kind: v1.KindClaim, Namespace: "cae", Name: "crash"},
		Subject:    "ws-114", GrantedAt: nine.Add(-90 * time.Second),
	}}
}

func TestAResizeLogsWhatEachPoolGainedOrGotBack(t *testing.T) {
	j := newTranscript()
	j.Holding(claim(),
		scheduler.Seats{{Pool: "solver", Seats: 1}, {Pool: "hpc", Seats: 16}, {Pool: "mesher", Seats: 2}},
		scheduler.Seats{{Pool: "solver", Seats: 3}, {Pool: "hpc", Seats: 4}, {Pool: "mesher", Seats: 2}})
	const who = `"kind"="SeatClaim" "namespace"="cae" "name"="crash" "subject"="ws-114"`
	want := []string{
		`"msg"="Granted" ` + who + ` "pool"="solver" "seats"=2`,
		`"msg"="Released" ` + who + ` "pool"="hpc" "seats"=12 "heldSeconds"=90`,
	}
	if diff := cmp.Diff(want, j.lines); diff != "" {
		t.Errorf("log (-want +got):\n%s", diff)
	}
}

func TestAGrantCostsNoEvent(t *testing.T) {
	j := newTranscript()
	j.Wrote(ledger.Write{Purpose: ledger.Publish, Request: claim()}, nil)
	if n := len(j.events.Events); n != 0 {
		t.Errorf("a grant made %d events", n)
	}
}

func TestALongErrorIsCutToWhatAnEventMayHold(t *testing.T) {
	for _, shift := range []string{"", "x"} { // One of the two cuts a character in half.
		j := newTranscript()
		j.Wrote(ledger.Write{Purpose: ledger.Publish, Request: claim()}, errors.New(shift+strings.Repeat("é", 1000)))
		note, ok := strings.CutPrefix(<-j.events.Events, "Warning GrantFailed ")
		if !ok || len(note) < 1023 || len(note) > 1024 || !utf8.ValidString(note) {
			t.Errorf("the event's note has %d bytes: %q", len(note), note)
		}
	}
}
