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

// Porcupine sets style attributes, which no hash can allow.
const historyFrame = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src '%s'">
<title>%s</title>
<style>%s</style>
</head>
<body>
%s<script>%s</script>
</body>
</html>
`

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
	script = strings.ReplaceAll(script, "\r", "") // as a browser does before it takes a hash
	_, err := fmt.Fprintf(w, historyFrame, policyHash(script), html.EscapeString(Visible(r.Program)+": "+answer), style, body.String(), script)
	return err
}

// inside is the text from the first opener to the next closer.
func inside(text, opener, closer string) string {
	_, text, _ = strings.Cut(text, opener)
	text, _, _ = strings.Cut(text, closer)
	return text
}
