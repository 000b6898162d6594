package linearize

import (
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
	var b strings.Builder
	h := &History{Objects: []*Object{o}}
	if err := Check(t.Context(), h, 0).WriteHTML(&b, h); err != nil {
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
		{Client: markup, Method: Load, Result: markup + "!", Call: 3, Return: 4},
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
