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

// interruptible returns a context that Ctrl-C, SIGTERM or a hangup ends, so that a command
// can still report what it has. A later signal ends the process.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(parent, signals...)
	context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, stop) })
	return ctx, stop
}

// outliveReaders keeps a reader that has seen enough from killing the process, whose
// exit status would then be lost.
func outliveReaders() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
