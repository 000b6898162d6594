package explore

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"pepcheck/explore/internal/parts"
)

// fewThreads are enough to show most bugs, main included.
const fewThreads = 4

// shrinkAdvice says how to make a program smaller, given what has had the most states in it.
func shrinkAdvice(growth []parts.Growth) (advice []string) {
	if len(growth) == 0 {
		return nil
	}
	if growth[0].Threads > fewThreads {
		advice = append(advice, "use fewer threads: two or three show most bugs")
	}
	top := growth[0]
	name := top.Subject()
	switch {
	case len(top.Variables) > 0:
		return append(advice, fmt.Sprintf("let %s take fewer values in %s: shorten the loops, or narrow the ranges, that they come from",
			english.WordSeries(top.Variables, "and"), name))
	case top.Thread:
		return append(advice, "give "+name+" less to do: two or three rounds show most bugs")
	}
	return append(advice, "change "+name+" less often, or let it hold fewer distinct values")
}
