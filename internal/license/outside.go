package license

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

// ServerUse is what a licence server says of one feature.
type ServerUse struct {
	// Issued is the seats that it has. InUse is those checked out or reserved.
	Issued, InUse int64
	Checkouts     []Checkout
	Reservations  []Reservation
}

// Checkout is seats that a host has taken from a licence server. An unknown host is empty.
type Checkout struct {
	Host  string
	Seats int64
}

// Reservation is idle seats that a licence server keeps for a group, a user or a host.
type Reservation struct {
	For   string
	Seats int64
}

// Holder is a pod, a claim, a group or a machine that holds seats of a pool.
type Holder struct {
	v1.RequestRef
	Seats int64
	// Hosts are where it checks its seats out from.
	Hosts []string
}

// CountedBy merges each host's checkouts into its largest, if the pool counts by machine and the server
// evidently does too: it lists more than it has in use.
func (u ServerUse) CountedBy(countBy v1.CountBy) ServerUse {
	if countBy != v1.CountByMachine || u.listed() <= u.InUse {
		return u
	}
	largestFirst, seen := slices.SortedFunc(slices.Values(u.Checkouts), func(a, b Checkout) int { return cmp.Compare(b.Seats, a.Seats) }), map[string]bool{}
	u.Checkouts = nil
	for _, checkout := range largestFirst {
		if host := strings.ToLower(checkout.Host); host == "" || !seen[host] {
			seen[host], u.Checkouts = true, append(u.Checkouts, checkout)
		}
	}
	return u
}

// listed adds up the lines of checkouts and reservations.
func (u ServerUse) listed() (seats int64) {
	for _, checkout := range u.Checkouts {
		seats += checkout.Seats
	}
	for _, reservation := range u.Reservations {
		seats += reservation.Seats
	}
	return seats
}

// Report compares what a licence server said with the pool's holders.
//
// A checkout is ours only if its host is that of exactly one holder, and only up to that
// holder's seats. The rest is outside use. Subtracting the seats granted instead would hide a
// desktop behind every pod that has not checked out yet.
func (u ServerUse) Report(server v1.LicenseServer, holders []Holder, at time.Time) v1.SeatReportSpec {
	matches := matchHosts(u.Checkouts, holders)
	var ours int64
	for i, holder := range holders {
		ours += min(matches[i].checkedOut, holder.Seats)
	}
	for _, reservation := range u.Reservations {
		if slices.Contains(server.ReservedFor, reservation.For) {
			ours += reservation.Seats
		}
	}
	// The lines can add up to more than the total, as when a server counts a user's checkouts
	// once. Ours must not then cancel those of others.
	outside := min(u.InUse, max(u.InUse, u.listed())-ours)
	return v1.SeatReportSpec{
		ObservedAt: v1.NewInstant(at),
		Issued:     reportCount(u.Issued),
		Outside:    reportCount(outside),
		Drift:      largestDrift(holders, matches),
	}
}

// largestDrift lists the holders whose checkouts differ most from their seats. One that may own
// an ambiguous checkout is not said to leave seats unused.
func largestDrift(holders []Holder, matches []hostMatch) []v1.Drift {
	var drift []v1.Drift
	for i, holder := range holders {
		if m := matches[i]; m.checkedOut > holder.Seats || (m.checkedOut < holder.Seats && !m.ambiguous) {
			drift = append(drift, v1.Drift{RequestRef: holder.RequestRef, Seats: reportCount(holder.Seats), CheckedOut: reportCount(m.checkedOut)})
		}
	}
	gap := func(d v1.Drift) int32 { return max(d.Seats-d.CheckedOut, d.CheckedOut-d.Seats) }
	slices.SortFunc(drift, func(a, b v1.Drift) int {
		return cmp.Or(cmp.Compare(gap(b), gap(a)), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return drift[:min(len(drift), v1.MaxDrift)]
}

func reportCount(seats int64) int32 {
	return int32(min(seats, math.MaxInt32))
}
