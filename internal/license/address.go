package license

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// UseAt is Use, for only the servers that an address such as "27000@lic1:27000@lic2" names.
func (s *Status) UseAt(address, feature, vendor string) (ServerUse, error) {
	listed := s.listings(feature, vendor)
	named := filter(listed, func(f *Feature) bool { return f.At(address) })
	if len(listed) > 0 && len(named) == 0 {
		return ServerUse{}, fmt.Errorf("feature %q of %s is %w, which has it from %q", feature, address, ErrNotListed, listed[0].Address)
	}
	return (&Status{Features: named}).Use(feature, vendor)
}

// At reports whether an address names the feature's server.
func (f *Feature) At(address string) bool {
	return slices.ContainsFunc(endpointsOf(f.Address), func(e endpoint) bool {
		return slices.ContainsFunc(endpointsOf(address), e.matches)
	})
}

// An endpoint is one PORT@HOST of an address. The port may be empty.
type endpoint struct{ port, host string }

var endpointForm = regexp.MustCompile(`(?:(\d*)@)?(\[[^]]*]|[^,:;@]+)`)

func endpointsOf(address string) (endpoints []endpoint) {
	for _, m := range endpointForm.FindAllStringSubmatch(address, -1) {
		if strings.Trim(m[2], "0123456789") != "" { // That is the port of a HOST:PORT.
			endpoints = append(endpoints, endpoint{m[1], m[2]})
		}
	}
	return endpoints
}

func (e endpoint) matches(other endpoint) bool {
	sameHost := len(newHostIndex([]Holder{{Hosts: []string{e.host}}}).matching(other.host)) > 0
	return sameHost && (e.port == other.port || e.port == "" || other.port == "")
}
