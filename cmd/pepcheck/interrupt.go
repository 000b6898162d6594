package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interruptGrace is how long further signals are taken for the first. Tools
// such as timeout send theirs twice, to the process and to its group.
const interruptGrace = time.Second

// interruptible returns a context that Ctrl-C or SIGTERM ends, so that a command
// can still report what it has. A later signal ends the process.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, stop) })
	return ctx, stop
}
