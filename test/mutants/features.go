package main

import "seatgate.dev/seatgate/test/checker"

func groupMutants() []mutant {
	return []mutant{
		{
			name: "group-ask", harm: checker.Oversold, file: "internal/scheduler/group.go",
			original: "r.Subject, r.choicesText}", with: `r.Subject, ""}`,
		},
		{
			name: "join-terminating", harm: checker.OutOfOrder, file: "internal/scheduler/share.go",
			original: "return !sh.assumed && !sh.terminating", with: "return !sh.assumed",
		},
		{
			name: "join-hold", harm: checker.OutOfOrder, file: "internal/scheduler/share.go",
			original: "return !sh.assumed && !sh.terminating", with: "return !sh.terminating",
		},
		{
			name: "joining", harm: checker.Stuck, file: "internal/scheduler/ask.go",
			original: "s.holders[s.keyIn(r, pool)]; h != nil {", with: `s.holders[s.keyIn(r, pool)]; h != nil && r.Group == "" {`,
		},
		{
			name: "awaiting-hold", harm: checker.OutOfOrder, file: "internal/scheduler/evaluate.go",
			original: "case a.follows:", with: "case false:",
		},
		{
			name: "group-choice", harm: checker.Forbidden, file: "internal/scheduler/ask.go",
			original: "joined >= 0 {", with: "false {",
		},
	}
}

func machineMutants() []mutant {
	return []mutant{
		{
			name: "recorded-machine", harm: checker.Oversold, file: "internal/scheduler/share.go",
			original: "s.keyOf(r, grant.Pool, grant.Machine))",
			with:     `s.keyOf(r, grant.Pool, map[bool]string{true: r.machine}[grant.Machine != ""]))`,
		},
		{
			name: "most", harm: checker.Miscounted, file: "internal/scheduler/holder.go",
			original: "use[withAssumed] = use[withoutAssumed].",
			with: `var sum Seats
				for _, sh := range h.shares {
					if h.key.Kind == v1.KindMachine && !sh.assumed {
						sum = sum.Union(Seats{{Pool: sh.Pool, Seats: sum.In(sh.Pool) + sh.Seats*int32(sh.count)}})
					}
				}
				use[withAssumed] = use[withoutAssumed].Union(sum).`,
		},
		{
			name: "subjects-apart", harm: checker.Oversold, file: "internal/scheduler/machine.go",
			original: "p.exists() && !p.rules.singlesOut(o)", with: "p.exists()",
		},
		{
			name: "pods-on-machine", harm: checker.TooManyPods, file: "internal/scheduler/evaluate.go",
			original: "case claim.onMachine():", with: "case false:",
		},
	}
}

func choiceMutants() []mutant {
	return []mutant{
		{
			name: "marked-choice", harm: checker.Oversold, file: "internal/scheduler/pod.go",
			original: "len(r.Or) > 0 && len(marked) > 0", with: "false",
		},
		{
			name: "fence-choices", harm: checker.Oversold, file: "internal/ledger/fence.go",
			original: "pools := l.snapshot.PoolsOf(r.Request)", with: "pools := l.snapshot.PoolsOf(r.Request); if len(r.Or) > 0 { pools = r.Wants.Pools() }",
		},
		{
			name: "doubtful-choices", harm: checker.Oversold, file: "internal/ledger/fence.go",
			original: "r.grantsFor(r.Most(), nil)", with: "r.grantsFor(r.Choices()[0], nil)",
		},
		{
			name: "first-choice", harm: checker.OutOfOrder, file: "internal/scheduler/pass.go",
			original: "for _, d := range choices {", with: "for _, d := range slices.Backward(choices) {",
		},
		{
			name: "keeping-a-choice", harm: checker.Starved, file: "internal/scheduler/wait.go",
			original: "if c.ask.failFast {", with: "if true {",
		},
		{
			name: "keeping-one-choice", harm: checker.Stuck, file: "internal/scheduler/wait.go",
			original: "return append(causes, stop), stop != nil", with: "if stop == nil { return nil, false }; hopeless = stop",
		},
	}
}
