package console

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Complete adds to a line all that the candidates for its last word have in
// common, and returns those too.
func (c *Console) Complete(line string) (string, []string) {
	start := strings.LastIndexAny(line, " \t(") + 1
	var candidates []string
	if name, _ := firstWord(strings.TrimSpace(line)); strings.TrimSpace(line[:start]) == "" {
		candidates = c.commandNames()
	} else if command, err := lookup(name); err == nil && command.complete != nil {
		candidates = command.complete(c)
	}
	candidates = slices.DeleteFunc(candidates, func(word string) bool { return !strings.HasPrefix(word, line[start:]) })
	slices.Sort(candidates)
	if candidates = slices.Compact(candidates); len(candidates) == 0 {
		return line, nil
	}
	common := candidates[0]
	for !strings.HasPrefix(candidates[len(candidates)-1], common) {
		_, size := utf8.DecodeLastRuneInString(common)
		common = common[:len(common)-size]
	}
	if len(candidates) == 1 && start == 0 {
		common += " "
	}
	return line[:start] + common, candidates
}

func (c *Console) commandNames() (names []string) {
	for _, command := range commands() {
		names = append(names, command.name)
	}
	return names
}

func (c *Console) fileNames() (names []string) {
	for _, file := range c.session.Files() {
		names = append(names, filepath.Base(file.Path)+":")
	}
	return names
}

func (c *Console) threadNames() (names []string) {
	threads, _ := c.session.Threads()
	for _, t := range threads {
		names = append(names, t.Name)
	}
	return names
}

func (c *Console) variableNames() (names []string) {
	if scope, err := c.session.Scope(); err == nil {
		for _, v := range slices.Concat(scope.Locals(), scope.Globals()) {
			names = append(names, v.Name)
		}
	}
	return names
}
