// Package rlm reads the status report of a Reprise (RLM) licence server.
package rlm

import (
	"regexp"
	"strings"

	"seatgate.dev/seatgate/internal/license"
	"seatgate.dev/seatgate/internal/license/textfile"
)

// Format is the output of rlmstat.
var Format = license.Format{
	Command:   "rlmstat -a",
	NewReader: func(status *license.Status) license.LineReader { return &rlmstat{status: status} },
}

var (
	rlmHeading = regexp.MustCompile(`^(\S+) license (pool|usage) status on (\S+) \(port (\d+)\)`)
	rlmProduct = regexp.MustCompile(`^(\S+) v[\d.]+(, pool: \d+.*)?$`)
	rlmCounts  = regexp.MustCompile(`^count: (\d+), # res\w*: (\d+), inuse: (\d+),`)
)

// rlmstat reads the output of rlmstat -a: for each vendor (ISV) its pools, and then their users.
// A product has a pool for each version and set of options, and these add up.
type rlmstat struct {
	status      *license.Status
	isv, server string
	inPools     bool
	products    map[string]*license.Feature
	// needsCounts is the product whose counts should come next.
	needsCounts *license.Feature
}

// ReadLine implements license.LineReader.
func (r *rlmstat) ReadLine(at textfile.Position, line string) bool {
	if r.readCheckout(line) {
		return true
	}
	if m := rlmHeading.FindStringSubmatch(line); m != nil {
		isv, server, inPools := m[1], strings.ToLower(m[4]+"@"+m[3]), m[2] == "pool"
		if inPools || isv != r.isv || server != r.server {
			r.products = map[string]*license.Feature{}
		}
		r.isv, r.server, r.inPools, r.needsCounts = isv, server, inPools, nil
		return true
	}
	if strings.HasPrefix(line, "---") || strings.HasPrefix(line, "Setting license file path") || strings.HasPrefix(line, "rlmutil v") || strings.HasPrefix(line, "rlmstat v") {
		r.inPools, r.needsCounts = false, nil
	}
	return r.inPools && (r.readCounts(line) || r.readProduct(at, line))
}

func (r *rlmstat) readProduct(at textfile.Position, line string) bool {
	m := rlmProduct.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	f := r.products[m[1]]
	if f == nil {
		_, host, _ := strings.Cut(r.server, "@") // The port is the ISV's, which programs are not given.
		f = &license.Feature{Name: m[1], Vendor: r.isv, Server: r.server, Address: "@" + host, Uncounted: true}
		r.products[f.Name] = f
		r.status.Features = append(r.status.Features, f)
	}
	r.needsCounts = nil
	if f.Unknown == "" {
		f.Unknown, r.needsCounts = at.String()+": no count follows", f
	}
	return true
}

// readCounts takes reserved seats as in use. rlmstat does not say whose they are.
func (r *rlmstat) readCounts(line string) bool {
	f := r.needsCounts
	if f == nil {
		return false
	}
	if counts, ok := textfile.MatchCounts(rlmCounts, line); ok {
		f.Uncounted = false
		f.Issued += counts[0]
		f.InUse += counts[1] + counts[2]
	} else if !strings.Contains(strings.ToUpper(line), "UNCOUNTED") {
		return false
	}
	f.Unknown, r.needsCounts = "", nil
	return true
}

// readCheckout reads "solver v3.0: user@host 29/0 at 11/01 09:01 (handle: 15a)", whose two numbers
// are the unreserved and the reserved seats.
func (r *rlmstat) readCheckout(line string) bool {
	name, _, _ := strings.Cut(line, " ")
	f, end := r.products[name], strings.LastIndex(line, " at ")
	if f == nil || end < 0 {
		return false
	}
	words := strings.Fields(line[:end])
	unreserved, reserved, _ := strings.Cut(words[len(words)-1], "/")
	a, aOK := textfile.ParseCount(unreserved)
	b, bOK := textfile.ParseCount(reserved)
	if !aOK || !bOK || len(words) < 4 {
		return false
	}
	user := words[len(words)-2]
	f.Checkouts = append(f.Checkouts, license.Checkout{Host: user[strings.LastIndex(user, "@")+1:], Seats: a + b})
	return true
}
