package linearize

import (
	"html"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/anishathalye/porcupine"
)

const (
	// maxDrawn bounds the calls on a timeline.
	maxDrawn = 200
	// drawTime bounds the search for the orders that a timeline shows.
	drawTime = time.Second
)

// WriteHTML draws a self-contained timeline of the first violation's window or,
// if there is none, of the start of h's longest object.
func (out Outcome) WriteHTML(w io.Writer, h *History) error {
	if len(out.Violations) > 0 {
		v := out.Violations[0]
		ops := v.nearCulprit(maxDrawn)
		note := porcupine.Annotation{
			Tag: "fault", Start: v.Culprit.Call, End: v.Culprit.Return,
			Description: v.Reason, Details: v.String(), BackgroundColor: "#fcc",
		}
		return draw(w, v.Object.Model, v.Start, ops, len(ops) == len(v.Window), note)
	}
	longest := &Object{}
	for _, o := range h.Objects {
		if len(o.Ops) > len(longest.Ops) {
			longest = o
		}
	}
	ops := slices.Concat(partition(longest)...)
	sortByCall(ops)
	if len(ops) > maxDrawn {
		// A call that outlasts the part drawn may owe its outcome to one left out.
		cut := ops[maxDrawn].Call
		ops = ops[:maxDrawn]
		for i, op := range ops {
			if op.Return >= cut {
				open := *op
				open.Pending, ops[i] = true, &open
			}
		}
	}
	return draw(w, longest.Model, longest.Model.Start(), ops, true)
}

// draw shows ops and, if they are a history of their own, the longest legal orders.
//
// Porcupine's page inserts states and metadata as HTML, so those are escaped
// here; it inserts descriptions and annotations as text.
func draw(w io.Writer, m Model, start State, ops []*Op, whole bool, notes ...porcupine.Annotation) error {
	model := porcupine.Model{
		Init: func() any { return start },
		Step: func(state, op, _ any) (bool, any) {
			next, ok := m.Step(state.(State), op.(*Op))
			return ok && whole, next
		},
		DescribeOperation:         func(op, _ any) string { return excerpt(op.(*Op).String()) },
		DescribeState:             func(state any) string { return html.EscapeString(excerpt(m.Describe(state.(State)))) },
		DescribeOperationMetadata: func(text any) string { return html.EscapeString(text.(string)) },
	}
	history, rows := operations(ops), clientRows(ops)
	for i, op := range ops {
		history[i].ClientId = rows[op.Client]
		history[i].Metadata = "client " + excerpt(op.Client) + ", line " + strconv.Itoa(int(op.Line))
	}
	_, info := porcupine.CheckOperationsVerbose(model, history, drawTime)
	info.AddAnnotations(notes)
	return porcupine.Visualize(model, info, w)
}

// clientRows gives each client a row. Porcupine labels rows by their number, so
// clients keep their own if all of them are small numbers.
func clientRows(ops []*Op) map[string]int {
	const maxRow = 32
	rows, numbered := map[string]int{}, true
	for _, op := range ops {
		n, err := strconv.Atoi(op.Client)
		rows[op.Client], numbered = n, numbered && err == nil && n >= 0 && n < maxRow
	}
	if !numbered {
		for i, client := range slices.Sorted(maps.Keys(rows)) {
			rows[client] = i
		}
	}
	return rows
}

func operations(ops []*Op) []porcupine.Operation {
	out := make([]porcupine.Operation, len(ops))
	for i, op := range ops {
		out[i] = porcupine.Operation{Input: op, Call: op.Call, Return: op.end()}
	}
	return out
}
