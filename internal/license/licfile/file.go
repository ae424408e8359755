// Package licfile turns the licence files of FlexNet and RLM into pools. RLM took over FlexNet's
// grammar, down to its FEATURE and UPGRADE lines, so one reader serves both.
package licfile

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"seatgate.dev/seatgate/internal/license/textfile"
)

const maxFileBytes = 16 << 20

// Files is the content of some licence files, which count together as they would on one server.
// The zero value is empty.
type Files struct {
	entries  []entry
	packages []bundle
	notes    []Note
}

// Note says what became of a line that is not counted as it stands.
type Note struct {
	textfile.Position
	Feature string
	Text    string
}

func (n Note) String() string { return fmt.Sprintf("%s: %s: %s", n.Position, n.Feature, n.Text) }

func (e entry) leftOut(reason string) Note {
	return Note{e.Position, e.feature, "left out: " + reason}
}

// Read adds a FlexNet or RLM licence file. Errors and notes call it name.
func (f *Files) Read(name string, r io.Reader) error {
	lines, err := textfile.ReadLines(name, r, maxFileBytes)
	if err != nil {
		return err
	}
	statements, err := joinStatements(name, lines)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(statements, func(s statement) bool { return fixedWords(s.keyword()) > 1 }) {
		return fmt.Errorf("%s is no licence file: it has no FEATURE, INCREMENT or LICENSE line", name)
	}
	isvs := declaredISVs(statements)
	for _, s := range statements {
		if err := f.add(s, isRLM(s, isvs)); err != nil {
			return err
		}
	}
	return nil
}

func (f *Files) add(s statement, rlm bool) error {
	switch s.keyword() {
	case "FEATURE", "INCREMENT", "LICENSE":
		e, err := parseEntry(s, rlm)
		f.entries = append(f.entries, e)
		return err
	case "PACKAGE":
		b, err := parseBundle(s)
		f.packages = append(f.packages, b)
		return err
	case "UPGRADE":
		return f.addUpgrade(s, rlm)
	}
	return nil
}

func (f *Files) addUpgrade(s statement, rlm bool) error {
	if len(s.words) < fixedWords("UPGRADE") {
		return s.Errorf("UPGRADE needs two names, two versions, an expiry date and a count; put # in front if this is no licence")
	}
	s.words = slices.Delete(s.words, 3, 4) // Without the old version it reads like any entry.
	s.words[0] = "INCREMENT"
	e, err := parseEntry(s, rlm)
	f.notes = append(f.notes, e.leftOut("UPGRADE changes the version of seats and adds none"))
	return err
}

func declaredISVs(statements []statement) map[string]bool {
	isvs := map[string]bool{}
	for _, s := range statements {
		if s.keyword() == "ISV" && len(s.words) > 1 {
			isvs[strings.ToLower(s.words[1])] = true
		}
	}
	return isvs
}

// isRLM tells the vendors apart. Both have FEATURE and UPGRADE, with the names the other way round.
func isRLM(s statement, isvs map[string]bool) bool {
	if s.keyword() == "FEATURE" || s.keyword() == "UPGRADE" {
		signed := slices.ContainsFunc(s.words, func(word string) bool { return strings.HasPrefix(strings.ToLower(word), "sig=") })
		return signed || (len(s.words) > 1 && isvs[strings.ToLower(s.words[1])])
	}
	return s.keyword() == "LICENSE"
}
