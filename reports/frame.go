package reports

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"strings"
)

// A frame is the parts of a page, whose content security policy lets nothing else run or load.
type frame struct {
	title         string // text
	body          string // markup
	style, script string
	styleInline   bool // elements have style attributes, which no hash can allow
}

const frameMarkup = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'">
<title>%s</title>
<style>%s</style>
</head>
<body>
%s<script>%s</script>
</body>
</html>
`

func (f frame) write(w io.Writer) error {
	// A browser reads CRLF as LF before it takes a hash, and a checkout may have either.
	style, script := strings.ReplaceAll(f.style, "\r", ""), strings.ReplaceAll(f.script, "\r", "")
	styles := policyHash(style)
	if f.styleInline {
		styles = "unsafe-inline"
	}
	_, err := fmt.Fprintf(w, frameMarkup, styles, policyHash(script), html.EscapeString(f.title), style, f.body, script)
	return err
}

func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
