package main

import (
	"slices"

	"seatgate.dev/seatgate/test/checker"
)

// A mutant is the product with one safeguard or rule taken out, by replacing a piece of one file.
type mutant struct {
	name, file     string
	original, with string
	// harm is the rule that the simulation must see broken.
	harm checker.Rule
}

func mutants() []mutant {
	return slices.Concat(protocolMutants(), countingMutants(), queueMutants(), groupMutants(), machineMutants(), choiceMutants())
}

func protocolMutants() []mutant {
	return []mutant{
		{
			name: "commit-version", harm: checker.Oversold, file: "internal/controller/calls.go",
			original: "Version: c.Pool.ResourceVersion", with: `Version: ""`,
		},
		{
			name: "publish-version", harm: checker.Oversold, file: "internal/controller/calls.go",
			original: "Version: w.Request.Version}", with: `Version: w.Request.Version}; if w.Purpose == ledger.Publish { target.Version = "" }`,
		},
		{
			name: "recount", harm: checker.Oversold, file: "internal/ledger/recount.go",
			original: "return stamp == p.trust.stamp", with: "return true",
		},
		{
			name: "pools-before-list", harm: checker.Oversold, file: "internal/ledger/recount.go",
			original: "useful := err == nil", with: "recount.pools = l.untrustedPools(); useful := err == nil",
		},
		{
			// It takes a publish that returned an error for one that will never land.
			name: "unsettled-holds", harm: checker.Oversold, file: "internal/ledger/holds.go",
			original: "r.Version == hold.ResourceVersion", with: "r.Version == hold.ResourceVersion && (!r.failing() || hold.Doubtful)",
		},
		{
			name: "cancel-nonce", harm: checker.Stuck, file: "internal/ledger/publish.go",
			original: "Nonce: l.nonce()", with: `Nonce: "cancelled"`,
		},
		{
			name: "fence", harm: checker.Oversold, file: "internal/ledger/fence.go",
			original: "f.left = append(f.left, r)", with: "f.left = nil",
		},
		{
			name: "claim-pools", harm: checker.Oversold, file: "internal/ledger/admit.go",
			original: `return r.Claim != "" && (`, with: "return false && (",
		},
		{
			name: "list-before-denial", harm: checker.WronglyDenied, file: "internal/ledger/deny.go",
			original: "r.askedRound >= l.recount.listed", with: "false",
		},
		{
			name: "denial-on-holds", harm: checker.WronglyDenied, file: "internal/scheduler/why.go",
			original: "causes := s.causes(r, new(s.askOf(r)), withoutAssumed)", with: "causes := s.causes(r, new(s.askOf(r)), withAssumed)",
		},
	}
}

func countingMutants() []mutant {
	return []mutant{
		{
			name: "outside-use", harm: checker.Oversold, file: "internal/scheduler/capacity.go",
			original: "c.seats - c.headroom - c.outside", with: "c.seats - c.headroom",
		},
		{
			name: "stale-report", harm: checker.Forbidden, file: "internal/scheduler/evaluate.go",
			original: "case n.pool.capacity.stale && n.seats > 0:", with: "case false:",
		},
		{
			name: "parts", harm: checker.Oversold, file: "internal/scheduler/marks.go",
			original: "return used.Union(s.sumOfParts(h, v, used, 0))", with: "return used",
		},
		{
			name: "unnamed-subject", harm: checker.Oversold, file: "internal/scheduler/rules.go",
			original: "each := v1.Each", with: `each := v1.Each; if !s.whole && s.Subject == "" { return 0, false }`,
		},
	}
}

func queueMutants() []mutant {
	return []mutant{
		{
			name: "priority", harm: checker.OutOfOrder, file: "internal/scheduler/request.go",
			original: "if a.Priority != b.Priority {", with: "if false {",
		},
		{
			name: "age", harm: checker.OutOfOrder, file: "internal/scheduler/request.go",
			original: "byAge != 0 {", with: "false && byAge != 0 {",
		},
		{
			name: "natural-order", harm: checker.OutOfOrder, file: "internal/scheduler/request.go",
			original: "return sortorder.NaturalCompare(a.Name, b.Name)", with: "_ = sortorder.NaturalCompare; return cmp.Compare(a.Name, b.Name)",
		},
		{
			name: "default-priority", harm: checker.OutOfOrder, file: "internal/scheduler/priority.go",
			original: "return chosen.Value", with: "return 0",
		},
		{
			name: "system-class", harm: checker.OutOfOrder, file: "internal/scheduler/request.go",
			original: `strings.HasPrefix(name, "system-")`, with: "false",
		},
		{
			name: "keeping", harm: checker.Starved, file: "internal/scheduler/wait.go",
			original: "case c.ask.failFast:", with: "case true:",
		},
		{
			name: "keeping-allowance", harm: checker.Starved, file: "internal/scheduler/keep.go",
			original: "case kept == everything:", with: "case kept == everything || from.kind == allowance:",
		},
		{
			name: "keeping-limit", harm: checker.Starved, file: "internal/scheduler/wait.go",
			original: "for i := range steps[:stop+1] {", with: "if _, limited := steps[stop].limit(); limited { return &steps[stop] }; for i := range steps[:stop+1] {",
		},
		{
			name: "keeping-smaller", harm: checker.Starved, file: "internal/scheduler/wait.go",
			original: "steps[i].keep(r, i == stop)", with: "if i == stop { steps[i].keep(r, true) }",
		},
		{
			name: "standing", harm: checker.Stuck, file: "internal/scheduler/holder.go",
			original: "if h.standing {", with: "if false {",
		},
		{
			name: "standing-age", harm: checker.Stuck, file: "internal/scheduler/holder.go",
			original: "return !s.now.Before(from)", with: "return false",
		},
		{
			name: "larger-pool", harm: checker.Stuck, file: "internal/scheduler/wait.go",
			original: "range steps[:stop+1] {", with: "range steps {",
		},
	}
}
