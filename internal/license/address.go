package license

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// UseAt is Use, for only the servers that an address such as "27000@lic1:27000@lic2" names. It goes
// by host, since rlmstat gives the vendor daemon's port and not the one that programs call.
func (s *Status) UseAt(address, feature, vendor string) (ServerUse, error) {
	listed := s.listings(feature, vendor)
	named := filter(listed, func(f *Feature) bool { return shareAHost(address, f.Server) })
	if len(listed) > 0 && len(named) == 0 {
		return ServerUse{}, fmt.Errorf("feature %q of %s is %w, which has it from %q; if that is the same server, pass --address %[2]s",
			feature, address, ErrNotListed, listed[0].Server)
	}
	return (&Status{Features: named}).Use(feature, vendor)
}

var addressPart = regexp.MustCompile(`\[[^]]*]|[^,:;@]+`)

func hostsOf(address string) []string {
	isPort := func(part string) bool { return strings.Trim(part, "0123456789") == "" }
	return slices.DeleteFunc(addressPart.FindAllString(address, -1), isPort)
}

func shareAHost(a, b string) bool {
	index := newHostIndex([]Holder{{Hosts: hostsOf(a)}})
	return slices.ContainsFunc(hostsOf(b), func(host string) bool { return len(index.matching(host)) > 0 })
}
