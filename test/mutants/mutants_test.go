package main

import (
	"strings"
	"testing"
)

func TestTheSimulationCatchesEveryMutant(t *testing.T) {
	for _, m := range mutants() {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel() // Most of the time goes on linking, which takes one processor.
			harm, err := hunt(t.Context(), m, patience)
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("seed %d: %s", harm.seed, harm.what)
		})
	}
}

func TestAHarmlessChangeSurvives(t *testing.T) {
	harmless := mutants()[0]
	harmless.with = harmless.original
	if _, err := hunt(t.Context(), harmless, 100); err == nil || !strings.Contains(err.Error(), "survived") {
		t.Errorf("got %v, want the mutant to survive", err)
	}
}
