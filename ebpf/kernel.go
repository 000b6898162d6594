//go:build linux && (amd64 || arm64)

package ebpf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/ringbuf"
	"github.com/cilium/ebpf/rlimit"
	"golang.org/x/sys/unix"

	"pepcheck/ebpf/probe"
	"pepcheck/ebpf/symbols"
	"pepcheck/reports/result"
)

// A kernel is the probe, loaded and attached.
type kernel struct {
	objects struct {
		probe.BpfMaps
		probe.BpfVariables
	}
	programs []*ebpf.Program
	ring     *ringbuf.Reader
	owned    []io.Closer
}

// load attaches the probe in the first way that works. It matches no process
// until aim is called.
func load(ways []hooks, target marked) (k *kernel, err error) {
	_ = rlimit.RemoveMemlock() // matters only before Linux 5.11, where loading then fails
	for _, way := range ways {
		if slices.ContainsFunc(way, target.lacks) {
			continue
		}
		k = new(kernel)
		if err = k.attach(way, target); err == nil {
			return k, nil
		}
		_ = k.close()
	}
	switch refusal := new(ebpf.VerifierError); {
	case errors.Is(err, unix.EPERM):
		return nil, &UnavailableError{errors.New("not allowed to load eBPF programs; run as root, or with CAP_BPF, CAP_PERFMON and CAP_SYS_PTRACE")}
	case errors.Is(err, ebpf.ErrNotSupported), errors.Is(err, unix.ENOSYS), errors.Is(err, unix.ENOENT), errors.As(err, &refusal):
		return nil, &UnavailableError{fmt.Errorf("trace needs Linux 5.8 or later, with CONFIG_BPF_EVENTS and CONFIG_FTRACE_SYSCALLS (%w)", err)}
	}
	return nil, fmt.Errorf("cannot load the probe: %w", err)
}

func (k *kernel) attach(way hooks, target marked) error {
	spec, err := probe.LoadBpf()
	if err != nil {
		return err
	}
	maps.DeleteFunc(spec.Programs, func(name string, _ *ebpf.ProgramSpec) bool { return !slices.Contains(way, name) })
	loaded, err := ebpf.NewCollection(spec)
	if err != nil {
		return err
	}
	defer loaded.Close() // what is not taken from it below
	if err := loaded.Assign(&k.objects); err != nil {
		return err
	}
	k.owned = append(k.owned, &k.objects.BpfMaps)
	if k.ring, err = ringbuf.NewReader(k.objects.Stacks); err != nil {
		return err
	}
	k.owned = append(k.owned, k.ring)
	for _, name := range way {
		program := loaded.DetachProgram(name)
		k.programs, k.owned = append(k.programs, program), append(k.owned, program)
		attached, err := hook(program, spec.Programs[name], target)
		if err != nil {
			return err
		}
		k.owned = append(k.owned, attached)
	}
	return nil
}

