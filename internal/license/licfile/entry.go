package licfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"seatgate.dev/seatgate/internal/license/textfile"
)

// The longest names that a SeatPool can record.
const (
	maxFeatureLength = 253
	maxVendorLength  = 63
)

// product is a feature of one vendor. Two vendors may use one name.
type product struct{ vendor, feature string }

// entry is a FEATURE, INCREMENT, LICENSE or PACKAGE line.
type entry struct {
	textfile.Position
	product
	// keyword is LICENSE for all of RLM's entries.
	keyword string
	version string
	seats   int64
	// unusable says why the entry has no seats to share, if it has none.
	unusable string
	// starts, lastDay and issued are days, or zero if there is none.
	starts, lastDay, issued time.Time
	// attributes has its keys in upper case.
	attributes map[string]string
	// parent is the package that the entry is a component of, if any.
	parent string
}

// parseEntry reads "FEATURE feature vendor version expiry count ...", where RLM puts the vendor first.
func parseEntry(s statement, rlm bool) (entry, error) {
	if len(s.words) < fixedWords(s.keyword()) {
		return entry{}, s.Errorf("%s needs two names, a version, an expiry date and a count; put # in front if this is no licence", s.keyword())
	}
	e := entry{Position: s.Position, keyword: s.keyword(), product: product{s.words[2], s.words[1]}, version: s.words[3]}
	if rlm {
		e.keyword, e.product = "LICENSE", product{strings.ToLower(s.words[1]), strings.ToLower(s.words[2])}
	}
	var err error
	if e.lastDay, err = parseDay(s.words[4]); err != nil {
		return e, s.Errorf("the expiry date %w", err)
	}
	if err := cmp.Or(e.check(), e.readAttributes(s.words[6:]), e.readCount(s.words[5])); err != nil {
		return e, s.Errorf("%w", err)
	}
	return e, nil
}

func (p product) check() error {
	if p.feature == "" || len(p.feature) > maxFeatureLength || len(p.vendor) > maxVendorLength {
		return fmt.Errorf("a feature's name must have 1 to %d characters, and a vendor's at most %d", maxFeatureLength, maxVendorLength)
	}
	return nil
}

func (e *entry) readCount(word string) error {
	seats, isNumber := textfile.ParseCount(word)
	switch word = strings.ToLower(word); {
	case word == "uncounted", isNumber && seats == 0:
		e.unusable = "uncounted"
	case word == "single":
		e.unusable = "node-locked"
	case word == "meter":
		e.unusable = "metered"
	case strings.HasPrefix(word, "token"):
		e.unusable = "token-based: it draws on other products"
	case !isNumber:
		return fmt.Errorf("the count %.20q is neither a whole number below 2147483648 nor \"uncounted\"", word)
	case isNodeLocked(e.attributes["HOSTID"]):
		e.unusable = "node-locked"
	}
	e.seats = seats
	return nil
}

// isNodeLocked reports whether a host ID ties a licence to some machines. ID= is a serial number.
func isNodeLocked(hostID string) bool {
	hostID = strings.ToUpper(hostID)
	return hostID != "" && hostID != "ANY" && hostID != "DEMO" && !strings.HasPrefix(hostID, "ID=")
}

func (e *entry) readAttributes(words []string) (err error) {
	e.attributes = map[string]string{}
	for _, word := range words {
		if fixedWords(word) > 1 {
			return fmt.Errorf("%s stands inside another entry: start it on a line of its own", word)
		}
		key, value, _ := strings.Cut(word, "=")
		e.attributes[strings.ToUpper(key)] = strings.TrimSpace(value)
	}
	if e.starts, err = parseDay(e.attributes["START"]); err != nil {
		return fmt.Errorf("the start date %w", err)
	}
	if e.issued, err = parseDay(cmp.Or(e.attributes["ISSUED"], e.attributes["START"])); err != nil {
		return fmt.Errorf("the issue date %w", err)
	}
	return nil
}

// parseDay reads a date in UTC. It is zero for one that never comes: "permanent" or the year 0.
func parseDay(word string) (time.Time, error) {
	parts := strings.Split(word, "-")
	yearZero := len(parts) == 3 && len(parts[0]) <= 2 && parts[2] != "" && strings.Trim(parts[2], "0") == ""
	if word == "" || yearZero || strings.EqualFold(word, "permanent") {
		return time.Time{}, nil
	}
	for _, layout := range []string{"2-Jan-2006", "2006-1-2"} {
		if day, err := time.Parse(layout, word); err == nil && day.Year() > 1 {
			return day, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.20q is not a date such as 31-dec-2027 or 2027-12-31, nor \"permanent\"", word)
}

// identity is equal for two copies of one signed entry, however they were wrapped or annotated.
func (e entry) identity() string {
	parts := []string{e.keyword, e.vendor, e.feature, e.version, e.lastDay.String(), fmt.Sprint(e.seats)}
	for _, key := range slices.Sorted(maps.Keys(e.attributes)) {
		if !isUnsigned(key) {
			parts = append(parts, key, normalize(e.attributes[key]))
		}
	}
	return strings.Join(parts, "\x00")
}

// isUnsigned reports whether a customer may edit an attribute and keep the licence valid.
func isUnsigned(key string) bool {
	return strings.HasPrefix(key, "_") || strings.HasSuffix(key, "_INFO") || key == "SORT" || key == "CK"
}

// normalize makes a value the same wherever it was wrapped.
func normalize(value string) string {
	return strings.ToUpper(strings.ReplaceAll(value, " ", ""))
}
