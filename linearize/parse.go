package linearize

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pepcheck/internal/source"
	"pepcheck/sched/rt/history"
)

// Limits on what Parse reads.
const (
	MaxFileSize   = 1 << 30
	maxRecordSize = 1 << 20
	maxNesting    = 100
	maxErrors     = 20
)

// ErrTooLarge refuses a history of more than MaxFileSize bytes.
var ErrTooLarge = errors.New("the history is larger than 1 GiB")

// A record is the text of one declaration, call or event, and where it starts.
type record struct {
	text   string
	offset int32
	line   int32
}

// A reader holds what the readers of all formats share.
type reader struct {
	history     *History
	diagnostics []source.Diagnostic
}

// Parse reads a history in JSON Lines, a compact recording or one of Jepsen's, which
// it tells apart by their contents. The history is nil if any of the diagnostics is an error.
func Parse(file *source.File) (*History, []source.Diagnostic) {
	compact := history.IsCompact(file.Text)
	if !compact {
		file = withLineFeeds(file)
	}
	r := &reader{history: &History{File: file}}
	first := record{line: 1}
	for first = range r.lines(true) {
		break
	}
	switch {
	case len(file.Text) > MaxFileSize:
		r.fail(record{}, ErrTooLarge)
	case compact:
		r.readCompact()
	case strings.ContainsRune(first.text, 0):
		r.fail(record{}, errNotUTF8)
	case first.text == "":
		r.fail(first, errors.New("the history is empty"))
	case startsEDN().MatchString(file.Text[first.offset:]):
		r.readEDN()
	case first.text[0] != '{' && strings.Contains(file.Text, ":invoke"):
		r.readLog()
	default:
		r.readJSONLines()
	}
	if source.HasErrors(r.diagnostics) {
		return nil, r.diagnostics
	}
	if r.history.Len() == 0 && compact {
		r.reportCompact(source.Warning, "empty-history", "the history has no operations")
	} else if r.history.Len() == 0 {
		r.report(source.Warning, "empty-history", first, "the history has no operations")
	}
	return r.history, r.diagnostics
}

// withLineFeeds ends a line at each carriage return that stands alone, except in JSON
// with line feeds, where it is a space.
func withLineFeeds(file *source.File) *source.File {
	text := file.Text
	if strings.Count(text, "\r") == strings.Count(text, "\r\n") || strings.Contains(strings.TrimSpace(text), "\n") && strings.HasPrefix(strings.TrimLeft(text, " \ufeff"), `{"`) {
		return file
	}
	return &source.File{Path: file.Path, Text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)}
}

// Len is the number of calls in h.
func (h *History) Len() int {
	n := 0
	for _, o := range h.Objects {
		n += len(o.Ops)
	}
	return n
}

// lines yields the lines that are not blank, trimmed, until there are too many
// errors to go on. Those of a recording lose what the recorder had not finished.
func (r *reader) lines(recording bool) iter.Seq[record] {
	return func(yield func(record) bool) {
		offset, number := 0, int32(0)
		for line := range strings.Lines(r.history.File.Text) {
			number++
			text := strings.TrimLeft(line, " \t\r\ufeff")
			shown := text
			if recording {
				shown, _, _ = strings.Cut(text, string(rune(history.Cancel)))
			}
			rec := record{strings.TrimRight(shown, " \t\r\n"), int32(offset + len(line) - len(text)), number}
			if r.gaveUp() || rec.text != "" && !yield(rec) {
				return
			}
			offset += len(line)
		}
	}
}

func (r *reader) gaveUp() bool { return len(r.diagnostics) >= maxErrors }

func (r *reader) report(severity source.Severity, code string, at record, message string) {
	// Pointing at the start keeps a huge line from being underlined.
	span := source.Span{File: r.history.File, Start: at.offset, End: at.offset + int32(min(1, len(at.text)))}
	r.diagnostics = append(r.diagnostics, source.Diagnostic{Severity: severity, Code: code, Span: span, Message: message})
}

func (r *reader) fail(at record, err error) { r.report(source.Error, "history", at, err.Error()) }

// endsFile reports whether not even a line break follows rec.
func (r *reader) endsFile(rec record) bool {
	return !strings.Contains(r.history.File.Text[int(rec.offset)+len(rec.text):], "\n")
}

func (r *reader) cutShort(rec record) {
	r.history.cutShort = fmt.Sprintf("line %d", rec.line)
	r.report(source.Warning, "cut-short", rec, "the last line is cut short; the history is checked without it")
}

var (
	errNotUTF8 = errors.New("the text is not UTF-8")
	errNesting = fmt.Errorf("values are nested more than %d deep", maxNesting)
)

// checkText refuses a record that is too big, or not text.
func checkText(text string) error {
	if len(text) > maxRecordSize {
		return fmt.Errorf("the line is longer than %d KiB", maxRecordSize>>10)
	}
	if !utf8.ValidString(text) {
		return errNotUTF8
	}
	return nil
}

// checkNesting refuses JSON that would take a recursive reader too deep.
func checkNesting(text string) error {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ']' || c == '}':
			depth--
		case c == '[' || c == '{':
			if depth++; depth > maxNesting {
				return errNesting
			}
		}
	}
	return nil
}

// excerpt shortens the user's text for a message, and escapes what a terminal
// would act on.
func excerpt(text string) string {
	const limit = 120
	var b strings.Builder
	for _, c := range text {
		switch {
		case b.Len() >= limit:
			return b.String() + "..."
		case unicode.IsGraphic(c):
			b.WriteRune(c)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	return b.String()
}

func quote(name string) string { return "'" + excerpt(name) + "'" }
