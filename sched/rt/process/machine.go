package process

import (
	"os"
	"os/user"
	"strconv"
	"strings"

	"pepcheck/sched/prim"
)

// MachineFact returns one fact of the machine or its user. Only Linux tells its version and memory.
func MachineFact(name []byte) []byte { return prim.Text(fact(string(name))) }

func fact(name string) string {
	switch name {
	case "hostname":
		host, _ := os.Hostname()
		return host
	case "executable":
		path, _ := os.Executable()
		return path
	case "page":
		return strconv.Itoa(os.Getpagesize())
	case "uid":
		return strconv.Itoa(os.Geteuid())
	case "version":
		return contents("/proc/sys/kernel/osrelease")
	case "peak":
		return strconv.FormatUint(kilobytes("/proc/self/status", "VmHWM:"), 10)
	case "memory":
		total := kilobytes("/proc/meminfo", "MemTotal:")
		if limit, err := strconv.ParseUint(contents("/sys/fs/cgroup/memory.max"), 10, 64); err == nil {
			total = min(total, limit)
		}
		return strconv.FormatUint(total, 10)
	}
	account, err := user.LookupId(strconv.Itoa(os.Geteuid()))
	switch {
	case err != nil:
		return ""
	case name == "home":
		return account.HomeDir
	}
	return account.Username
}

func contents(path string) string {
	text, _ := os.ReadFile(path)
	return strings.TrimSpace(string(text))
}

// kilobytes returns, in bytes, the figure after a label in a file of the kernel.
func kilobytes(path, label string) uint64 {
	_, rest, _ := strings.Cut(contents(path), label)
	figure, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	count, _ := strconv.ParseUint(figure, 10, 64)
	return count << 10
}
