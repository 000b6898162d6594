package harness

import (
	"fmt"
	"strings"
)

// Header starts a Markdown table on standard output. The first columns, so many of
// them, hold text, and the rest are set to the right.
func Header(texts int, titles ...string) {
	Row(titles...)
	fmt.Println("|" + strings.Repeat("---|", texts) + strings.Repeat("--:|", len(titles)-texts))
}

// Row prints a row at once, as the next may take minutes.
func Row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
