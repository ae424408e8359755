package licfile

import (
	"slices"
	"time"

	"seatgate.dev/seatgate/internal/license/textfile"
)

// counter applies the vendors' rules for which entries count on a day.
type counter struct {
	day      time.Time
	replaced replacements
	// features is where each product's first counted FEATURE line stands.
	features map[product]textfile.Position
	notes    []Note
}

// count returns the entries that have floating seats on day or later, and notes on the rest.
func (f *Files) count(day time.Time) (map[product][]entry, []Note, error) {
	c := counter{day: day, replaced: newReplacements(), features: map[product]textfile.Position{}, notes: slices.Clone(f.notes)}
	entries := c.distinct(f.entries)
	for _, e := range entries {
		c.replaced.add(e)
	}
	entries, err := c.openPackages(entries, f.packages)
	if err != nil {
		return nil, nil, err
	}
	counted := map[product][]entry{}
	for _, e := range entries {
		if reason := c.whyLeftOut(e); reason != "" {
			c.notes = append(c.notes, e.leftOut(reason))
		} else {
			counted[e.product] = append(counted[e.product], e)
		}
	}
	return counted, c.notes, nil
}

// distinct drops the copies of an entry, which a server counts once.
func (c *counter) distinct(entries []entry) []entry {
	seen := make(map[string]textfile.Position, len(entries))
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		identity := e.identity()
		first, isCopy := seen[identity]
		if isCopy {
			c.notes = append(c.notes, e.leftOut("a duplicate of "+first.String()))
		} else {
			seen[identity] = e.Position
		}
		return isCopy
	})
}

// whyLeftOut says why e adds no seats, or is empty. Entries must come in the order of the files.
func (c *counter) whyLeftOut(e entry) string {
	if by, ok := c.replaced.find(e); ok {
		return "superseded by " + by.String()
	}
	if !e.lastDay.IsZero() && e.lastDay.Before(c.day) {
		return "expired after " + e.lastDay.Format(time.DateOnly)
	}
	if !e.lastDay.IsZero() && e.lastDay.Before(e.starts) {
		return "it expires before it starts"
	}
	if e.keyword == "FEATURE" && e.seats > 0 {
		if first, ok := c.features[e.product]; ok {
			return "only the first counted FEATURE line is served, at " + first.String()
		}
		c.features[e.product] = e.Position
	}
	return e.unusable
}
