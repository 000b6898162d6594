package history

import "os"

// trustedCounter returns the time-stamp counter if the kernel keeps its own time by
// it, which it does only if the counters of all processors agree. Otherwise it is 0.
func trustedCounter() uint64 {
	source, err := os.ReadFile("/sys/devices/system/clocksource/clocksource0/current_clocksource")
	if err != nil || string(source) != "tsc\n" {
		return 0
	}
	return orderedCounter()
}

func counter() uint64

// orderedCounter waits for all earlier instructions, as the kernel's own reading does.
func orderedCounter() uint64
