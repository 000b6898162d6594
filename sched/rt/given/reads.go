package given

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Environment returns, in the form of ir.Environment and in order of name, the
// variables whose NAME=VALUE starts with prefix.
func Environment(variables map[string]string, prefix string) (text []byte) {
	for _, name := range matching(variables, prefix) {
		text = fmt.Appendf(text, "%s=%s\x00", name, variables[name])
	}
	return slices.Clip(text)
}

// Input returns at most so many bytes of stdin, from a start that is not past its end.
func Input(stdin []byte, start, most uint64) []byte {
	return slices.Clip(stdin[start : start+min(most, uint64(len(stdin))-start)])
}

func matching(variables map[string]string, prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(variables)), func(name string) bool {
		return !strings.HasPrefix(name+"="+variables[name], prefix)
	})
}

// Reads notes what some runs have asked of their environment and standard input,
// so that the rest, which may be secret, is stored nowhere. The zero value is
// ready, and is safe for concurrent use.
type Reads struct {
	mu       sync.Mutex
	prefixes map[string]bool
	input    uint64
}

// Environment notes a question for the variables that start with prefix.
func (r *Reads) Environment(prefix string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.prefixes == nil {
		r.prefixes = map[string]bool{}
	}
	r.prefixes[prefix] = true
}

// Input notes a question for this many bytes from the start of standard input.
func (r *Reads) Input(size uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.input = max(r.input, size)
}

// Asked returns the prefixes in order, and the greatest size.
func (r *Reads) Asked() (prefixes []string, input uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.prefixes)), r.input
}

// Add notes all that other has.
func (r *Reads) Add(other *Reads) {
	prefixes, input := other.Asked()
	for _, prefix := range prefixes {
		r.Environment(prefix)
	}
	r.Input(input)
}

// Needed returns the least part of an environment and an input that gives the same answers.
func (r *Reads) Needed(variables map[string]string, stdin []byte) (map[string]string, []byte) {
	prefixes, input := r.Asked()
	needed := map[string]string{}
	for _, prefix := range prefixes {
		for _, name := range matching(variables, prefix) {
			needed[name] = variables[name]
		}
	}
	return needed, stdin[:min(input, uint64(len(stdin)))]
}
