// Package licensetest has what the tests of every licence reader share.
package licensetest

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Fixture returns the text of a file.
func Fixture(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// WantError fails the test unless err has want in its message.
func WantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

// WaysToSave are the changes that editors, terminals and mail make to a text. None changes its meaning.
func WaysToSave(t *testing.T) map[string]func(string) string {
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	encode := func(e encoding.Encoding) func(string) string {
		return func(s string) string {
			encoded, err := e.NewEncoder().String(s)
			if err != nil {
				t.Error(err)
			}
			return encoded
		}
	}
	return map[string]func(string) string{
		"Windows line ends":   replace("\n", "\r\n"),
		"old Mac line ends":   replace("\n", "\r"),
		"double spacing":      replace("\n", "\r\r\n"),
		"trailing spaces":     replace("\n", " \t\n"),
		"no-break spaces":     replace(" ", "\u00a0"),
		"curled quotes":       replace(`="`, "=“", `"`, "”"),
		"colour codes":        replace("\n", "\x1b[0m\n\x1b[1;31m"),
		"no backslashes":      replace("\\\n", "\n"),
		"no indents":          replace("\n\t\t", "\n", "\n\t", "\n", "\n  ", "\n"),
		"dates in upper case": replace("-jan-", "-JAN-", "-mar-", "-Mar-", "permanent", "PERMANENT"),
		"no last line end":    strings.TrimSpace,
		"UTF-8 with a mark":   encode(unicode.UTF8BOM),
		"UTF-16LE":            encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":            encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"Windows-1252":        encode(charmap.Windows1252),
		"mail around it": func(s string) string {
			return "Subject: your \"order\n\nLicense keys are below.\nFeature requests are welcome.\n" + s + "Please replace the old 3.5\" disk.\n"
		},
	}
}

// endless is an input that never ends. It counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

// WantLimit fails the test unless read refuses an endless input one byte past the limit.
func WantLimit(t *testing.T, mebibytes int, read func(name string, r io.Reader) error) {
	t.Helper()
	var input endless
	WantError(t, read("f", &input), fmt.Sprintf("f is larger than the limit of %d MiB", mebibytes))
	if input.read != mebibytes<<20+1 {
		t.Errorf("read %d bytes, want one more than the limit", input.read)
	}
}
