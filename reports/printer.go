package reports

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
)

const (
	defaultWidth = 100 // without a terminal
	minWidth     = 40
	tabWidth     = 4
)

// A style is the look of a piece of text on a colour terminal.
type style []color.Attribute

var (
	plain   style
	strong  = style{color.Bold}
	faint   = style{color.Faint}
	bad     = style{color.Bold, color.FgRed}
	good    = style{color.Bold, color.FgGreen}
	caution = style{color.Bold, color.FgYellow}
	hint    = style{color.Bold, color.FgCyan}
)

// A piece is text in one style. The text is not yet safe to print.
type piece struct {
	style style
	text  string
}

func (s style) of(text string) piece { return piece{s, text} }

// A printer writes lines for a terminal.
type printer struct {
	out     *bufio.Writer // keeps the first error for flush
	opts    Options
	wrap    bool // only for a terminal: in a log, a sentence stays on one line to be searched for
	indent  string
	started bool // a line has been written
	gap     bool // a blank line is owed before the next
	files   sources
}

func newPrinter(w io.Writer, opts Options) *printer {
	wrap := opts.Width > 0
	if !wrap {
		opts.Width = defaultWidth
	}
	opts.Width = max(opts.Width, minWidth)
	return &printer{out: bufio.NewWriter(w), opts: opts, wrap: wrap}
}

func (p *printer) flush() error { return p.out.Flush() }

// asText returns what print writes, without colour.
func asText(print func(*printer)) string {
	var text strings.Builder
	p := newPrinter(&text, Options{})
	print(p)
	_ = p.flush() // a Builder does not fail
	return text.String()
}

// paragraph separates the next line from what came before it, if anything did.
func (p *printer) paragraph() { p.gap = p.started }

// line prints one line. All text passes through here, and so through Visible.
func (p *printer) line(pieces ...piece) {
	var b strings.Builder
	if p.gap {
		b.WriteByte('\n')
	}
	p.started, p.gap = true, false
	b.WriteString(p.indent)
	for _, piece := range pieces {
		text := Visible(piece.text)
		if p.opts.Color && len(piece.style) > 0 && text != "" {
			c := color.New(piece.style...)
			c.EnableColor()
			text = c.Sprint(text)
		}
		b.WriteString(text)
	}
	_, _ = p.out.WriteString(strings.TrimRight(b.String(), " ") + "\n")
}

// wrapped prints a sentence after a label, continuing it under its first word.
func (p *printer) wrapped(label piece, text string) {
	room := p.room() - width(label.text)
	var words []string
	used := 0
	for word := range strings.SplitSeq(text, " ") {
		if p.wrap && used > 0 && used+width(word) > room {
			p.line(label, plain.of(strings.Join(words, " ")))
			label, words, used = plain.of(spaces(width(label.text))), nil, 0
		}
		words = append(words, word)
		used += width(word) + 1
	}
	p.line(label, plain.of(strings.Join(words, " ")))
}

// room returns the columns that a line has after the indent.
func (p *printer) room() int { return p.opts.Width - len(p.indent) }

// Visible returns text with everything that could steer a terminal, or reorder
// what is on it, written as an escape sequence of a string literal.
func Visible(text string) string {
	if !strings.ContainsFunc(text, invisible) {
		return text
	}
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if invisible(r) {
			quoted := strconv.Quote(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

func invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return r == utf8.RuneError || r == '\uFEFF' ||
		unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point)
}

// width returns the columns that text takes once it is printed.
func width(text string) int { return runewidth.StringWidth(Visible(text)) }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func padRight(text string, columns int) string { return text + spaces(columns-width(text)) }

func padLeft(text string, columns int) string { return spaces(columns-width(text)) + text }

// clip shortens text to at most the given columns.
func clip(text string, columns int) string {
	return runewidth.Truncate(Visible(text), max(columns, 1), "…")
}

// untab replaces each tab with spaces. Tabs have a fixed width, so that a part
// of a line can be measured without the rest.
func untab(text string) string { return strings.ReplaceAll(text, "\t", spaces(tabWidth)) }

// sources finds the user's files by path.
type sources map[string]*source.File

func sourcesOf(r *result.Report) sources {
	files := make(sources, len(r.Files))
	for _, f := range r.Files {
		files[f.Path] = f
	}
	return files
}

// code returns the line at a location without its indentation, or "".
func (s sources) code(at result.Location) string {
	f := s[at.File]
	if f == nil {
		return ""
	}
	return untab(strings.TrimSpace(f.Line(at.Line)))
}
