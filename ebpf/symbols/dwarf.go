package symbols

import (
	"debug/dwarf"
	"slices"

	"pepcheck/reports/result"
)

// sourceFrames returns the function at an address and those inlined into it,
// innermost first; nil if data, which may be nil, does not cover the address.
func sourceFrames(data *dwarf.Data, address uint64) (frames []result.Frame) {
	if data == nil {
		return nil
	}
	entries := data.Reader()
	unit, err := entries.SeekPC(address)
	if err != nil {
		return nil
	}
	lines, err := data.LineReader(unit)
	if err != nil || lines == nil {
		return nil
	}
	at, found := lineAt(lines, address)
	if !found {
		return nil
	}
	files := lines.Files()
	for _, call := range slices.Backward(callsAt(data, entries, address)) {
		frames = append(frames, result.Frame{Function: functionName(data, call), Location: at})
		file, _ := call.Val(dwarf.AttrCallFile).(int64)
		number, _ := call.Val(dwarf.AttrCallLine).(int64)
		if at = (result.Location{Line: int(number)}); uint64(file) < uint64(len(files)) && files[file] != nil {
			at.File = files[file].Name
		}
	}
	return frames
}

// lineAt looks through the whole table. LineReader.SeekPC takes the sequences to
// be in order, which they are not when a compiler moves main or cold code.
func lineAt(lines *dwarf.LineReader, address uint64) (result.Location, bool) {
	for row, next := (dwarf.LineEntry{}), (dwarf.LineEntry{}); lines.Next(&next) == nil; row = next {
		if row.File != nil && !row.EndSequence && row.Address <= address && address < next.Address {
			return result.Location{File: row.File.Name, Line: row.Line}, true
		}
	}
	return result.Location{}, false
}

// callsAt reads a unit's entries for the function and the inlined calls that
// cover an address, outermost first.
func callsAt(data *dwarf.Data, entries *dwarf.Reader, address uint64) (calls []*dwarf.Entry) {
	for depth, innermost := 1, 0; depth > innermost; {
		entry, err := entries.Next()
		if err != nil || entry == nil {
			break
		}
		if entry.Tag == 0 {
			depth--
			continue
		}
		if entry.Tag == dwarf.TagSubprogram || entry.Tag == dwarf.TagInlinedSubroutine {
			ranges, _ := data.Ranges(entry)
			if !slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] }) {
				entries.SkipChildren()
				continue
			}
			calls, innermost = append(calls, entry), depth
		}
		if entry.Children {
			depth++
		}
	}
	return calls
}

// functionName prefers the linkage name, which has the function's namespace.
func functionName(data *dwarf.Data, entry *dwarf.Entry) (name string) {
	// An inlined call refers to a definition, and that to a declaration.
	for range 3 {
		if linkage, found := entry.Val(dwarf.AttrLinkageName).(string); found {
			return Demangle(linkage)
		}
		if plain, found := entry.Val(dwarf.AttrName).(string); found {
			name = plain
		}
		origin, found := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !found {
			origin, found = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !found {
			break
		}
		entries := data.Reader()
		entries.Seek(origin)
		if entry, _ = entries.Next(); entry == nil {
			break
		}
	}
	return name
}
