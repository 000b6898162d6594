package reports

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"pepcheck/internal/source"
)

// maxExcerpt is the most columns of a source line that a diagnostic shows.
const maxExcerpt = 160

// diagnostics prints each in the form of the Pepper compiler:
//
//	main.pep:1:5: error: unknown name 'hit'
//	    1 | var n = hit;
//	      |         ^~~
//	      |         hits
func (p *printer) diagnostics(list []source.Diagnostic) {
	for _, d := range list {
		label := bad.of("error:")
		if d.Severity == source.Warning {
			label = caution.of("warning:")
		}
		p.paragraph()
		p.located(d.Span, label, strong.of(codedMessage(&d)), d.Fix)
		for _, note := range d.Notes {
			p.located(note.Span, hint.of("note:"), plain.of(note.Message), "")
		}
		if d.Schedule != "" {
			p.line(strong.of("Replay it: "), plain.of(replayCommand(d.Schedule)))
		}
	}
}

// codedMessage adds to a warning the code that a comment needs to silence it.
func codedMessage(d *source.Diagnostic) string {
	if d.Severity == source.Warning && d.Code != "" {
		return d.Message + " [" + d.Code + "]"
	}
	return d.Message
}

func (p *printer) located(span source.Span, label, message piece, fix string) {
	if !span.IsValid() {
		p.line(label, plain.of(" "), message)
		return
	}
	at := span.Position()
	p.line(strong.of(at.String()+": "), label, plain.of(" "), message)

	before, marked, after := excerpt(span)
	number := fmt.Sprintf("%5d", at.Line)
	margin, lead := faint.of(spaces(len(number))+" | "), plain.of(spaces(width(before)))
	p.line(faint.of(number+" | "), plain.of(before+marked+after))
	p.line(margin, lead, good.of("^"+strings.Repeat("~", max(width(marked)-1, 0))))
	if fix != "" {
		p.line(margin, lead, good.of(fix))
	}
}

// excerpt splits the first line of span into what is before it, in it and
// after it, as they are printed. Of a long line it keeps the part around span.
func excerpt(span source.Span) (before, marked, after string) {
	at := span.Position()
	line := span.File.Line(at.Line)
	start := min(at.Column-1, len(line))
	end := min(start+max(int(span.End-span.Start), 0), len(line))
	before = Visible(untab(strings.TrimPrefix(line[:start], "\uFEFF")))
	marked, after = untab(line[start:end]), untab(line[end:])
	if width(before)+width(marked)+width(after) <= maxExcerpt {
		return before, marked, after
	}
	const part = maxExcerpt / 3
	if excess := width(before) - part; excess > 0 {
		before = runewidth.TruncateLeft(before, excess+1, "…")
	}
	if width(marked) > part {
		return before, clip(marked, part), ""
	}
	return before, marked, clip(after, part)
}
