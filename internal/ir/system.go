package ir

// Real folders and the rest of real files, with results as in outside.go. A kind is
// one of package given's, and a listing is what given.List returns.
const (
	FileSeek     Intrinsic = "file_seek"     // (handle, offset I64, origin I32) the new position
	FileResize   Intrinsic = "file_resize"   // (handle, size U64)
	FileStatus   Intrinsic = "file_status"   // (handle or -1, path Text, follow Bool, Buffer of U8) the kind: appends size, mode, and the times of change and access, in decimal between spaces
	FileLock     Intrinsic = "file_lock"     // (handle, kind I32, waits Bool): none, shared or exclusive
	FileStamp    Intrinsic = "file_stamp"    // (handle or -1, path Text, stamp I32, value I64): sets the mode, or the time of change or access
	LinkCreate   Intrinsic = "link_create"   // (target Text, path Text)
	LinkRead     Intrinsic = "link_read"     // (path Text, Buffer of U8): appends the target
	FolderEnter  Intrinsic = "folder_enter"  // (path Text): makes it the working folder
	PathResolve  Intrinsic = "path_resolve"  // (path Text, Buffer of U8): appends the absolute path without links
	FolderCreate Intrinsic = "folder_create" // (path Text, mode I32)
	FolderRemove Intrinsic = "folder_remove" // (path Text)
	FolderList   Intrinsic = "folder_list"   // (path Text, Buffer of U8): appends the listing
)

// Real datagram sockets. An empty address is a Unix socket without a path, or the peer. The other calls are those of every socket.
const (
	DatagramBind    Intrinsic = "datagram_bind"    // (address) a handle
	DatagramConnect Intrinsic = "datagram_connect" // (handle, address)
	DatagramSend    Intrinsic = "datagram_send"    // (handle, Text, address)
	DatagramReceive Intrinsic = "datagram_receive" // (handle, Buffer of U8, max U64) the size: appends the datagram, and then its sender's address
	DatagramPair    Intrinsic = "datagram_pair"    // () two handles, the second times 2^32
)

// The real machine, child processes and signals.
const (
	MachineFact Intrinsic = "machine_fact" // (name Text) Text: empty if it is not known
	// ChildStart takes the program and its arguments, then the environment, each item followed by a zero byte;
	// the folder; a letter for each standard stream (inherit, pipe or null); and a Buffer of U8, to which it
	// appends the handles of the three pipes, in decimal between spaces. It returns the id of the process.
	ChildStart  Intrinsic = "child_start"
	ChildExec   Intrinsic = "child_exec"   // the first three of those: the program takes this one's place
	ChildWait   Intrinsic = "child_wait"   // (id, waits Bool) the exit code, plus the signal times 2^32
	ChildKill   Intrinsic = "child_kill"   // (id)
	SignalWatch Intrinsic = "signal_watch" // (number I32), no result
	SignalNext  Intrinsic = "signal_next"  // () I32: waits for a watched signal
	SignalRaise Intrinsic = "signal_raise" // (number I32), no result: it has its usual effect
)

// systemSignatures holds the signatures of the intrinsics of this file and of foreign.go.
var systemSignatures = map[Intrinsic]string{
	FileSeek: "llil", FileResize: "lul", FileStatus: "ltbBl", PathResolve: "tBl",
	FolderCreate: "til", FolderRemove: "tl", FolderList: "tBl", FolderEnter: "tl",
	FileLock: "libl", FileStamp: "ltill", LinkCreate: "ttl", LinkRead: "tBl",
	DatagramBind: "tl", DatagramConnect: "ltl", DatagramSend: "lttl", DatagramReceive: "lBul", DatagramPair: "l",
	MachineFact: "tt", ChildStart: "ttttBl", ChildExec: "tttl", ChildWait: "lbl", ChildKill: "ll",
	SignalWatch: "i-", SignalNext: "i", SignalRaise: "i-",
	Unmodelled: "t-", IsTerminal: "ib", ZoneOffset: "ll",
	ForeignCall: "ttBblFu", ForeignLoad: "luu", ForeignStore: "luu-", ForeignText: "lut", ForeignAddress: "Bl",
	ForeignLend: "tt", ForeignLent: "tl", ForeignLiteral: "tl", ForeignSlot: "Fl", ForeignEntry: "ll",
}
