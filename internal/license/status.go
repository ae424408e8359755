package license

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNotListed means that a status report does not mention a feature.
var ErrNotListed = errors.New("not in the report")

// Status is what any number of licence servers reported.
type Status struct {
	// Features are in the order of the report.
	Features []*Feature
	// Failures are the lines that tell of a server or a vendor daemon that did not answer.
	Failures []string
}

// Feature is what one server says of one feature.
type Feature struct {
	ServerUse
	Name   string
	Server string
	// Address is as much as the report tells of where programs find the server.
	Address string
	// Vendor is empty if the report does not tell.
	Vendor string
	// Uncounted is true if the feature has no limit, and so no counts.
	Uncounted bool
	// Unknown is what the report has in place of counts, if it has none.
	Unknown string
}

// Use adds up a feature over the servers that list it. An empty vendor stands for any one.
func (s *Status) Use(feature, vendor string) (ServerUse, error) {
	listed := s.listings(feature, vendor)
	if len(listed) == 0 {
		return ServerUse{}, fmt.Errorf("feature %q is %w", feature, ErrNotListed)
	}
	if err := checkListings(listed); err != nil {
		return ServerUse{}, fmt.Errorf("feature %q %w", feature, err)
	}
	var total ServerUse
	for _, f := range onePerServer(listed) {
		total.Issued += f.Issued
		total.InUse += f.InUse
		total.Checkouts = append(total.Checkouts, f.Checkouts...)
		total.Reservations = append(total.Reservations, f.Reservations...)
	}
	return total, nil
}

// listings finds a feature by its exact name or, failing that, in any letter case. lmstat names
// the vendor only of a feature in use, so a listing with none is taken where its server has no better.
func (s *Status) listings(feature, vendor string) []*Feature {
	named := filter(s.Features, func(f *Feature) bool { return strings.EqualFold(f.Name, feature) })
	if exact := filter(named, func(f *Feature) bool { return f.Name == feature }); len(exact) > 0 {
		named = exact
	}
	if vendor == "" {
		return named
	}
	certain := map[string]bool{}
	for _, f := range named {
		certain[f.Server] = certain[f.Server] || strings.EqualFold(f.Vendor, vendor)
	}
	return filter(named, func(f *Feature) bool {
		return strings.EqualFold(f.Vendor, vendor) || (f.Vendor == "" && !certain[f.Server])
	})
}

func checkListings(listed []*Feature) error {
	vendor := ""
	for _, f := range listed {
		switch {
		case f.Unknown != "":
			return fmt.Errorf("has no counts: %s", f.Unknown)
		case vendor == "":
			vendor = f.Vendor
		case f.Vendor != "" && !strings.EqualFold(f.Vendor, vendor):
			return fmt.Errorf("is served by both %q and %q: name one in spec.server.vendor", vendor, f.Vendor)
		}
	}
	if !slices.ContainsFunc(listed, isCounted) {
		return errors.New("is uncounted: remove spec.server from the pool")
	}
	return nil
}

func isCounted(f *Feature) bool { return !f.Uncounted }

// onePerServer keeps, of the listings that a server repeats, the one with the fewest seats free.
func onePerServer(listed []*Feature) []*Feature {
	var kept []*Feature
	index := map[string]int{}
	for _, f := range filter(listed, isCounted) {
		i, repeated := index[f.Server]
		if !repeated {
			index[f.Server] = len(kept)
			kept = append(kept, f)
		} else if f.Issued-f.InUse < kept[i].Issued-kept[i].InUse {
			kept[i] = f
		}
	}
	return kept
}

func filter(features []*Feature, keep func(*Feature) bool) (kept []*Feature) {
	for _, f := range features {
		if keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
}
