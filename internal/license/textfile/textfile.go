// Package textfile reads licence files and reports as people save, paste and mail them.
package textfile

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var colourCode = regexp.MustCompile(`\x1b\[[\d;]*[mK]`)

// Position is a line of an input.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return p.File + ":" + strconv.Itoa(p.Line) }

// Errorf returns an error that starts with the position.
func (p Position) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// ReadLines returns the lines of UTF-8 text, or of UTF-16 with a byte-order mark. Each is trimmed,
// with one space between its words.
func ReadLines(name string, r io.Reader, limit int) ([]string, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	// Joined files keep their byte-order marks, mail programs curl quotes, and terminals add colour.
	plain := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "“", `"`, "”", `"`)
	lines := strings.Split(plain.Replace(colourCode.ReplaceAllString(text, "")), "\n")
	for i, line := range lines {
		if strings.ContainsRune(line, 0) {
			return nil, Position{name, i + 1}.Errorf("not text: save it as UTF-8, or as UTF-16 with a byte-order mark")
		}
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return lines, nil
}

// ParseCount reads a number of seats as the vendors' 32-bit counters hold it.
func ParseCount(word string) (int64, bool) {
	n, err := strconv.ParseUint(word, 10, 31)
	return int64(n), err == nil
}

// MatchCounts returns the numbers that the groups of pattern match in text.
func MatchCounts(pattern *regexp.Regexp, text string) (counts []int64, ok bool) {
	groups := pattern.FindStringSubmatch(text)
	if groups == nil {
		return nil, false
	}
	for _, group := range groups[1:] {
		n, ok := ParseCount(group)
		if !ok {
			return nil, false
		}
		counts = append(counts, n)
	}
	return counts, true
}
