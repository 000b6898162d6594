package reports

import (
	"slices"
	"strconv"

	"pepcheck/reports/result"
)

const (
	columnGap   = 2
	minCell     = 16  // columns kept for a step however narrow the terminal is
	maxName     = 24  // columns of a thread's name in a table
	maxListing  = 400 // steps that a replay lists before it folds repeats
	cycleNotice = "from here on, the steps repeat for ever:"
)

// A layout holds the measurements of the rows that are shown of a run.
type layout struct {
	run     *result.Run
	rows    []row
	threads []string       // those with a step on show, in the order they start
	cells   map[string]int // the width of each one's widest step
	oneFile bool           // so a line number is enough
	numbers int            // width of the column of step numbers
	places  int            // and of the column of lines
}

func newLayout(run *result.Run, rows []row) *layout {
	l := &layout{run: run, rows: rows, cells: map[string]int{}, oneFile: true}
	file := ""
	for s := range l.shown {
		l.cells[s.Thread] = max(l.cells[s.Thread], width(action(s)+remark(s)))
		if file == "" {
			file = s.File
		}
		l.oneFile = l.oneFile && (s.File == file || s.File == "")
	}
	all, _ := threadsOf(&result.Finding{Steps: run.Steps})
	l.threads = slices.DeleteFunc(all, func(name string) bool { return l.cells[name] == 0 })
	l.numbers, l.places = max(len("step"), len(strconv.Itoa(len(run.Steps)))), len("line")
	for s := range l.shown {
		l.places = max(l.places, width(l.place(s)))
	}
	return l
}

func (l *layout) shown(yield func(*result.Step) bool) {
	for _, r := range l.rows {
		if r.hidden == 0 && !yield(&l.run.Steps[r.first]) {
			return
		}
	}
}

func (l *layout) place(s *result.Step) string {
	switch {
	case s.Line == 0:
		return ""
	case l.oneFile:
		return strconv.Itoa(s.Line)
	}
	return shortPlace(s.Location)
}

func (l *layout) margin(number, place string) piece {
	return faint.of("  " + padLeft(number, l.numbers) + "  " + padLeft(place, l.places) + "  ")
}

// columns returns where each thread's column starts, or nil if they do not fit.
// A row has one step, so a step may run on under the threads to its right:
// columns shrink, down to the width of their names, until all steps fit.
func (l *layout) columns(room int) map[string]int {
	for most := room; most >= 0; most-- {
		starts := make(map[string]int, len(l.threads))
		at, fits := 0, true
		for _, name := range l.threads {
			starts[name] = at
			heading := min(width(name), maxName)
			if fits = at+max(l.cells[name], heading) <= room; !fits {
				break
			}
			at += max(min(l.cells[name], most), heading) + columnGap
		}
		if fits {
			return starts
		}
	}
	return nil
}

// nameWidth returns the width of a column that names the thread of each step.
func (l *layout) nameWidth() int {
	widest := len("thread")
	for _, name := range l.threads {
		widest = max(widest, width(name))
	}
	return min(widest, maxName)
}

// table prints a run in a screenful, with a column for each thread where they
// fit, and with the thread's name before each step where they do not.
func (p *printer) table(f *result.Finding) {
	if len(f.Steps) == 0 {
		return
	}
	limit := screenful
	if f.Causes != nil {
		limit = screenful * 3 / 4 // they have had the rest
	}
	l := newLayout(f.Run(), rowsOf(f, limit))
	margin := l.margin("step", "line")
	room := p.room() - width(margin.text)
	starts := l.columns(room)
	p.paragraph()
	if starts == nil {
		names := l.nameWidth()
		p.line(margin, faint.of("thread"))
		p.rows(l, func(s *result.Step) []piece {
			return append([]piece{threadCell(s, names)}, stepCell(s, room-names-columnGap)...)
		})
		return
	}
	heading := ""
	for _, name := range l.threads {
		heading = padRight(heading, starts[name]) + clip(name, maxName)
	}
	p.line(margin, strong.of(heading))
	p.rows(l, func(s *result.Step) []piece {
		return append([]piece{plain.of(spaces(starts[s.Thread]))}, stepCell(s, room)...)
	})
}

// listing prints a run step by step with the source lines, and then all of its
// output. It folds repeats in a long run, but leaves nothing else out.
func (p *printer) listing(run *result.Run) {
	rows := unfolded(0, min(len(run.Steps), maxListing))
	if len(run.Steps) > maxListing {
		f, split := newFolder(run.Steps, true), len(run.Steps)-run.Cycle
		rows = f.fold(f.fold(nil, 0, split), split, len(run.Steps))
	}
	if len(rows) > 0 {
		p.sourceRows(newLayout(run, rows))
	}
	p.output(run.Output, len(run.Output))
}

func (p *printer) sourceRows(l *layout) {
	margin, names := l.margin("step", "line"), l.nameWidth()
	room := p.room() - width(margin.text) - names - columnGap
	if !p.wrap {
		room = 2 * maxExcerpt
	}
	cell := 0
	for _, w := range l.cells {
		cell = max(cell, min(w, room/2))
	}
	p.paragraph()
	p.line(margin, faint.of("thread"))
	p.rows(l, func(s *result.Step) []piece {
		pieces := append([]piece{threadCell(s, names)}, stepCell(s, room)...)
		used := width(action(s) + remark(s))
		left := room - max(used, cell) - len("  | ")
		if code := p.files.code(s.Location); code != "" && left >= minCell/2 {
			pieces = append(pieces, faint.of(spaces(cell-used)+"  | "+clip(code, left)))
		}
		return pieces
	})
}

func threadCell(s *result.Step, columns int) piece {
	return strong.of(padRight(clip(s.Thread, columns), columns+columnGap))
}

func stepCell(s *result.Step, room int) []piece {
	look := plain
	if s.Op == "fail" {
		look = bad
	}
	mark := remark(s)
	return []piece{look.of(clip(action(s), max(room-width(mark), minCell))), caution.of(mark)}
}

func (p *printer) rows(l *layout, cells func(*result.Step) []piece) {
	steps := l.run.Steps
	blank := l.margin("", "")
	for _, r := range l.rows {
		if l.run.Cycle > 0 && r.first == len(steps)-l.run.Cycle {
			p.line(plain.of("  "), caution.of(cycleNotice))
		}
		if r.hidden > 0 {
			p.wrapped(faint.of(blank.text+"... "), hiddenSteps(steps, r))
			continue
		}
		s := &steps[r.first]
		p.line(append([]piece{l.margin(strconv.Itoa(r.first+1), l.place(s))}, cells(s)...)...)
	}
}

// hiddenSteps says what a row stands for.
func hiddenSteps(steps []result.Step, r row) string {
	if r.period == 0 {
		return count(r.hidden, "step") + " not shown"
	}
	text := count(r.hidden/r.period, "more round") + " like the "
	if r.period == 1 {
		text += "step above"
	} else {
		text += count(r.period, "step") + " above"
	}
	threads, differ := map[string]bool{}, false
	for i := r.first; i < r.end(); i++ {
		threads[steps[i].Thread] = true
		differ = differ || steps[i].Thread != steps[i-r.period].Thread
	}
	if differ {
		text += ", in " + count(len(threads), "thread")
	}
	return text
}
