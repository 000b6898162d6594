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
