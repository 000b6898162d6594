package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// A condition is a piece of code without which a search could be wrong.
type condition struct {
	name, file string
	pattern    string // the code between « and », with enough around it to be unique in the file
	instead    string // true, false, another value, or "nothing" for a statement
	dir, test  string // the package, and its test that fails without it

	start, end int // in the file
}

// readConditions reads the table. A line that is not indented names a file. Each line under
// it is a condition: NAME | CODE | INSTEAD | TEST.
func readConditions(path string) (conditions []condition, err error) {
	text, err := os.ReadFile(path)
	file := ""
	for number, line := range strings.Split(string(text), "\n") {
		switch fields := strings.Split(strings.TrimSpace(line), " | "); {
		case fields[0] == "" || fields[0][0] == '#':
		case line[0] != ' ':
			file = line
		case len(fields) < 4:
			return nil, fmt.Errorf("%s:%d: a condition has four fields", path, number+1)
		default:
			last := len(fields) - 1
			c := condition{
				name: fields[0], file: file, pattern: strings.Join(fields[1:last-1], " | "), instead: fields[last-1],
				dir: "explore", test: fields[last],
			}
			if below, test, ok := strings.Cut(c.test, " "); ok {
				c.dir, c.test = "explore/"+below, test
			}
			conditions = append(conditions, c)
		}
	}
	return conditions, err
}

// locate finds the condition in its file. Any space in the pattern stands for all.
func (c *condition) locate(text string) error {
	pattern := strings.NewReplacer(" ", `\s+`, "«", "(", "»", ")").Replace(regexp.QuoteMeta(c.pattern))
	matches := regexp.MustCompile(pattern).FindAllStringSubmatchIndex(text, -1)
	if len(matches) != 1 || len(matches[0]) != 4 {
		return fmt.Errorf("%s: %s has %d places for %s", c.name, c.file, len(matches), c.pattern)
	}
	c.start, c.end = matches[0][2], matches[0][3]
	return nil
}

// removed returns the text of its file without it.
func (c *condition) removed(text string) string {
	if c.instead == "nothing" {
		return text[:c.start] + text[c.end:]
	}
	return text[:c.start] + c.instead + text[c.end:]
}

// switched returns code that is the original, unless the condition is the chosen one.
func (c *condition) switched(original string) string {
	switch c.instead {
	case "": // it is the library, and no condition
		return fmt.Sprintf("without.Library(%s)", original)
	case "true":
		return fmt.Sprintf("(without.Is(%q) || (%s))", c.name, original)
	case "false":
		return fmt.Sprintf("(!without.Is(%q) && (%s))", c.name, original)
	case "nothing":
		return fmt.Sprintf("if !without.Is(%q) { %s }", c.name, original)
	}
	return fmt.Sprintf("without.Pick(%q, %s, %s)", c.name, original, c.instead)
}
