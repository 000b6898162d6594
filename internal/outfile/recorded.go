package outfile

import "strings"

// The kinds of file in which a run is recorded.
var (
	Schedule = Kind{name: "a schedule", begins: textBegins("pepcheck schedule ")}
	// History is either form of what a built program records, which may be only blanks.
	History = Kind{name: "a history that a Pepper program recorded", seekable: true, begins: func(head string) bool {
		line, _, _ := strings.Cut(trimmed(head), "\n")
		return line == "" || strings.HasPrefix(head, "\x00pepcheck history\x00") ||
			strings.HasPrefix(line, `{"`) && (strings.Contains(line, `"object":`) || strings.Contains(line, `"client":`))
	}}
)

// textBegins recognises text by how it begins, in either case.
func textBegins(prefixes ...string) func(string) bool {
	return func(head string) bool {
		head = trimmed(head)
		for _, prefix := range prefixes {
			if len(head) >= len(prefix) && strings.EqualFold(head[:len(prefix)], prefix) {
				return true
			}
		}
		return false
	}
}

// trimmed drops what an editor may have put before a text.
func trimmed(head string) string { return strings.TrimLeft(head, "\uFEFF \t\r\n") }
