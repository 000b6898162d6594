package system

import (
	"errors"
	"os"
	"time"

	"pepcheck/sched/rt"
)

// Unmodelled ends the program.
func Unmodelled(reason []byte) { rt.GiveUp(errors.New(string(reason))) }

// IsTerminal reports whether a standard stream is a terminal.
func IsTerminal(descriptor int32) bool {
	return use(int64(descriptor), func(file *os.File) int64 {
		info, err := file.Stat()
		if null, _ := os.Stat(os.DevNull); err != nil || info.Mode()&os.ModeCharDevice == 0 || os.SameFile(info, null) {
			return 0
		}
		return 1
	}) == 1
}

// ZoneOffset returns the seconds that local time is ahead of UTC at a moment.
func ZoneOffset(moment int64) int64 {
	_, offset := time.Unix(moment, 0).Zone()
	return int64(offset)
}
