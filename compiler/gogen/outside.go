package gogen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// outsideTemplates are the impure templates for the process, files and sockets.
// One that starts with _NAME. calls the package sched/rt/NAME, which is imported
// only then: what a program does not use costs it no time in the linker.
var outsideTemplates = map[ir.Intrinsic]string{
	ir.Simulated:       "_t.Simulated()",
	ir.FaultLimit:      "_t.FaultLimit($0)",
	ir.ChooseFault:     "_t.ChooseFault(@, $0)",
	ir.Environment:     "_system.Environment(_t, $0)",
	ir.ProcessID:       "_system.ProcessID(_t)",
	ir.TempFolder:      "_system.TempFolder()",
	ir.GivenInput:      "_system.GivenInput(_t, $0, $1)",
	ir.GivenPath:       "_system.GivenPath($0)",
	ir.GivenKind:       "_system.GivenKind($0)",
	ir.GivenFile:       "_system.GivenFile($0)",
	ir.WallClock:       "_system.WallClock()",
	ir.FileOpen:        "_system.FileOpen($0, $1)",
	ir.FileRead:        "_system.FileRead($0, &$1.Items, $2)",
	ir.FileWrite:       "_system.FileWrite($0, $1)",
	ir.FileSync:        "_system.FileSync($0)",
	ir.FileClose:       "_system.FileClose($0)",
	ir.FileRename:      "_system.FileRename($0, $1)",
	ir.FileRemove:      "_system.FileRemove($0)",
	ir.FileExists:      "_system.FileExists($0)",
	ir.SocketListen:    "_socket.Listen($0)",
	ir.SocketAccept:    "_socket.Accept($0)",
	ir.SocketConnect:   "_socket.Connect($0)",
	ir.SocketConnected: "_socket.Connected($0)",
	ir.SocketRead:      "_socket.Read($0, &$1.Items, $2)",
	ir.SocketWrite:     "_socket.Write($0, $1)",
	ir.SocketShutdown:  "_socket.Shutdown($0)",
	ir.SocketNoDelay:   "_socket.NoDelay($0, $1)",
	ir.SocketAddress:   "_socket.Address($0, $1)",
	ir.SocketClose:     "_socket.Close($0)",
	ir.SocketWait:      "_socket.Wait($0, $1, $2)",
	ir.PollerNew:       "_socket.NewPoller()",
	ir.PollerWatch:     "_socket.Watch($0, $1, $2, $3)",
	ir.PollerPoll:      "_socket.Poll(_t, @, $0, $1, $2)",
	ir.PollerRing:      "_socket.Ring($0)",
	ir.PollerClose:     "_socket.ClosePoller($0)",
	ir.Unmodelled:      "_system.Unmodelled($0)",
	ir.IsTerminal:      "_system.IsTerminal($0)",
	ir.ZoneOffset:      "_system.ZoneOffset($0)",
	ir.ForeignCall:     "_foreign.Call(_t, @, $0, $1, $2.Items, $3, $4, $5)",
	ir.ForeignLoad:     "_foreign.Load($0, $1)",
	ir.ForeignStore:    "_foreign.Store($0, $1, $2)",
	ir.ForeignText:     "_foreign.Text($0, $1)",
	ir.ForeignAddress:  "_foreign.Address($0.Items)",
	ir.ForeignLend:     "_foreign.Lend($0)",
	ir.ForeignLent:     "_foreign.Lent($0)",
	ir.ForeignLiteral:  "_foreign.Literal($0)",
	ir.ForeignSlot:     "_foreign.Slot($0)",
	ir.ForeignEntry:    "_foreign.Entry($0)",
	ir.FileSeek:        "_system.FileSeek($0, $1, $2)",
	ir.FileResize:      "_system.FileResize($0, $1)",
	ir.FileStatus:      "_system.FileStatus($0, $1, $2, &$3.Items)",
	ir.FileLock:        "_system.FileLock($0, $1, $2)",
	ir.FileStamp:       "_system.FileStamp($0, $1, $2, $3)",
	ir.LinkCreate:      "_system.LinkCreate($0, $1)",
	ir.LinkRead:        "_system.LinkRead($0, &$1.Items)",
	ir.FolderEnter:     "_system.FolderEnter($0)",
	ir.PathResolve:     "_system.PathResolve($0, &$1.Items)",
	ir.FolderCreate:    "_system.FolderCreate($0, $1)",
	ir.FolderRemove:    "_system.FolderRemove($0)",
	ir.FolderList:      "_system.FolderList($0, &$1.Items)",
	ir.DatagramBind:    "_socket.DatagramBind($0)",
	ir.DatagramConnect: "_socket.DatagramConnect($0, $1)",
	ir.DatagramSend:    "_socket.DatagramSend($0, $1, $2)",
	ir.DatagramReceive: "_socket.DatagramReceive($0, &$1.Items, $2)",
	ir.DatagramPair:    "_socket.DatagramPair()",
	ir.MachineFact:     "_process.MachineFact($0)",
	ir.ChildStart:      "_process.ChildStart($0, $1, $2, $3, &$4.Items)",
	ir.ChildExec:       "_process.ChildExec($0, $1, $2)",
	ir.ChildWait:       "_process.ChildWait($0, $1)",
	ir.ChildKill:       "_process.ChildKill($0)",
	ir.SignalWatch:     "_process.SignalWatch($0)",
	ir.SignalNext:      "_process.SignalNext()",
	ir.SignalRaise:     "_process.SignalRaise($0)",
	ir.ResolveHost:     "_resolve.Host($0)",
}

// importFor notes the package that the code for op calls, if it is not always imported.
func (g *generator) importFor(op ir.Intrinsic) {
	if name, _, _ := strings.Cut(outsideTemplates[op], "."); name != "" && name != "_t" {
		g.imports[name] = true
	}
}

// importLines returns what importFor has noted, as lines of an import block.
func (g *generator) importLines() (lines string) {
	for _, name := range slices.Sorted(maps.Keys(g.imports)) {
		lines += fmt.Sprintf("\t%s %q\n", name, sched.Module+"/sched/rt/"+name[1:])
	}
	return lines
}
