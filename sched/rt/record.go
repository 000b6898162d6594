package rt

import (
	"os"
	"reflect"

	"pepcheck/internal/outfile"
	"pepcheck/sched/rt/history"
)

// Recording is the history of the program's channels, or nil. Generated code
// calls the methods in this file only if there is one.
var Recording *history.File

func startRecording() {
	path := os.Getenv(history.Variable)
	if path == "" {
		return
	}
	const failure = "cannot record the history: %v"
	err := outfile.Check(path, outfile.History)
	if err == nil {
		Recording, err = history.Create(path, func(err error) { quit(statusFailure, failure, err) })
	}
	if err != nil {
		quit(statusUsage, failure, err)
	}
}

// RecordCall opens a call on the channel whose cell is c. The first declares the
// channel, which has its label by then.
//
//go:noinline
func (t *Thread) RecordCall(c *Cell, capacity uint64, op int32, value int64) {
	if c.channel.Load() == nil {
		label := "channel"
		if c.guard.Label != nil {
			label = c.guard.Label.Name
		}
		// Whoever loses a race for this has declared a channel without calls.
		c.channel.CompareAndSwap(nil, t.writer.Declare(Recording, label, capacity))
	}
	t.writer.Begin(Recording, &t.call, c.channel.Load(), history.Op(op), value)
}

// RecordReturn ends t's open call.
//
//go:noinline
func (t *Thread) RecordReturn(ending int32, value int64) {
	t.writer.End(Recording, &t.call, history.Ending(ending), value)
}

// Token returns what stands for a bool or a reference in a history.
func Token(value any) int64 {
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Pointer:
		return int64(v.Pointer())
	case v.Kind() == reflect.Bool && v.Bool():
		return 1
	}
	return 0
}

// MixTokens returns the token of a record whose fields have these.
func MixTokens(fields ...int64) (token int64) {
	for _, field := range fields {
		token = token*1_000_003 + field
	}
	return token
}
