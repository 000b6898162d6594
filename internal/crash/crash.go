// Package crash lets a command decide how it ends when a goroutine panics or the runtime
// gives up. Go's own exit status for that is 2, which a caller would take for bad input.
package crash

import "runtime/debug"

// Handler, if set before any goroutine starts, is given each panic that reaches a
// Guard. It should end the process.
var Handler func(cause any, stack []byte)

// Guard is deferred by each goroutine whose panics nobody else recovers.
func Guard() {
	if Handler == nil {
		return
	}
	if cause := recover(); cause != nil {
		Handler(cause, debug.Stack())
	}
}
