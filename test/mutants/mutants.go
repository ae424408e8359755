package main

// A mutant is the controller with one safeguard taken out, by replacing a piece of one file.
type mutant struct {
	name, file     string
	original, with string
}

func mutants() []mutant {
	return []mutant{
		{
			name: "commit-version", file: "internal/controller/calls.go",
			original: "Version: c.Pool.ResourceVersion", with: `Version: ""`,
		},
		{
			name: "publish-version", file: "internal/controller/calls.go",
			original: "Version: w.Request.Version}", with: `Version: w.Request.Version}; if w.Purpose == ledger.Publish { target.Version = "" }`,
		},
		{
			name: "recount", file: "internal/ledger/recount.go",
			original: "return stamp == p.trust.stamp", with: "return true",
		},
		{
			name: "pools-before-list", file: "internal/ledger/recount.go",
			original: "useful := err == nil", with: "recount.pools = l.untrustedPools(); useful := err == nil",
		},
		{
			// It takes a publish that returned an error for one that will never land.
			name: "unsettled-holds", file: "internal/ledger/holds.go",
			original: "r.Version == hold.ResourceVersion", with: "r.Version == hold.ResourceVersion && (!r.failing() || hold.Doubtful)",
		},
		{
			name: "cancel-nonce", file: "internal/ledger/publish.go",
			original: "Nonce: l.nonce()", with: `Nonce: "cancelled"`,
		},
		{
			name: "fence", file: "internal/ledger/fence.go",
			original: "f.left = append(f.left, r)", with: "f.left = nil",
		},
		{
			name: "outside-use", file: "internal/scheduler/capacity.go",
			original: "c.seats - c.headroom - c.outside", with: "c.seats - c.headroom",
		},
		{
			name: "stale-report", file: "internal/scheduler/evaluate.go",
			original: "case n.pool.capacity.stale && n.seats > 0:", with: "case false:",
		},
		{
			name: "list-before-denial", file: "internal/ledger/deny.go",
			original: "r.askedRound >= l.recount.listed", with: "false",
		},
		{
			name: "denial-on-holds", file: "internal/scheduler/why.go",
			original: "s.obstacleTo(r, &a, withoutGrants)", with: "s.obstacleTo(r, &a, withGrants)",
		},
	}
}
