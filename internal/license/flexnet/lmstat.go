// Package flexnet reads the status report of a FlexNet licence server.
package flexnet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"seatgate.dev/seatgate/internal/license"
	"seatgate.dev/seatgate/internal/license/textfile"
)

// Format is the output of lmstat.
var Format = license.Format{
	Command:   "lmstat -a",
	NewReader: func(status *license.Status) license.LineReader { return &lmstat{status: status} },
}

var (
	lmDaemon      = regexp.MustCompile(`^(\S+): UP v`)
	lmHeading     = regexp.MustCompile(`^(?:Users|Cannot get users) of (\S+):(?: (.*))?$`)
	lmTotals      = regexp.MustCompile(`^\(Total of (\d+) licenses? issued; Total of (\d+) (?:floating non-reserved )?licenses? in use\)`)
	lmReserved    = regexp.MustCompile(`^\(Total of \d+ users? queued; Total of (\d+) licenses? reserved\)`)
	lmVendor      = regexp.MustCompile(`^"[^"]*" v\S*, vendor: ([^ ,]+)`)
	lmReservation = regexp.MustCompile(`^(\d+) RESERVATIONs? for \S+ (.+) \(`)
)

// lmstat reads the output of lmstat -a. The totals of a feature are what counts: a
// checkout that cannot be read stays in them, and so becomes outside use.
type lmstat struct {
	status *license.Status
	server string
	// daemons are those listed above the current run of features.
	daemons []string
	feature *license.Feature
}

// ReadLine implements license.LineReader.
func (l *lmstat) ReadLine(at textfile.Position, line string) bool {
	if l.feature != nil && l.readDetail(line) {
		return true
	}
	if address, ok := strings.CutPrefix(line, "License server status: "); ok {
		// Three redundant servers are one, in whatever order they are named.
		hosts := slices.Sorted(strings.SplitSeq(strings.ToLower(address), ","))
		*l = lmstat{status: l.status, server: strings.Join(hosts, ",")}
	} else if m := lmHeading.FindStringSubmatch(line); m != nil {
		l.startFeature(at, m[1], m[2])
	} else if m := lmDaemon.FindStringSubmatch(line); m != nil {
		if l.feature != nil {
			l.daemons, l.feature = nil, nil
		}
		l.daemons = append(l.daemons, m[1])
	} else {
		return false
	}
	return true
}

func (l *lmstat) startFeature(at textfile.Position, name, totals string) {
	l.feature = &license.Feature{Name: name, Server: l.server, Address: l.server, Uncounted: strings.HasPrefix(totals, "(Uncounted")}
	l.status.Features = append(l.status.Features, l.feature)
	if len(l.daemons) == 1 {
		l.feature.Vendor = l.daemons[0]
	}
	if counts, ok := textfile.MatchCounts(lmTotals, totals); ok {
		l.feature.Issued, l.feature.InUse = counts[0], counts[1]
	} else if !l.feature.Uncounted {
		l.feature.Unknown = fmt.Sprintf("%s: %.200s", at, totals)
	}
}

func (l *lmstat) readDetail(line string) bool {
	f := l.feature
	if i := strings.LastIndex(line, "), start "); i >= 0 {
		f.Checkouts = append(f.Checkouts, license.Checkout{Host: checkoutHost(line[:i]), Seats: checkoutSeats(line[i:])})
	} else if m := lmVendor.FindStringSubmatch(line); m != nil {
		f.Vendor = m[1]
	} else if m := lmReservation.FindStringSubmatch(line); m != nil {
		if seats, ok := textfile.ParseCount(m[1]); ok {
			f.Reservations = append(f.Reservations, license.Reservation{For: m[2], Seats: seats})
		}
	} else if counts, ok := textfile.MatchCounts(lmReserved, line); ok {
		f.InUse += counts[0]
	} else {
		return false
	}
	return true
}

// checkoutSeats reads "), start Mon 3/11 13:16, 16 licenses". With no count it is one seat.
func checkoutSeats(tail string) int64 {
	if before, _, ok := strings.Cut(tail, " license"); ok {
		if seats, ok := textfile.ParseCount(before[strings.LastIndex(before, " ")+1:]); ok {
			return seats
		}
	}
	return 1
}

// checkoutHost reads "user host display (v1.0) (server/port handle". The user and the display may
// have spaces in them, so a longer line tells its host only by a display that can be recognised.
// The host is empty when in doubt.
func checkoutHost(head string) string {
	head = head[:max(0, strings.LastIndex(head, " ("))]
	if i := strings.LastIndex(head, " (v"); i >= 0 {
		head = head[:i]
	}
	words := strings.Fields(head)
	for len(words) > 3 && isVendorData(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 2 || len(words) == 3 {
		return words[1]
	}
	for i := len(words) - 1; i >= 2; i-- {
		if isDisplay(words[i], words[i-1]) {
			return words[i-1]
		}
	}
	return ""
}

var (
	vendorData = regexp.MustCompile(`^(\w+=\S*|\d+\.\d+)$`)
	terminal   = regexp.MustCompile(`^/dev/|^[\w.-]*:\d+(\.\d+)?$`)
)

// isVendorData reports whether word is a setting or a version, which some vendors add to the display.
func isVendorData(word string) bool { return vendorData.MatchString(word) }

// isDisplay reports whether word is a terminal, an X display or, as on Windows, the host again.
func isDisplay(word, host string) bool {
	return strings.HasPrefix(strings.ToLower(word), strings.ToLower(host)) || terminal.MatchString(word)
}
