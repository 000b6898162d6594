package reports

import (
	"fmt"
	"path/filepath"
	"strconv"

	"pepcheck/reports/result"
)

const maxCauseCell = 44 // columns of a step in a cause

// causeSentence says what a cause is, and what the passing run does instead.
func causeSentence(c *result.Cause) string {
	switch c.Kind {
	case result.ByOrder:
		return c.Message + "; a run passes in which the last step here comes sooner"
	case result.ByChoice:
		return c.Message + "; a run passes in which this goes another way"
	}
	return c.Message
}

// causeText says what happens at a step of a cause, and returns the line that shows it best.
func causeText(kind result.CauseKind, s *result.CauseStep) (number, text string, at result.Location) {
	number, text, at = strconv.Itoa(s.Number), action(&s.Step)+remark(&s.Step), s.Location
	switch {
	case kind == result.ByLines && s.TimesPassing == 0:
		number, text = "", count(s.Times, "time")+", against none"
	case kind == result.ByLines:
		number, text = "", fmt.Sprintf("%s, against %d", count(s.Times, "time"), s.TimesPassing)
	case s.Number == 0:
		number = "next"
	}
	if s.Caller != nil {
		at = *s.Caller
	}
	return number, text, at
}

func shortPlace(at result.Location) string {
	if at.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", filepath.Base(at.File), at.Line)
}

// causes prints the steps that decide a bug, each with its source line. That
// goes under the step if the two do not fit side by side.
func (p *printer) causes(causes []result.Cause) {
	if len(causes) == 0 {
		return
	}
	numbers, threads, cells, places := len("next"), 0, 0, 0
	for _, c := range causes {
		for i := range c.Steps {
			number, text, at := causeText(c.Kind, &c.Steps[i])
			numbers, threads = max(numbers, len(number)), max(threads, min(width(c.Steps[i].Thread), maxName))
			cells, places = max(cells, min(width(text), maxCauseCell)), max(places, width(shortPlace(at)))
		}
	}
	p.paragraph()
	p.line(strong.of("What decides it:"))
	for _, c := range causes {
		p.wrapped(plain.of("  - "), causeSentence(&c)+":")
		for i := range c.Steps {
			number, text, at := causeText(c.Kind, &c.Steps[i])
			margin := faint.of("    " + padLeft(number, numbers) + "  ")
			step := []piece{margin, threadCell(&c.Steps[i].Step, threads), plain.of(padRight(clip(text, cells), cells+columnGap))}
			if c.Kind == result.ByLines { // the count is of all threads
				step[1] = plain.of(spaces(width(step[1].text)))
			}
			room, code := 2*maxExcerpt, p.files.code(at)
			if p.wrap {
				room = p.room() - width(margin.text) - threads - cells - 2*columnGap
			}
			if room < places+2*minCell {
				p.line(step...)
				step, room = []piece{plain.of(spaces(width(margin.text) + columnGap))}, p.room()-width(margin.text)-columnGap
			}
			source := padRight(shortPlace(at), places)
			if code != "" {
				source += " | " + code
			}
			p.line(append(step, faint.of(clip(source, room)))...)
		}
	}
}
