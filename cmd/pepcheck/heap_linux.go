package main

import "golang.org/x/sys/unix"

// preferHugePages asks for a range of memory to be mapped in 2 MiB at a time. It is only a hint.
func preferHugePages(start, size uintptr) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size, unix.MADV_HUGEPAGE)
}

// mapIn has the kernel back a range of memory with pages, without changing its
// contents. It is only a hint, and so stops at the first error, as before Linux 5.14.
func mapIn(start, size uintptr) {
	const step = 1 << 20 // each call holds up the process's other changes to its mappings
	for done := uintptr(0); done < size; done += step {
		if _, _, errno := unix.Syscall(unix.SYS_MADVISE, start+done, min(step, size-done), unix.MADV_POPULATE_WRITE); errno != 0 {
			return
		}
	}
}
