package ir

// The process and what surrounds it. None of these is a step.
const (
	Simulated   Intrinsic = "simulated"   // () Bool: the scheduler is deterministic, so the library keeps files and sockets in memory
	Environment Intrinsic = "environment" // (prefix Text) Text: NAME=VALUE and a zero byte for each variable that starts so, and perhaps for others
	ProcessID   Intrinsic = "process_id"  // () I32
	TempFolder  Intrinsic = "temp_folder" // () Text
)

// What a simulated run takes as given. Equal operands give equal results all
// through a search; package given says how.
const (
	GivenInput Intrinsic = "given_input" // (start, max U64) Text: at most so many bytes of standard input
	GivenPath  Intrinsic = "given_path"  // (path Text) Text: the one spelling of the path; empty if its folder is missing
	GivenKind  Intrinsic = "given_kind"  // (path Text) I64: 0 for a readable file, or else the error of reading it
	GivenFile  Intrinsic = "given_file"  // (path Text) Text: the contents of a readable file
)

// Real I/O, which a simulated run never reaches. Handles are I64. A result is an
// I64 unless it says otherwise, and a negative one is an error of package errno.
// An address is a Text: 4 or 16 bytes, then 2 of the port, in network order.
const (
	WallClock  Intrinsic = "wall_clock"  // () nanoseconds since 1970
	FileOpen   Intrinsic = "file_open"   // (path Text, flags I32) a handle; 0, 1 and 2 are the standard streams
	FileRead   Intrinsic = "file_read"   // (handle, Buffer of U8, max U64) how many bytes it appended
	FileWrite  Intrinsic = "file_write"  // (handle, t): writes all of it
	FileSync   Intrinsic = "file_sync"   // (handle)
	FileClose  Intrinsic = "file_close"  // (handle)
	FileRename Intrinsic = "file_rename" // (from, to Text)
	FileRemove Intrinsic = "file_remove" // (path Text)
	FileExists Intrinsic = "file_exists" // (path Text) Bool
)

// Real sockets. A call that would have to wait gives errno.WouldBlock. A thread
// then waits in SocketWait, and a task for its worker's poller.
const (
	SocketListen    Intrinsic = "socket_listen"    // (address) a handle
	SocketAccept    Intrinsic = "socket_accept"    // (handle) a handle
	SocketConnect   Intrinsic = "socket_connect"   // (address) a handle, whose connection is under way
	SocketConnected Intrinsic = "socket_connected" // (handle): how the connection turned out
	SocketRead      Intrinsic = "socket_read"      // (handle, Buffer of U8, max U64) how many bytes it appended
	SocketWrite     Intrinsic = "socket_write"     // (handle, t) how many bytes it sent
	SocketShutdown  Intrinsic = "socket_shutdown"  // (handle): sends no more
	SocketNoDelay   Intrinsic = "socket_no_delay"  // (handle, Bool)
	SocketAddress   Intrinsic = "socket_address"   // (handle, peer Bool) an address
	SocketClose     Intrinsic = "socket_close"     // (handle)
	SocketWait      Intrinsic = "socket_wait"      // (handle, writing Bool, milliseconds U64) Bool: false if the time, unless 0, ran out
	ResolveHost     Intrinsic = "resolve_host"     // (name Text) Text: its IP addresses as text, each followed by a space
)

// A poller belongs to the thread that made it. Its handle is positive, and never used again.
const (
	PollerNew   Intrinsic = "poller_new"   // () a handle
	PollerWatch Intrinsic = "poller_watch" // (socket, the poller that had it or 0, poller, uncounted Function of readable, writable Bool)
	PollerPoll  Intrinsic = "poller_poll"  // (poller, waits Bool, Timer or null), no result: invokes the Function of each socket that has become ready
	PollerRing  Intrinsic = "poller_ring"  // (poller), no result, from any thread: ends its wait, or else its next one
	PollerClose Intrinsic = "poller_close" // (poller), no result
)

// outsideSignature is signature for the intrinsics of this file.
func outsideSignature(op Intrinsic) string {
	switch op {
	case Simulated, Restless:
		return "b"
	case FaultLimit, ChooseFault:
		return "ii"
	case ProcessID:
		return "i"
	case WallClock, PollerNew:
		return "l"
	case GivenInput:
		return "uut"
	case TempFolder:
		return "t"
	case Environment, GivenPath, GivenFile, ResolveHost:
		return "tt"
	case GivenKind, FileRemove, SocketListen, SocketConnect:
		return "tl"
	case FileOpen:
		return "til"
	case FileRead, SocketRead:
		return "lBul"
	case FileWrite, SocketWrite:
		return "ltl"
	case FileSync, FileClose, SocketAccept, SocketConnected, SocketShutdown, SocketClose:
		return "ll"
	case FileRename:
		return "ttl"
	case FileExists:
		return "tb"
	case SocketNoDelay:
		return "lbl"
	case SocketAddress:
		return "lbt"
	case PollerWatch:
		return "lllFl"
	case PollerPoll:
		return "lbT-"
	case PollerRing, PollerClose:
		return "l-"
	case Trace:
		return "t?i-"
	case SocketWait:
		return "lbub"
	}
	return systemSignatures[op]
}

// IsOutside reports whether op is about the process, files, sockets or a tracer.
func (op Intrinsic) IsOutside() bool { return outsideSignature(op) != "" }
