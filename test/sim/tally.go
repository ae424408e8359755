package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"seatgate.dev/seatgate/test/checker"
)

// A tally counts what happened, by name.
type tally map[string]int

// The tallies that show whether the checks had anything to do.
const (
	checkedForOrder  = "holds checked for order"
	servedAsPromised = "served under a stream"
	joins            = "joins"
	machineShares    = "machine shares"
	laterChoices     = "later choices"
	rivalChoices     = "pods held on two choices"
	splitGroups      = "groups split by two managers"
)

func (t tally) addCounts(counts checker.Counts) {
	t["grants"], t[checkedForOrder], t[servedAsPromised] = counts.Grants, counts.Ordered, counts.Promises
	t[joins], t[machineShares], t[laterChoices] = counts.Joins, counts.MachineShares, counts.LaterChoices
	t[rivalChoices], t[splitGroups] = counts.RivalChoices, counts.SplitGroups
}

// unexercised is what never happened, and so passed unchecked, in enough runs to expect it dozens of times.
func (t tally) unexercised() (missing []string) {
	enough := map[string]int{joins: 1000, machineShares: 1000, laterChoices: 1000, rivalChoices: 10_000, splitGroups: 100_000}
	for _, name := range slices.Sorted(maps.Keys(enough)) {
		if t[name] == 0 && t["runs"] >= enough[name] {
			missing = append(missing, name)
		}
	}
	return missing
}

func (t tally) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, fmt.Sprintf("%s %d", name, t[name]))
	}
	return strings.Join(parts, ", ")
}
