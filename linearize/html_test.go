package linearize

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

// drawn is the data in a page.
type drawn struct {
	Partitions []struct {
		History               []struct{ Description, Metadata string }
		PartialLinearizations [][]struct{ StateDescription string }
	}
}

func page(t *testing.T, o *Object) (text string, data drawn) {
	t.Helper()
	h := &History{Objects: []*Object{o}}
	return pageOf(t, h, Check(t.Context(), h, 0))
}

func pageOf(t *testing.T, h *History, out Outcome) (text string, data drawn) {
	t.Helper()
	var b strings.Builder
	report := out.Report(h)
	if err := out.WriteHTML(&b, h, &report); err != nil {
		t.Fatal(err)
	}
	_, script, _ := strings.Cut(b.String(), "const data = ")
	if err := json.NewDecoder(strings.NewReader(script)).Decode(&data); err != nil {
		t.Fatal(err)
	}
	return b.String(), data
}

func TestPageKeepsTextAsText(t *testing.T) {
	const markup = "</script><i>x</i>"
	text, data := page(t, &Object{Name: markup, Model: Model{Kind: Register}, Ops: []Op{
		{Client: markup, Method: Store, Args: [2]Value{markup}, Call: 1, Return: 2},
		{Client: markup, Method: Store, Args: [2]Value{markup + "!"}, Call: 3, Return: 4},
		{Client: markup, Method: Load, Result: markup, Call: 5, Return: 6},
	}})
	if strings.Contains(text, "<i>") {
		t.Error("markup reaches the page's source")
	}
	op, state := data.Partitions[0].History[0], data.Partitions[0].PartialLinearizations[0][0].StateDescription
	if op.Description != "store("+markup+")" {
		t.Errorf("the description, which the page shows as text, is %q", op.Description)
	}
	for _, inserted := range []string{op.Metadata, state} {
		if strings.Contains(inserted, "<") || !strings.Contains(inserted, "&lt;i&gt;") {
			t.Errorf("the page inserts %q as HTML", inserted)
		}
	}
}

func TestPageIsCutToTheWindow(t *testing.T) {
	w := workload{model: Model{Kind: Channel, Capacity: 4}, methods: traffic, clients: 4, ops: 5000}
	o := w.run(rand.New(rand.NewPCG(7, 7)))
	if _, data := page(t, o); len(data.Partitions[0].History) != maxDrawn {
		t.Errorf("a legal history is drawn with %d calls", len(data.Partitions[0].History))
	}
	reorder(o.Ops[4000:])
	if _, data := page(t, o); len(data.Partitions[0].History) > 4 {
		t.Errorf("a swap is drawn with %d calls", len(data.Partitions[0].History))
	}
}

// Porcupine marks an error wherever an order that it draws stops short.
func TestOnlyABugIsMarkedAsOne(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 10))
		h := &History{Objects: []*Object{smallHistory(r, searched[r.IntN(len(searched))])}}
		out := Check(t.Context(), h, 0)
		if seed%3 == 0 {
			out = Outcome{Undecided: []Undecided{{h.Objects[0], context.DeadlineExceeded}}}
		}
		if len(out.picture(h).ops) == 0 {
			continue
		}
		text, data := pageOf(t, h, out)
		drawn := data.Partitions[0]
		for _, order := range drawn.PartialLinearizations {
			if whole := len(order) == len(drawn.History); whole == (len(out.Violations) > 0) || len(out.Undecided) > 0 {
				t.Fatalf("an order of %d of %d calls is drawn for %+v of\n%s", len(order), len(drawn.History), out, jsonLines(h.Objects[0]))
			}
		}
		if strings.Contains(text, `"Tag":"fault"`) != (len(out.Violations) > 0) {
			t.Fatalf("the mark of a fault disagrees with %+v", out)
		}
	}
}

func TestPageNamesItsClients(t *testing.T) {
	text, _ := page(t, &Object{Model: Model{Kind: Register}, Ops: []Op{
		{Client: "10", Method: Store, Args: [2]Value{"1"}, Call: 1, Pending: true},
		{Client: "10", Method: Load, Result: "1", Call: 3, Return: 4},
		{Client: "web", Method: Load, Result: "1", Call: 5, Return: 5},
		{Client: "web", Method: Load, Result: "1", Call: 5, Return: 5},
		{Client: "9", Method: Load, Result: "1", Call: 6, Return: 7},
	}})
	for _, want := range []string{`"rows":["client 9","client 10","client 10","client web"]`, `"times":[["1","never"],["3","4"],`} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}
