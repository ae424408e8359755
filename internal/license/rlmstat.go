package license

import (
	"regexp"
	"strings"
)

var (
	rlmHeading = regexp.MustCompile(`^(\S+) license (pool|usage) status on (\S+) \(port (\d+)\)`)
	rlmProduct = regexp.MustCompile(`^(\S+) v[\d.]+(, pool: \d+.*)?$`)
	rlmCounts  = regexp.MustCompile(`^count: (\d+), # res\w*: (\d+), inuse: (\d+),`)
)

// rlmstat follows the output of RLM's rlmstat -a: for each ISV its pools, and then their users.
// A product has a pool for each version and set of options, and these add up.
type rlmstat struct {
	status      *Status
	isv, server string
	inPools     bool
	products    map[string]*Feature
	// awaited is the product whose counts should come next.
	awaited *Feature
}

// read takes one line, and reports whether it was rlmstat's.
func (r *rlmstat) read(at Position, line string) bool {
	if r.readCheckout(line) {
		return true
	}
	if m := rlmHeading.FindStringSubmatch(line); m != nil {
		isv, server, inPools := m[1], strings.ToLower(m[4]+"@"+m[3]), m[2] == "pool"
		if inPools || isv != r.isv || server != r.server {
			r.products = map[string]*Feature{}
		}
		r.isv, r.server, r.inPools, r.awaited = isv, server, inPools, nil
		return true
	}
	if strings.HasPrefix(line, "---") || strings.HasPrefix(line, "Setting license file path") || strings.HasPrefix(line, "rlmutil v") || strings.HasPrefix(line, "rlmstat v") {
		r.inPools, r.awaited = false, nil
	}
	return r.inPools && (r.readCounts(line) || r.readProduct(at, line))
}

func (r *rlmstat) readProduct(at Position, line string) bool {
	m := rlmProduct.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	f := r.products[m[1]]
	if f == nil {
		f = &Feature{Name: m[1], Vendor: r.isv, Server: r.server, Uncounted: true}
		r.products[f.Name] = f
		r.status.Features = append(r.status.Features, f)
	}
	r.awaited = nil
	if f.Unknown == "" {
		f.Unknown, r.awaited = at.String()+": no count follows", f
	}
	return true
}

// readCounts takes reserved seats as in use. rlmstat does not say whose they are.
func (r *rlmstat) readCounts(line string) bool {
	f := r.awaited
	if f == nil {
		return false
	}
	if counts, ok := matchCounts(rlmCounts, line); ok {
		f.Uncounted = false
		f.Issued += counts[0]
		f.InUse += counts[1] + counts[2]
	} else if !strings.Contains(strings.ToUpper(line), "UNCOUNTED") {
		return false
	}
	f.Unknown, r.awaited = "", nil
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
	a, aOK := parseCount(unreserved)
	b, bOK := parseCount(reserved)
	if !aOK || !bOK || len(words) < 4 {
		return false
	}
	user := words[len(words)-2]
	f.Checkouts = append(f.Checkouts, Checkout{Host: user[strings.LastIndex(user, "@")+1:], Seats: a + b})
	return true
}
