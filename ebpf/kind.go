//go:build linux && (amd64 || arm64)

package ebpf

import (
	"slices"

	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// unknown is the kind of a word that nothing explains.
const unknown header.Kind = 0

// An identity is a lock as it is reported. The words that have one identity,
// such as the two queues of a channel, are one lock.
type identity struct {
	name string
	kind header.Kind
	site result.Location
}

// idle reports whether waiters of a kind wait for an event and not for their turn.
func idle(kind header.Kind) bool {
	return !slices.Contains([]header.Kind{unknown, header.Mutex, header.RwLock, header.Guard, header.Once}, kind)
}

// libraryLock is the name of what Pepper's library waits on for itself.
const libraryLock = "(library)"

// threadCalls names the kinds of waits that are for no object.
var threadCalls = map[header.Kind]string{
	header.Join: "Thread.join", header.Sleep: "Thread.sleep", header.Select: "Select", header.Task: "Task.join", header.Pool: "run_blocking",
}

// identifyPepper names a word that has a header. Only the library's own objects
// have no label.
func (m *image) identifyPepper(kind header.Kind, label uint64) identity {
	if call, found := threadCalls[kind]; found {
		return identity{name: call, kind: kind}
	}
	if kind == header.Room {
		kind = header.Channel
	}
	name, site := m.label(label)
	if site == nil && kind == header.Socket {
		return identity{name: "(socket)", kind: kind}
	} else if site == nil {
		return identity{name: libraryLock, kind: kind}
	}
	return identity{name, kind, *site}
}
