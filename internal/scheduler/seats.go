package scheduler

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Seats is a number of seats in each of a few pools, sorted by pool.
type Seats []v1.PoolSeats

func sorted(s Seats) Seats {
	slices.SortFunc(s, func(a, b v1.PoolSeats) int { return cmp.Compare(a.Pool, b.Pool) })
	return s
}

// SeatsOf drops the details of a grant.
func SeatsOf(grants []v1.Grant) Seats {
	var seats Seats
	for _, grant := range grants {
		seats = append(seats, v1.PoolSeats{Pool: grant.Pool, Seats: grant.Seats})
	}
	return sorted(seats)
}

// In returns the seats in one pool.
func (s Seats) In(pool string) int32 {
	for _, part := range s {
		if part.Pool == pool {
			return part.Seats
		}
	}
	return 0
}

// Pools returns the pools' names.
func (s Seats) Pools() []string {
	names := make([]string, len(s))
	for i, part := range s {
		names[i] = part.Pool
	}
	return names
}

// String writes the seats as "ansys=1,anshpc=16".
func (s Seats) String() string {
	parts := make([]string, len(s))
	for i, part := range s {
		parts[i] = part.Pool + "=" + strconv.Itoa(int(part.Seats))
	}
	return strings.Join(parts, ",")
}

// Exceeds reports whether s has more than other in any pool.
func (s Seats) Exceeds(other Seats) bool {
	return slices.ContainsFunc(s, func(part v1.PoolSeats) bool { return part.Seats > other.In(part.Pool) })
}

// Union returns the larger of s and other in every pool that either has.
func (s Seats) Union(other Seats) Seats {
	if len(s) == 0 {
		return other
	}
	if !other.Exceeds(s) {
		return s
	}
	both := sorted(slices.Concat(s, other))
	for i, part := range both {
		both[i].Seats = max(s.In(part.Pool), other.In(part.Pool))
	}
	return slices.Compact(both)
}

// AtMost lowers each pool of s to what ceiling has there. A pool that ceiling lacks is left alone.
func (s Seats) AtMost(ceiling Seats) Seats {
	lowered := slices.Clone(s)
	for i, part := range s {
		if limit := ceiling.In(part.Pool); limit > 0 {
			lowered[i].Seats = min(part.Seats, limit)
		}
	}
	return lowered
}
