package linearize

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles a pattern on first use, so that commands that read no history start sooner.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
