package licfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

// The annotations in which an imported pool keeps its names from the licence file.
const (
	FeatureAnnotation = "seatgate.dev/feature"
	VendorAnnotation  = "seatgate.dev/vendor"
)

const (
	// maxAddOnSeats is the most that the schema lets a pool's add-ons add up to.
	maxAddOnSeats = 1_000_000_000
	// lastYear is the last that the schema can write. Vendors use it to mean never.
	lastYear = 9999
)

// Pools returns a pool for each feature that has floating seats on the UTC day of at or later, in
// order of name, and notes on what was left out, in order of line. Each pool has spec.server set.
func (f *Files) Pools(at time.Time) ([]v1.SeatPool, []Note, error) {
	day := at.UTC().Truncate(24 * time.Hour)
	counted, notes, err := f.count(day)
	if err != nil {
		return nil, nil, err
	}
	products := poolNames(slices.Collect(maps.Keys(counted)))
	pools := make([]v1.SeatPool, 0, len(products))
	for _, name := range slices.Sorted(maps.Keys(products)) {
		entries := counted[products[name]]
		terms, capped := seatsByTerm(entries, day)
		pool := newPool(name, products[name], terms)
		if err := checkAddOns(pool.Spec.AddOns); err != nil {
			return nil, nil, entries[0].Errorf("%s %w", entries[0].feature, err)
		}
		pools, notes = append(pools, pool), append(notes, capped...)
	}
	slices.SortStableFunc(notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return pools, notes, nil
}

// term is the days on which seats count. The zero term is every day from now on.
type term struct{ first, last time.Time }

func (e entry) term(day time.Time) (t term) {
	if e.starts.After(day) {
		t.first = e.starts
	}
	if e.lastDay.Year() < lastYear {
		t.last = e.lastDay
	}
	return t
}

// seatsByTerm adds up the entries. Vendors write huge counts to mean no limit, so it caps them.
func seatsByTerm(entries []entry, day time.Time) (map[term]int32, []Note) {
	terms := map[term]int32{}
	var notes []Note
	for _, e := range entries {
		t := e.term(day)
		seats := int64(terms[t]) + e.seats
		if seats > v1.MaxSeats {
			seats = v1.MaxSeats
			notes = append(notes, Note{e.Position, e.feature, fmt.Sprintf("capped at %d seats", v1.MaxSeats)})
		}
		terms[t] = int32(seats)
	}
	return terms, notes
}

func newPool(name string, p product, terms map[term]int32) v1.SeatPool {
	pool := v1.SeatPool{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: "SeatPool"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{FeatureAnnotation: p.feature, VendorAnnotation: p.vendor}},
		Spec:       v1.SeatPoolSpec{Seats: terms[term{}], Server: &v1.LicenseServer{Feature: p.feature, Vendor: p.vendor}},
	}
	for t, seats := range terms {
		if t != (term{}) {
			pool.Spec.AddOns = append(pool.Spec.AddOns, t.addOn(seats))
		}
	}
	slices.SortFunc(pool.Spec.AddOns, func(a, b v1.AddOn) int { return cmp.Compare(a.Name, b.Name) })
	return pool
}

// addOn expires as the day after the last begins, since a licence is good through its last day.
func (t term) addOn(seats int32) v1.AddOn {
	addOn := v1.AddOn{Seats: seats}
	var name []string
	if !t.first.IsZero() {
		addOn.Starts = v1.Instant(t.first.Format(time.DateOnly))
		name = append(name, "from", string(addOn.Starts))
	}
	if !t.last.IsZero() {
		addOn.Expires = v1.Instant(t.last.AddDate(0, 0, 1).Format(time.DateOnly))
		name = append(name, "through", t.last.Format(time.DateOnly))
	}
	addOn.Name = strings.Join(name, "-")
	return addOn
}

func checkAddOns(addOns []v1.AddOn) error {
	var seats int64
	for _, addOn := range addOns {
		seats += int64(addOn.Seats)
	}
	if len(addOns) > v1.MaxAddOns || seats > maxAddOnSeats {
		return fmt.Errorf("has %d dated seats over %d different terms, and a pool takes at most %d over %d", seats, len(addOns), maxAddOnSeats, v1.MaxAddOns)
	}
	return nil
}
