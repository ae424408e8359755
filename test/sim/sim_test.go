package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"seatgate.dev/seatgate/internal/ledger"
)

func TestSeededRunsKeepThePromise(t *testing.T) {
	result := campaign{first: 1, runs: 1000, failures: 1}.run()
	for _, seed := range result.failed {
		t.Error("\n" + explain(seed, settings{}))
	}
	// Runs in which nothing happens would pass too.
	for _, name := range []string{
		"grants", "recount", "crashes", "relists", "jumps", "loses a call", "loses an answer", "times out early",
		"is refused with 403", "is refused with 404", "is refused with 409", "is throttled", "stalls", "gates lifted by hand", "claims aged", "is wiped under a grant",
		string(ledger.Mark), string(ledger.ListClaimPools), string(ledger.RecordRenewal),
		string(ledger.Cancel), string(ledger.Explain), string(ledger.Deny), string(ledger.Resize), string(ledger.Expire), string(ledger.Collect),
	} {
		if result.tally[name] == 0 {
			t.Errorf("no run had any of %q", name)
		}
	}
	if missing := result.tally.unexercised(); len(missing) > 0 {
		t.Errorf("no run had any of %q", missing)
	}
	// So would checks of the queue that always found too much doubt.
	if checked, grants := result.tally[checkedForOrder], result.tally["grants"]; checked < grants/4 {
		t.Errorf("%d holds were checked for order, which is under a quarter of the %d grants", checked, grants)
	}
	if served := result.tally[servedAsPromised]; served < 300 {
		t.Errorf("%d requests were followed until they were served, want at least 300", served)
	}
}

func TestASeedFixesTheWholeRun(t *testing.T) {
	for seed := range uint64(50) {
		first, again := simulate(seed, settings{detail: steps}), simulate(seed, settings{detail: steps})
		if diff := cmp.Diff(strings.Join(first.trace, "\n"), strings.Join(again.trace, "\n")); diff != "" {
			t.Fatalf("seed %d ran in two ways:\n%s", seed, diff)
		}
		if untraced := simulate(seed, settings{}); !cmp.Equal(first.tally, untraced.tally) || first.events != untraced.events {
			t.Fatalf("tracing changed the run of seed %d", seed)
		}
	}
}
