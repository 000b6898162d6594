package procfs

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"pepcheck/internal/crash"
)

// A Process is an open directory of /proc. It never comes to stand for another
// process that gets the same id. Once it has exited, its lists are empty.
type Process struct {
	PID  int
	dir  *os.File
	exit *os.File // a pidfd, after OnExit
}

// Open returns the process that a process or thread id belongs to.
func Open(id int) (*Process, error) {
	dir, err := os.Open(fmt.Sprint("/proc/", id))
	if err != nil {
		return nil, err
	}
	p := &Process{PID: id, dir: dir}
	if leader, err := strconv.Atoi(field(p.read("status"), "Tgid")); err == nil && leader != id {
		_ = p.Close()
		return Open(leader)
	}
	return p, nil
}

// Close releases the directory.
func (p *Process) Close() error {
	_ = p.exit.Close() // which may be nil
	return p.dir.Close()
}

func (p *Process) path(name string) string {
	return fmt.Sprintf("/proc/self/fd/%d/%s", p.dir.Fd(), name)
}

// read returns "" for a file that is gone, as any may be at any moment.
func (p *Process) read(name string) string {
	data, _ := os.ReadFile(p.path(name))
	return string(data)
}

func field(status, name string) string {
	_, rest, _ := strings.Cut(status, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// Name returns the short name of the program.
func (p *Process) Name() string { return strings.TrimSuffix(p.read("comm"), "\n") }

// Getenv returns a variable of the environment that the program started with, or "".
func (p *Process) Getenv(name string) string {
	_, rest, _ := strings.Cut("\x00"+p.read("environ"), "\x00"+name+"=")
	value, _, _ := strings.Cut(rest, "\x00")
	return value
}

// Exited reports whether every thread has ended.
func (p *Process) Exited() bool {
	status := p.read("status")
	return status == "" || strings.HasPrefix(field(status, "State"), "Z") && field(status, "Threads") == "1"
}

// OnExit has another goroutine call notify when the process exits. It does nothing
// where pidfds are refused, so look at Exited now and then too.
func (p *Process) OnExit(notify func()) {
	fd, err := unix.PidfdOpen(p.PID, 0)
	if err != nil {
		return
	}
	_ = unix.SetNonblock(fd, true) // so that Go's poller takes it
	p.exit = os.NewFile(uintptr(fd), "pidfd")
	go func() {
		defer crash.Guard()
		if raw, err := p.exit.SyscallConn(); err == nil && raw.Read(func(uintptr) bool { return p.Exited() }) == nil {
			notify()
		}
	}()
}

// Is64Bit reports whether the process runs a 64-bit executable. A kernel thread runs none.
func (p *Process) Is64Bit() bool {
	file, err := elf.Open(p.path("exe"))
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return file.Class == elf.ELFCLASS64
}

// Namespace returns the device and inode of the PID namespace, as the kernel
// numbers them.
func (p *Process) Namespace() (device, inode uint64, err error) {
	var stat unix.Stat_t
	err = unix.Stat(p.path("ns/pid"), &stat)
	return uint64(unix.Major(uint64(stat.Dev)))<<20 | uint64(unix.Minor(uint64(stat.Dev))), stat.Ino, err
}

// OutermostID returns the id of the process in the machine's first PID namespace, or 0
// if we are in another and cannot see that.
func (p *Process) OutermostID() uint32 {
	const first = "pid:[4026531836]" // the kernel's PROC_PID_INIT_INO
	if ours, _ := os.Readlink("/proc/self/ns/pid"); ours != first {
		return 0
	}
	return uint32(p.PID)
}

// Executable returns a path to the process's program, in whichever mount namespace that is.
func (p *Process) Executable() string { return p.path("exe") }

// Memory opens the memory of the process, which is good until its next exec.
func (p *Process) Memory() (*os.File, error) { return os.Open(p.path("mem")) }

// Write changes the memory of the process. Unlike the file that Memory opens, it needs
// no permission beyond that to read.
func (p *Process) Write(address uint64, data []byte) error {
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(len(data))
	_, err := unix.ProcessVMWritev(p.PID, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	return err
}

// Readable returns why the memory cannot be read, if it cannot. What the threads
// sleep in takes the same permission.
func (p *Process) Readable() error {
	memory, err := p.Memory()
	if err != nil {
		return err
	}
	return memory.Close()
}

// A Mapping is code that was mapped from a file.
type Mapping struct {
	Start, End, Offset uint64
	Path               string // in the process's mount namespace
}

// Overlaps reports whether two mappings have an address in common.
func (m Mapping) Overlaps(other Mapping) bool { return m.Start < other.End && other.Start < m.End }

// Code lists the executable mappings of files.
func (p *Process) Code() (mappings []Mapping) {
	for line := range strings.Lines(p.read("maps")) {
		var m Mapping
		var access string
		_, err := fmt.Sscanf(line, "%x-%x %s %x", &m.Start, &m.End, &access, &m.Offset)
		if slash := strings.IndexByte(line, '/'); err == nil && slash >= 0 && strings.Contains(access, "x") {
			m.Path = strings.TrimSuffix(line[slash:len(line)-1], " (deleted)")
			mappings = append(mappings, m)
		}
	}
	return mappings
}

// OpenMapped opens the file of a mapping. The first way also finds one that was
// deleted or replaced, but takes more privilege than the second.
func (p *Process) OpenMapped(m Mapping) (*os.File, error) {
	path := p.path(fmt.Sprintf("map_files/%x-%x", m.Start, m.End))
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrPermission) {
		path = p.path("root" + m.Path)
		info, err = os.Stat(path)
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a device can have effects
		return nil, fmt.Errorf("%s is not a regular file", m.Path)
	}
	return os.Open(path)
}

// A Thread is one thread of a process.
type Thread struct {
	ID      int // in our PID namespace
	process *Process
}

// Main returns the first thread, whose ids are those of the process.
func (p *Process) Main() Thread { return Thread{p.PID, p} }

// Threads lists the threads.
func (p *Process) Threads() (threads []Thread) {
	entries, _ := os.ReadDir(p.path("task"))
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			threads = append(threads, Thread{id, p})
		}
	}
	return threads
}

