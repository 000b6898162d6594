package rt

import (
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"pepcheck/sched/rt/header"
	"pepcheck/sched/rt/marks"
)

const (
	futexWaitPrivate = 128
	futexWakePrivate = 129
)

// futexWait sleeps if h.Word is expected, until a wake or the limit. It may
// return for no reason.
func futexWait(h *header.Header, expected uint32, limit time.Duration) {
	var timeout *syscall.Timespec
	if limit != forever {
		// A day fits the seconds of 32-bit machines; callers look at the clock again.
		spec := syscall.NsecToTimespec(int64(min(limit, 24*time.Hour)))
		timeout = &spec
	}
	marks.Call(uintptr(unsafe.Pointer(h)), futexWaitPrivate, uintptr(expected), 0)
	// Not RawSyscall6: the garbage collector would wait for this thread.
	_, _, errno := syscall.Syscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(h)), futexWaitPrivate,
		uintptr(expected), uintptr(unsafe.Pointer(timeout)), 0, 0)
	marks.Return(uintptr(errno))
}

// futexWake wakes up to n sleepers, oldest first.
func futexWake(h *header.Header, n int32) {
	promptFutex(unsafe.Pointer(h), futexWakePrivate, uintptr(n))
}

// finalSum shows a sum to a tracer's probe.
func finalSum(sum *header.Sum) { promptFutex(unsafe.Pointer(sum), header.FinalSum, 0) }

// promptFutex makes a futex call that never sleeps.
func promptFutex(word unsafe.Pointer, op, value uintptr) {
	marks.Call(uintptr(word), op, value, 0)
	_, _, _ = syscall.RawSyscall(syscall.SYS_FUTEX, uintptr(word), op, value)
}

func threadID() uint32 { return uint32(syscall.Gettid()) }

// nameThread shows the calling thread's name in ps, top and perf.
func nameThread(name string) {
	if name != "" {
		var comm [16]byte
		copy(comm[:len(comm)-1], name)
		_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_NAME, uintptr(unsafe.Pointer(&comm)), 0)
	}
}

// processorTime returns how long the threads of the process have run.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// physicalCPUs counts the distinct sets of CPUs that share a core.
func physicalCPUs() int {
	paths, _ := filepath.Glob("/sys/devices/system/cpu/cpu[0-9]*/topology/thread_siblings_list")
	cores := map[string]bool{}
	for _, path := range paths {
		if siblings, err := os.ReadFile(path); err == nil {
			cores[string(siblings)] = true
		}
	}
	if len(cores) == 0 {
		return runtime.NumCPU()
	}
	return min(len(cores), runtime.NumCPU())
}

// memorySize returns the most bytes that one allocation can get.
func memorySize() uint64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return addressSpace
	}
	return min((uint64(info.Totalram)+uint64(info.Totalswap))*uint64(info.Unit), addressSpace)
}
