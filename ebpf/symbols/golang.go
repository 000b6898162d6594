package symbols

import (
	"debug/gosym"
	"encoding/binary"
	"sort"

	"pepcheck/reports/result"
)

// A goTable is the line table of a Go program.
type goTable struct {
	*gosym.Table
	data []byte
	text uint64 // the address that the table's offsets start from
}

func (o *object) readGoTable() *goTable {
	data, _ := o.section(".gopclntab")
	if data == nil {
		return nil
	}
	text := o.elf.Section(".text").Addr
	for _, symbol := range o.symbols() {
		if symbol.Name == "runtime.text" { // C code may come before it
			text = symbol.Start
		}
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, text))
	if err != nil {
		return nil
	}
	return &goTable{table, data, text}
}

func (o *object) goFrame(address uint64) (result.Frame, bool) {
	table := o.goTable()
	if table == nil {
		return result.Frame{}, false
	}
	file, line, function := table.PCToLine(address)
	if function == nil {
		return result.Frame{}, false
	}
	return result.Frame{Function: function.Name, Location: result.Location{File: file, Line: line}}, true
}

// The parts of the table that package gosym does not read, as in Go 1.20 and
// later: runtime.pcHeader, and runtime._func.
const (
	goMagic           = 0xfffffff1
	goQuantumOffset   = 6
	goValuesOffset    = 56
	goFunctionsOffset = 64
	goFrameSizeOffset = 16
)

// frameSize returns how far the function at an address has moved the stack pointer.
func (t *goTable) frameSize(address uint64) (int64, bool) {
	order := binary.LittleEndian
	i := sort.Search(len(t.Funcs), func(i int) bool { return t.Funcs[i].End > address })
	if order.Uint32(t.data) != goMagic || i == len(t.Funcs) || address < t.Funcs[i].Entry {
		return 0, false
	}
	// The functions are an index of (entry, offset) pairs, and then the records.
	functions := t.data[order.Uint64(t.data[goFunctionsOffset:]):]
	record := functions[order.Uint32(functions[8*i+4:]):]
	values := t.data[order.Uint64(t.data[goValuesOffset:]):][order.Uint32(record[goFrameSizeOffset:]):]

	// Each pair is a change of the size, and for how many instructions it holds.
	for size, end := int64(-1), t.Funcs[i].Entry; ; {
		change, n := binary.Varint(values)
		length, m := binary.Uvarint(values[n:])
		if change == 0 {
			return 0, false
		}
		size, end, values = size+change, end+length*uint64(t.data[goQuantumOffset]), values[n+m:]
		if address < end {
			return size, true
		}
	}
}
