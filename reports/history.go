package reports

import (
	_ "embed" // the page's style and script
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"pepcheck/reports/result"
)

var (
	//go:embed page/history.css
	historyStyle string
	//go:embed page/history.js
	historyScript string
)

// A HistoryPage is the verdict on a recorded history, with a timeline of some of its calls.
type HistoryPage struct {
	Report  *result.Report `json:"-"`
	Caption string         `json:"-"`
	Drawing string         `json:"-"` // the page that porcupine.Visualize writes; "" for no timeline
	Ordered bool           `json:"ordered"`
	Rows    []string       `json:"rows"`  // the name of each of its clients
	Times   [][2]string    `json:"times"` // when each of its calls started and returned
}

// WriteHistoryHTML writes a page that needs no network.
func WriteHistoryHTML(w io.Writer, page *HistoryPage) error {
	r := page.Report
	var body strings.Builder
	element := func(tag, class, text string) {
		fmt.Fprintf(&body, "<%s class=%q>%s</%[1]s>\n", tag, class, html.EscapeString(visibleBlock(text)))
	}
	answer, detail := verdictLine(r)
	element("p", "faint", "pepcheck · "+r.Program)
	fmt.Fprintf(&body, "<h1><span class=%q>%s</span>: %s</h1>\n", toneOf(r.Verdict).class, html.EscapeString(answer), html.EscapeString(visibleBlock(detail)))
	if len(r.Diagnostics) > 0 {
		element("pre", "", asText(func(p *printer) { p.diagnostics(r.Diagnostics) }))
	}
	style, script := pageStyle, ""
	if page.Drawing != "" {
		drawnStyle, markup, drawnScript := inside(page.Drawing, "<style>", "</style>"), inside(page.Drawing, "<body>", "<script>"), inside(page.Drawing, "<script>", "</script>")
		if drawnStyle == "" || markup == "" || drawnScript == "" {
			return errors.New("porcupine's page lacks a part")
		}
		data, err := json.Marshal(page) // escapes '<', so the data cannot end its element
		if err != nil {
			return err
		}
		style, script = drawnStyle+pageStyle+historyStyle, fmt.Sprintf("%s\nconst page = %s;\n%s", drawnScript, data, historyScript)
		element("h2", "", page.Caption)
		body.WriteString(markup)
	}
	if len(r.Findings) > 1 {
		element("h2", "", "Findings")
		for _, f := range r.Findings {
			element("p", "need", place(f.Location)+": "+f.Message)
		}
	}
	for _, s := range grounds(r) {
		element("h2", "", s.Heading)
		body.WriteString("<ul>")
		for _, item := range s.Items {
			element("li", "", item)
		}
		body.WriteString("</ul>\n")
	}
	// Porcupine sets style attributes.
	return frame{title: Visible(r.Program) + ": " + answer, body: body.String(), style: style, script: script, styleInline: true}.write(w)
}

// inside is the text from the first opener to the next closer.
func inside(text, opener, closer string) string {
	_, text, _ = strings.Cut(text, opener)
	text, _, _ = strings.Cut(text, closer)
	return text
}
