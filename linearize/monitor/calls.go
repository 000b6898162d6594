package monitor

import (
	"strings"

	"pepcheck/compiler/watch"
	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// A Call is a logged call, for people to read.
type Call struct {
	Entry     *ir.Entry
	Thread    sched.ThreadID
	Object    int64
	Arguments string
	Result    string // "" if there is none
	Returned  bool

	token int64
}

func (c *Call) String() string {
	text := c.Entry.Name + "(" + c.Arguments + ")"
	if !c.Returned {
		return text + ", still running"
	}
	return strings.TrimSuffix(text+" -> "+c.Result, " -> ")
}

// Calls is the calls of methods in a log, in the order they began.
type Calls []*Call

// Add reads one more line, and returns its call; nil for a constructor's.
func (calls *Calls) Add(log *ir.CallLog, line sched.Logged) *Call {
	words := watch.Words(line.Text)
	token := words.Next()
	if line.Stream == sched.CallStream {
		c := &Call{Thread: line.Thread, token: token, Object: words.Next()}
		c.Entry = &log.Entries[words.Next()]
		c.Arguments = strings.Join(words.Values(c.Entry.Params), ", ")
		*calls = append(*calls, c)
		return c
	}
	for i := len(*calls) - 1; i >= 0 && line.Stream == sched.ReturnStream; i-- {
		if c := (*calls)[i]; !c.Returned && c.Thread == line.Thread && c.token == token {
			if c.Returned = true; c.Entry.Result != nil {
				c.Result = words.Value(c.Entry.Result).Text
			}
			return c
		}
	}
	return nil
}
