package licfile

import (
	"cmp"
	"strings"
	"time"

	"seatgate.dev/seatgate/internal/license/textfile"
)

// everyFeature, in RLM's replace list, stands for all of a vendor's products.
const everyFeature = "*"

// replacements records which entries are superseded: by date with SUPERSEDE and RLM's
// replace, and by signature with SUPERSEDE_SIGN.
type replacements struct {
	byDate      map[product]cutoff
	bySignature map[signed]textfile.Position
}

// cutoff voids what was issued before a day.
type cutoff struct {
	textfile.Position
	day time.Time
}

type signed struct {
	product
	signature string
}

func newReplacements() replacements {
	return replacements{map[product]cutoff{}, map[signed]textfile.Position{}}
}

func (r replacements) add(e entry) {
	for _, feature := range e.supersedes() {
		if p := (product{e.vendor, feature}); e.issued.After(r.byDate[p].day) {
			r.byDate[p] = cutoff{e.Position, e.issued}
		}
	}
	for pair := range strings.SplitSeq(e.attributes["SUPERSEDE_SIGN"], ",") {
		if feature, signature, ok := strings.Cut(strings.TrimSpace(pair), ":"); ok {
			r.bySignature[signed{product{e.vendor, feature}, normalize(signature)}] = e.Position
		}
	}
}

// supersedes lists the features whose earlier entries e voids. With no list, that is its own.
func (e entry) supersedes() []string {
	list, ok := e.attributes["SUPERSEDE"]
	if e.keyword == "LICENSE" {
		list, ok = e.attributes["REPLACE"]
		list = strings.ToLower(list)
	}
	if !ok {
		return nil
	}
	return strings.FieldsFunc(cmp.Or(list, e.feature), func(r rune) bool { return r == ' ' || r == ',' })
}

// find returns the line that takes e's place, if one does. An entry with no date is the oldest.
func (r replacements) find(e entry) (textfile.Position, bool) {
	for _, feature := range []string{e.feature, e.parent, everyFeature} {
		p := product{e.vendor, feature}
		if c := r.byDate[p]; c.day.After(e.issued) {
			return c.Position, true
		}
		if at, ok := r.bySignature[signed{p, normalize(e.attributes["SIGN"])}]; ok {
			return at, true
		}
	}
	return textfile.Position{}, false
}
