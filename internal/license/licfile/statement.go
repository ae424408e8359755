package licfile

import (
	"regexp"
	"strings"

	"seatgate.dev/seatgate/internal/license/textfile"
)

// statement is one entry of a licence file, with its continuation lines joined.
type statement struct {
	textfile.Position
	// words are split at spaces outside quotes, with the quotes removed. The first is the keyword.
	words []string
}

func (s statement) keyword() string { return strings.ToUpper(s.words[0]) }

// fixedWords is how many words a statement has before its attributes, or 0 if word starts none.
func fixedWords(word string) int {
	switch word {
	case "FEATURE", "INCREMENT", "LICENSE":
		return 6
	case "UPGRADE":
		return 7
	case "PACKAGE":
		return 3
	case "SERVER", "HOST", "VENDOR", "DAEMON", "ISV", "USE_SERVER", "CUSTOMER", "FEATURESET":
		return 1
	}
	return 0
}

var (
	// entryShape tells an entry from a sentence that starts with the same word.
	entryShape = regexp.MustCompile(`(?i)^\S+ (\S+ \S+ ([\d.]+ ){1,2}(permanent|\d+-\w+-\d+)( |$)|.*\bCOMPONENTS=)`)
	// attributeShape tells the rest of an entry from a sentence that follows it.
	attributeShape = regexp.MustCompile(`(?i)(^| )\w+=|^((supersede|replace|[[:xdigit:]]{12,}|\w+_(ok|based))( |$))+\\?$`)
)

// joiner gathers lines into statements. Lines that belong to none, such as mail text, are skipped.
type joiner struct {
	statements []statement
	// open is true while the last statement may go on.
	open bool
	// continued is true if the last line ended in a backslash, and backslashes if any line of
	// this statement did.
	continued, backslashes bool
	// closer ends the quote that is open, if one is.
	closer rune
	word   strings.Builder
}

func joinStatements(name string, lines []string) ([]statement, error) {
	var j joiner
	for i, line := range lines {
		if line == "" || (line[0] == '#' && j.closer == 0) {
			continue
		}
		if err := j.add(textfile.Position{File: name, Line: i + 1}, line); err != nil {
			return nil, err
		}
	}
	return j.statements, j.finish()
}

func (j *joiner) last() *statement { return &j.statements[len(j.statements)-1] }

func (j *joiner) add(at textfile.Position, line string) error {
	switch {
	case j.starts(line):
		if err := j.finish(); err != nil {
			return err
		}
		j.statements = append(j.statements, statement{Position: at})
		j.open, j.backslashes = true, false
	case j.closer == 0 && !j.continued && isStrayEntry(line):
		return at.Errorf("this looks like a licence but does not start with a keyword: remove what mail put in front of it, or put # there")
	case !j.continues(line):
		return j.finish()
	}
	return j.scan(at, line)
}

// starts reports whether line begins a statement. RLM allows keywords in any case, but so does mail.
func (j *joiner) starts(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	if fixedWords(strings.ToUpper(first)) == 0 {
		return false
	}
	return (fixedWords(first) > 0 && j.closer == 0) || entryShape.MatchString(line)
}

// isStrayEntry reports whether line is an entry that is quoted in a reply or has a mistyped keyword.
func isStrayEntry(line string) bool {
	return !attributeShape.MatchString(strings.SplitN(line, " ", 2)[0]) && entryShape.MatchString(strings.TrimLeft(line, "> "))
}

func (j *joiner) continues(line string) bool {
	if !j.open {
		return false
	}
	last := j.last()
	return j.continued || j.closer != 0 || len(last.words) < fixedWords(last.keyword()) || attributeShape.MatchString(line)
}

// scan adds the words of line to the last statement.
func (j *joiner) scan(at textfile.Position, line string) error {
	line, j.continued = strings.CutSuffix(line, `\`)
	for _, r := range line {
		j.scanRune(r)
	}
	if !j.continued || !strings.HasSuffix(line, "=") {
		j.scanRune(' ')
	}
	if j.closer != 0 && j.backslashes && !j.continued {
		return at.Errorf("a quote is left open: the line lacks its closing quote or its backslash")
	}
	j.backslashes = j.backslashes || j.continued
	return nil
}

func (j *joiner) scanRune(r rune) {
	switch {
	case j.closer != 0 && r == j.closer:
		j.closer = 0
	case j.closer != 0:
		j.word.WriteRune(r)
	case r == '"':
		j.closer = '"'
	case r == '{' && strings.HasSuffix(j.word.String(), "="):
		j.closer = '}'
	case r == ' ':
		j.endWord()
	default:
		j.word.WriteRune(r)
	}
}

func (j *joiner) endWord() {
	if j.word.Len() > 0 {
		j.last().words = append(j.last().words, j.word.String())
		j.word.Reset()
	}
}

func (j *joiner) finish() error {
	if j.closer != 0 {
		return j.last().Errorf("a quote is left open")
	}
	j.endWord()
	j.open, j.continued = false, false
	return nil
}
