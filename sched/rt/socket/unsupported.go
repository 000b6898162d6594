//go:build !linux && !darwin && !freebsd

package socket

import (
	"pepcheck/sched/rt"
	"pepcheck/sched/rt/errno"
)

// This system has only the sockets of a deterministic run. No real one can be
// opened, so the calls that take a handle are never made.

func Listen([]byte) int64               { return errno.NotSupported }
func Connect([]byte) int64              { return errno.NotSupported }
func Accept(int64) int64                { return errno.BadHandle }
func Connected(int64) int64             { return errno.BadHandle }
func Read(int64, *[]byte, uint64) int64 { return errno.BadHandle }
func Write(int64, []byte) int64         { return errno.BadHandle }
func Shutdown(int64) int64              { return errno.BadHandle }
func NoDelay(int64, bool) int64         { return errno.BadHandle }
func Close(int64) int64                 { return errno.BadHandle }
func Address(int64, bool) []byte        { return nil }
func Wait(int64, bool, uint64) bool     { return false }

func NewPoller() int64                                  { return errno.NotSupported }
func ClosePoller(int64)                                 {}
func Watch(int64, int64, int64, Watcher) int64          { return errno.BadHandle }
func Ring(int64)                                        {}
func Poll(*rt.Thread, *rt.Site, int64, bool, *rt.Timer) {}

func DatagramBind([]byte) int64                    { return errno.NotSupported }
func DatagramConnect(int64, []byte) int64          { return errno.BadHandle }
func DatagramSend(int64, []byte, []byte) int64     { return errno.BadHandle }
func DatagramReceive(int64, *[]byte, uint64) int64 { return errno.BadHandle }
func DatagramPair() int64                          { return errno.NotSupported }
