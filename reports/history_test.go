package reports

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"

	"pepcheck/reports/result"
)

func TestHistoryPage(t *testing.T) {
	page := HistoryPage{Report: &result.Report{Verdict: result.Bug}, Ordered: true, Rows: []string{"client writer", "fault"}}
	const calls = 12
	var history []porcupine.Operation
	for i := range int64(calls) {
		history = append(history, porcupine.Operation{Input: i, Call: 2 * i, Return: 2*i + 1})
		page.Times = append(page.Times, [2]string{fmt.Sprint(2 * i), fmt.Sprint(2*i + 1)})
	}
	lastFails := porcupine.Model{
		Init: func() any { return 0 },
		Step: func(state, input, _ any) (bool, any) { return input != int64(calls-1), state },
	}
	_, info := porcupine.CheckOperationsVerbose(lastFails, history, 0)
	info.AddAnnotations([]porcupine.Annotation{{Tag: "fault", Start: 2*calls - 2, End: 2*calls - 1, Description: "fits no order"}})
	var drawing strings.Builder
	if err := porcupine.Visualize(lastFails, info, &drawing); err != nil {
		t.Fatal(err)
	}
	page.Drawing = drawing.String()

	t.Run("on a phone", func(t *testing.T) {
		b := browser{t, startBrowser(t)}
		b.serve(func(w io.Writer) error { return WriteHistoryHTML(w, &page) }, "dark")
		b.is("document.documentElement.scrollWidth", "390")
		b.is("document.querySelector('#calls').scrollLeft > 0", "true")
		b.lists("#clients text", "client writer", "fault")
		b.lists("#legend text", "Clients", "Time", "Takes effect", "Cannot", "[ jump to first error ]")
		b.fits("#legend svg, #clients svg, .client-annotation-rect")
		b.photograph()
	})
}
