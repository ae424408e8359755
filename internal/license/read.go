package license

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"seatgate.dev/seatgate/internal/license/textfile"
)

const maxStatusBytes = 64 << 20

var failure = regexp.MustCompile(`(?i)^error\b|^cannot |: cannot |is not running|is down|not responding`)

// Format is one vendor's status report.
type Format struct {
	// Command is what prints the report.
	Command string
	// NewReader returns a reader that adds the features it finds to status.
	NewReader func(status *Status) LineReader
}

// LineReader reads one vendor's report, a line at a time.
type LineReader interface {
	// ReadLine reports whether it recognised the line. If not, the next format is tried.
	ReadLine(at textfile.Position, line string) bool
}

// ReadStatus reads a report in one of the formats, or several reports one after another. One that
// lists no feature is an error, since its counts are unknown rather than zero.
func ReadStatus(name string, r io.Reader, formats []Format) (*Status, error) {
	lines, err := textfile.ReadLines(name, r, maxStatusBytes)
	if err != nil {
		return nil, err
	}
	switch status := parseStatus(name, lines, formats); {
	case len(status.Features) > 0:
		return status, nil
	case len(status.Failures) > 0:
		return nil, fmt.Errorf("the licence server did not answer: %s", status.Failures[0])
	default:
		return nil, fmt.Errorf("%s lists no features, so their use is unknown: it must be the output of %s", name, commands(formats))
	}
}

func parseStatus(name string, lines []string, formats []Format) *Status {
	status := &Status{}
	readers := make([]LineReader, len(formats))
	for i, format := range formats {
		readers[i] = format.NewReader(status)
	}
	for i, line := range lines {
		at := textfile.Position{File: name, Line: i + 1}
		recognises := func(reader LineReader) bool { return reader.ReadLine(at, line) }
		if line != "" && !slices.ContainsFunc(readers, recognises) && failure.MatchString(line) {
			status.Failures = append(status.Failures, fmt.Sprintf("%s: %.200s", at, line))
		}
	}
	return status
}

func commands(formats []Format) string {
	all := make([]string, len(formats))
	for i, format := range formats {
		all[i] = format.Command
	}
	return strings.Join(all, " or ")
}