func (k *kernel) close() (err error) {
	for _, closer := range slices.Backward(k.owned) {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// aim names the target, by its PID namespace and its id there. Its outermost id may be 0.
func (k *kernel) aim(device, inode uint64, inner, outermost uint32) error {
	o := &k.objects
	return errors.Join(o.Target.Set(inner), o.NamespaceDevice.Set(device), o.NamespaceInode.Set(inode), o.OutermostId.Set(outermost))
}

// ignore leaves out the futex calls that one function makes.
func (k *kernel) ignore(function symbols.Symbol) error {
	return errors.Join(k.objects.IgnoredStart.Set(function.Start), k.objects.IgnoredEnd.Set(function.Start+function.Size))
}

func (k *kernel) epoch() (epoch uint32, err error) {
	err = k.objects.Epoch.Get(&epoch)
	return epoch, err
}

// teach lets the probe unwind from an address. If the table is full, stacks
// through that address stay partial, and are shown so.
func (k *kernel) teach(epoch uint32, address uint64, rule symbols.Rule) {
	bases := [...]probe.BpfBase{symbols.StackPointer: probe.BpfBaseBASE_SP, symbols.FramePointer: probe.BpfBaseBASE_FP, symbols.Root: probe.BpfBaseBASE_ROOT}
	_ = k.objects.Rules.Put(
		probe.BpfPlace{Pc: address, Epoch: uint64(epoch)},
		probe.BpfRule{Base: int32(bases[rule.Base]), Cfa: rule.CFA, Fp: rule.FP, Ra: rule.RA},
	)
}

// receive hands over the stacks that have arrived or do so within a time, each
// with its copy of the thread's memory. The probe's table of stacks bounds them.
func (k *kernel) receive(within time.Duration, take func(*probe.BpfStack, []byte) error) error {
	k.ring.SetDeadline(time.Now().Add(within))
	for {
		record, err := k.ring.Read()
		if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, ringbuf.ErrFlushed) {
			return nil
		} else if err != nil {
			return err
		}
		var s probe.BpfStack
		n, err := binary.Decode(record.RawSample, binary.NativeEndian, &s)
		if err == nil {
			err = take(&s, record.RawSample[n:])
		}
		if err != nil {
			return err
		}
	}
}

// interrupt ends the current or next receive. Any goroutine may call it.
func (k *kernel) interrupt() { _ = k.ring.Flush() }

// sums are the kernel's totals since the trace began.
type sums struct {
	locks   map[probe.BpfLock]*probe.BpfStats
	parties map[probe.BpfParty]*probe.BpfShare
}

func (k *kernel) sums() (s sums, err error) {
	// A lock is added before its parties, so in this order each party has its lock.
	if s.parties, err = entries[probe.BpfParty, probe.BpfShare](k.objects.Parties); err == nil {
		s.locks, err = entries[probe.BpfLock, probe.BpfStats](k.objects.Locks)
	}
	return s, err
}

// entries copies a map from which nothing is deleted.
func entries[K comparable, V any](m *ebpf.Map) (map[K]*V, error) {
	all, iterator := map[K]*V{}, m.Iterate()
	for key, value := new(K), new(V); iterator.Next(key, value); value = new(V) {
		all[*key] = value
	}
	return all, iterator.Err()
}

// waitingSince returns when a thread began its futex wait, or 0 if the probe did
// not see that.
func (k *kernel) waitingSince(thread uint32) time.Duration {
	var wait probe.BpfWait
	_ = k.objects.Waiting.Lookup(thread, &wait)
	return time.Duration(wait.Start)
}

// diverted returns a thread's latest wait that went on in another call, or else zeros.
func (k *kernel) diverted(thread uint32) (wait probe.BpfWait) {
	_ = k.objects.Diverted.Lookup(thread, &wait)
	return wait
}

var lossCauses = [probe.BpfLossLOSS_CAUSES]string{
	probe.BpfLossLOSS_THREADS: "the table of waiting threads was full",
	probe.BpfLossLOSS_LOCKS:   "the table of locks was full",
	probe.BpfLossLOSS_PARTIES: "the table of each lock's stacks was full",
	probe.BpfLossLOSS_STACKS:  "the table or the buffer of stacks was full",

	probe.BpfLossLOSS_PREEMPTED: "a thread was preempted while its stack was read",
}

func (k *kernel) losses() ([]result.Loss, error) {
	var lost [len(lossCauses)]uint64
	err := k.objects.Lost.Get(&lost)
	losses := []result.Loss{}
	for cause, events := range lost {
		losses = append(losses, result.Loss{Cause: lossCauses[cause], Events: events})
	}
	busy := result.Loss{Cause: "the probe was busy on that CPU"}
	for _, program := range k.programs {
		if stats, err := program.Stats(); err == nil { // older kernels do not count these
			busy.Events += stats.RecursionMisses
		}
	}
	return slices.DeleteFunc(append(losses, busy), func(l result.Loss) bool { return l.Events == 0 }), err
}

// now reads the clock that the probe reads.
func now() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // fails only for an unknown clock
	return time.Duration(t.Nano())
}