func (t Thread) read(name string) string {
	return t.process.read(fmt.Sprintf("task/%d/%s", t.ID, name))
}

// Identity returns the thread's name, and its id in its own PID namespace; 0 if
// it has ended.
func (t Thread) Identity() (name string, inner uint32) {
	status := "\n" + t.read("status")
	ids := field(status, "NSpid")
	id, _ := strconv.ParseUint(ids[strings.LastIndexByte(ids, '\t')+1:], 10, 32)
	return field(status, "Name"), uint32(id)
}

// Switches returns a text that changes whenever the thread has left a CPU, and whether it
// sleeps. One that is stopped does not, although it may show the call that it was in.
func (t Thread) Switches() (count string, sleeps bool) {
	status := t.read("status")
	return field(status, "voluntary_ctxt_switches") + " " + field(status, "nonvoluntary_ctxt_switches"), strings.HasPrefix(field(status, "State"), "S")
}

// SleepsIn returns the kernel function that the thread sleeps in, or "0" if that is not told.
func (t Thread) SleepsIn() string { return t.read("wchan") }

// RobustList returns the address that the thread gave to set_robust_list, or 0.
func (t Thread) RobustList() (head uint64) {
	var size uintptr
	_, _, _ = unix.Syscall(unix.SYS_GET_ROBUST_LIST, uintptr(t.ID), uintptr(unsafe.Pointer(&head)), uintptr(unsafe.Pointer(&size)))
	return head
}

// Children returns the ids of the live processes that the thread started.
func (t Thread) Children() []string { return strings.Fields(t.read("children")) }

// A Call is a system call under way.
type Call struct {
	Number int
	Args   [6]uint64
	SP, PC uint64
}

// Call returns the system call that the thread sleeps in, if it does.
func (t Thread) Call() (c Call, asleep bool) {
	_, err := fmt.Sscan(t.read("syscall"), &c.Number, &c.Args[0], &c.Args[1], &c.Args[2], &c.Args[3], &c.Args[4], &c.Args[5], &c.SP, &c.PC)
	return c, err == nil
}
