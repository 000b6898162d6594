package linearize

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"pepcheck/reports"
	"pepcheck/reports/result"
)

const (
	// maxDrawn bounds the calls on a timeline.
	maxDrawn = 200
	// drawTime bounds the search for the orders that a timeline shows.
	drawTime = time.Second
)

// A picture is calls to draw.
type picture struct {
	object *Object
	start  State
	ops    []*Op
	fault  *Violation // if ops show one
	cut    *Op        // the first call that is left out after ops, if any

	// What porcupine must find of ops for its orders to be drawn. It marks as an error
	// each call that an order stops at, even if it only ran out of time there.
	expected porcupine.CheckResult
}

// WriteHTML writes a self-contained page under the verdict of report, which is out's. It
// draws the first violation's window, or the start of the first undecided object, or
// that of h's longest.
func (out Outcome) WriteHTML(w io.Writer, h *History, report *result.Report) error {
	p := out.picture(h)
	page := reports.HistoryPage{Report: report}
	if len(p.ops) > 0 {
		page.Caption = fmt.Sprintf("%d of the %d calls on %s", len(p.ops), len(p.object.Ops), quote(p.object.Name))
		if err := p.draw(&page); err != nil {
			return err
		}
	}
	return reports.WriteHistoryHTML(w, &page)
}

func (out Outcome) picture(h *History) picture {
	if len(out.Violations) > 0 {
		v := out.Violations[0]
		p := picture{object: v.Object, start: v.Start, ops: v.nearCulprit(maxDrawn), fault: v}
		if len(p.ops) == len(v.Window) {
			p.expected = porcupine.Illegal
		}
		return p
	}
	p := picture{object: &Object{}, expected: porcupine.Ok}
	if len(out.Undecided) > 0 {
		p = picture{object: out.Undecided[0].Object}
	} else if len(h.Objects) > 0 {
		p.object = slices.MaxFunc(h.Objects, func(a, b *Object) int { return cmp.Compare(len(a.Ops), len(b.Ops)) })
	}
	p.start, p.ops = p.object.Model.Start(), slices.Concat(partition(p.object)...)
	sortByCall(p.ops)
	if len(p.ops) > maxDrawn {
		p.ops, p.cut = p.ops[:maxDrawn], p.ops[maxDrawn]
	}
	return p
}

// draw has porcupine lay out the calls by their spans, which keep one client's apart
// even if their times are equal.
//
// Porcupine's page inserts states and metadata as HTML, so those are escaped
// here; it inserts descriptions and annotations as text.
func (p picture) draw(page *reports.HistoryPage) error {
	m, t := p.object.Model, newTimeline(p.ops)
	spans := t.rank().spans
	rows, names := rowsOf(p.ops, spans)
	history := make([]porcupine.Operation, len(p.ops))
	var notes []porcupine.Annotation
	for i, op := range p.ops {
		history[i] = porcupine.Operation{
			ClientId: rows[i], Input: op, Call: int64(spans[i].from), Return: int64(spans[i].to),
			Metadata: "client " + excerpt(op.Client) + ", line " + strconv.Itoa(int(op.Line)),
		}
		times := [2]string{strconv.FormatInt(op.Call, 10), strconv.FormatInt(op.Return, 10)}
		if op.Pending {
			times[1] = "never"
		}
		page.Times = append(page.Times, times)
		if p.fault != nil && op == p.fault.Culprit {
			notes = append(notes, porcupine.Annotation{Tag: "fault", Start: history[i].Call, End: history[i].Return, Description: p.fault.Reason, Details: p.fault.String()})
		}
		if slices.ContainsFunc(t.before(callID(i)), func(b callID) bool { return spans[b].to > spans[i].from }) {
			p.expected = "" // porcupine might put these two out of turn
		}
	}
	ordered := p.expected != ""
	model := porcupine.Model{
		Init: func() any { return p.start },
		Step: func(state, input, _ any) (bool, any) {
			op := input.(*Op)
			next, ok := m.Step(state.(State), op)
			// A call that outlasts the part drawn may owe its outcome to one left out.
			return ordered && (ok || p.cut != nil && op.Return >= p.cut.Call), next
		},
		DescribeOperation:         func(op, _ any) string { return excerpt(op.(*Op).String()) },
		DescribeState:             func(state any) string { return html.EscapeString(excerpt(m.Describe(state.(State)))) },
		DescribeOperationMetadata: func(text any) string { return html.EscapeString(text.(string)) },
	}
	found, info := porcupine.CheckOperationsVerbose(model, history, drawTime)
	if ordered && found != p.expected {
		ordered = false
		_, info = porcupine.CheckOperationsVerbose(model, history, drawTime)
	}
	info.AddAnnotations(notes)
	var drawing strings.Builder
	err := porcupine.Visualize(model, info, &drawing)
	page.Drawing, page.Ordered, page.Rows = drawing.String(), ordered, names
	return err
}

// rowsOf gives each call a row, and each row a name. A client has as many rows as it
// takes to keep its calls from hiding each other.
func rowsOf(ops []*Op, spans []span) (rows []int, names []string) {
	rows = make([]int, len(ops))
	for _, client := range clientsOf(ops) {
		var ends []tick // of the client's rows
		for i, op := range ops {
			if op.Client != client {
				continue
			}
			free := slices.IndexFunc(ends, func(end tick) bool { return end < spans[i].from })
			if free < 0 {
				free, ends = len(ends), append(ends, 0)
			}
			rows[i], ends[free] = len(names)+free, spans[i].to
		}
		names = append(names, slices.Repeat([]string{"client " + excerpt(client)}, len(ends))...)
	}
	return rows, names
}

// clientsOf lists clients by length and then by name, which puts numbers in order.
func clientsOf(ops []*Op) []string {
	clients := map[string]bool{}
	for _, op := range ops {
		clients[op.Client] = true
	}
	return slices.SortedFunc(maps.Keys(clients), func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
}
