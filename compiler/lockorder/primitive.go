package lockorder

import "pepcheck/compiler/types"

// A primitive is what a function of module async means to this analysis.
type primitive struct {
	action action
	shared bool   // lock: others may hold it in this way too
	side   side   // of a channel
	verb   string // describes a wait
}

type action uint8

const (
	nothing action = iota
	call           // not a primitive: runs the event's targets
	spawn
	lock    // gives a guard
	tryLock // gives a guard, and never waits
	replace // takes a lock and gives it back
	once    // runs a function under a lock
	enter   // gives the value behind a guard
	join
	wait
	signal
	meet // a wait that can also end the waits of others
)

// A wait on one side of a channel is ended only from the other.
type side uint8

const (
	noSide side = iota
	receiver
	sender
)

// acquires reports whether the primitive may wait for a lock.
func (p primitive) acquires() bool {
	return p.action == lock || p.action == replace || p.action == once
}

func (p primitive) waits() bool { return p.action == join || p.action == wait || p.action == meet }

// primitiveOf knows a function by its name. Waits that have a time limit end by
// themselves, and so are left out.
func primitiveOf(f *types.Func) primitive {
	if !ofSynchroniser(f) {
		return primitive{}
	}
	switch f.Owner.Name + "." + f.Name {
	case "Mutex.lock", "RwLock.write":
		return primitive{action: lock}
	case "RwLock.read":
		return primitive{action: lock, shared: true}
	case "Mutex.try_lock", "RwLock.try_write":
		return primitive{action: tryLock}
	case "RwLock.try_read":
		return primitive{action: tryLock, shared: true}
	case "Mutex.replace", "RwLock.replace":
		return primitive{action: replace}
	case "Once.call", "Lazy.get":
		return primitive{action: once}
	case "MutexGuard.enter", "RwLockReadGuard.enter", "RwLockWriteGuard.enter":
		return primitive{action: enter}
	case "Thread.spawn":
		return primitive{action: spawn}
	case "Thread.join":
		return primitive{action: join, verb: "joining"}
	case "Channel.send":
		return primitive{action: meet, side: sender, verb: "sending on"}
	case "Channel.receive", "ChannelIterator.next":
		return primitive{action: meet, side: receiver, verb: "receiving from"}
	case "Channel.try_send", "Channel.close":
		return primitive{action: signal, side: sender}
	case "Channel.try_receive", "Channel.receive_for":
		return primitive{action: signal, side: receiver}
	case "Condition.wait", "Condition.wait_while", "Latch.wait", "Semaphore.acquire":
		return primitive{action: wait, verb: "waiting on"}
	case "Barrier.wait", "Semaphore.permit":
		return primitive{action: meet, verb: "waiting on"}
	case "Condition.notify_one", "Condition.notify_all", "Latch.count_down", "Semaphore.release":
		return primitive{action: signal}
	}
	return primitive{}
}

// ends reports whether p, on the same object, can let the wait w go on.
func (p primitive) ends(w primitive) bool {
	return (p.action == signal || p.action == meet) && (w.side == noSide || p.side != w.side)
}

func ofSynchroniser(f *types.Func) bool {
	return f.Library && f.Owner != nil && f.Owner.Library && isSynchroniser(f.Owner.Name)
}

func isSynchroniser(name string) bool {
	switch name {
	case "Mutex", "MutexGuard", "RwLock", "RwLockReadGuard", "RwLockWriteGuard", "Once", "Lazy", "Thread",
		"Channel", "ChannelIterator", "Condition", "Latch", "Semaphore", "Barrier":
		return true
	}
	return false
}

// isPlumbing reports whether t is one of the library's ways to wake a task, or raw memory.
// Their types could lead to any code, so following them would make every socket and
// pointer worth a frame for each chain of calls, and use up the budget.
func isPlumbing(t *types.Type) bool {
	return t.Library && (t.Name == "_Letter" || t.Name == "_Hub" || t.Name == "_Memory" || t.Name == "_AnyBox")
}

// isLock reports whether t is a type whose insides the analysis does not follow.
func isLock(t *types.Type) bool {
	return t.Library && (t.Name == "Mutex" || t.Name == "RwLock" || t.Name == "Once" || t.Name == "Lazy")
}
