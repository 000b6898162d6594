package process

import (
	"os"
	"os/signal"
	"syscall"
)

var signals = make(chan os.Signal, 64)

// SignalWatch has a signal go to SignalNext, in place of its usual effect.
func SignalWatch(number int32) { signal.Notify(signals, syscall.Signal(number)) }

// SignalNext waits for a watched signal.
func SignalNext() int32 { return int32((<-signals).(syscall.Signal)) }

// SignalRaise lets a signal have its usual effect.
func SignalRaise(number int32) {
	signal.Reset(syscall.Signal(number))
	if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(syscall.Signal(number)) != nil {
		os.Exit(128 + int(number))
	}
}
