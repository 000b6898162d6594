package reports

import (
	"strings"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

type (
	pageDiagnostic struct {
		Tone     string        `json:"tone"`
		Messages []pageMessage `json:"messages"` // its own, and then its notes
		OfRun    bool          `json:"ofRun"`    // it is about a run, which is Run or the one that was replayed
		Run      *pageRun      `json:"run"`
		Replay   string        `json:"replay"`
	}
	// A pageMessage quotes its source line in three parts, of which the second is meant.
	pageMessage struct {
		Label  string `json:"label"`
		Text   string `json:"text"`
		Place  string `json:"place"`
		Before string `json:"before"`
		Marked string `json:"marked"`
		After  string `json:"after"`
		Fix    string `json:"fix"`
	}
)

func pageDiagnosticsOf(list []source.Diagnostic, runs map[string]*result.Run) []pageDiagnostic {
	page := make([]pageDiagnostic, len(list))
	for i, d := range list {
		tone, label := "bad", "error"
		if d.Severity == source.Warning {
			tone, label = "caution", "warning"
		}
		messages := []pageMessage{pageMessageOf(d.Span, label, codedMessage(&d), d.Fix)}
		for _, note := range d.Notes {
			messages = append(messages, pageMessageOf(note.Span, "note", note.Message, ""))
		}
		page[i] = pageDiagnostic{Tone: tone, Messages: messages, OfRun: d.Schedule != "" || sched.Kind(d.Code).IsWarning()}
		if d.Schedule != "" {
			page[i].Replay = Visible(replayCommand(d.Schedule))
		}
		if run := runs[d.Schedule]; run != nil {
			page[i].Run = new(pageRunOf(asFinding(run)))
		}
	}
	return page
}

func pageMessageOf(span source.Span, label, text, fix string) pageMessage {
	m := pageMessage{Label: label, Text: Visible(text), Fix: Visible(fix)}
	if span.IsValid() {
		before, marked, after := excerpt(span)
		m.Place, m.Before, m.Marked, m.After = Visible(span.Position().String()), strings.TrimLeft(before, " "), Visible(marked), Visible(after)
	}
	return m
}
