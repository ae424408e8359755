package cli

import (
	"fmt"
	"slices"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/license"
)

// useOf gives a pool that has an address the counts of that server only. If from is set, all the input is from there.
func useOf(status *license.Status, from string, server *v1.LicenseServer) (license.ServerUse, error) {
	switch {
	case server.Address == "" || server.Address == from:
		return status.Use(server.Feature, server.Vendor)
	case from != "":
		return license.ServerUse{}, fmt.Errorf("its server is not %s, and so is %w", from, license.ErrNotListed)
	}
	return status.UseAt(server.Address, server.Feature, server.Vendor)
}

// checkAddress refuses an --address that no pool has, or that would give one pool the counts of another's server.
func checkAddress(from string, status *license.Status, s *snapshot) error {
	if from == "" {
		return nil
	}
	if !s.anyPool(func(spec *v1.SeatPoolSpec) bool { return spec.Server != nil && spec.Server.Address == from }) {
		return fmt.Errorf("--address %q is not the spec.server.address of any pool", from)
	}
	for _, name := range s.PoolNames() {
		server := s.Pool(name).Spec.Server
		if server != nil && slices.ContainsFunc(status.Features, func(f *license.Feature) bool { return f.At(server.Address) && !f.At(from) }) {
			return fmt.Errorf("--address %s: the input has the server of pool %s, %s; give the output of one server only", from, name, server.Address)
		}
	}
	return nil
}
