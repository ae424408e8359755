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
		"grants", "recount", "crashes", "relists", "jumps", "is refused", "loses a call", "loses an answer", "times out early",
		string(ledger.Cancel), string(ledger.Explain), string(ledger.Deny), string(ledger.Resize), string(ledger.Expire), string(ledger.Collect),
	} {
		if result.tally[name] == 0 {
			t.Errorf("no run had any of %q", name)
		}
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
