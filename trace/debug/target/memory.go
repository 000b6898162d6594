package target

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"
	"github.com/go-delve/delve/pkg/proc"
)

// A Memory is a Go value in a process, read only when and as far as it is asked
// for: the runtime's objects all lead to each other.
//
// Whatever is reached through nil reads as zero. So does what cannot be read,
// which Process.Fault then reports.
type Memory struct {
	process *Process
	typ     godwarf.Type
	Address uint64 // 0 if it was reached through nil
}

func (p *Process) at(address uint64, typ godwarf.Type) Memory {
	return Memory{p, godwarf.ResolveTypedef(typ), address}
}

func (p *Process) memoryOf(v *proc.Variable) Memory {
	if v.Unreadable != nil || v.Flags&proc.VariableFakeAddress != 0 {
		return Memory{process: p}
	}
	return p.at(v.Addr, v.RealType)
}

// Fault is Process.Fault, for the process that the memory is in.
func (m Memory) Fault() error {
	if m.process == nil {
		return nil
	}
	return m.process.Fault()
}

// Size returns the value's size in bytes.
func (m Memory) Size() uint64 {
	if m.typ == nil {
		return 0
	}
	return uint64(m.typ.Size())
}

// Deref returns what a pointer points to; any other value stands for itself.
func (m Memory) Deref() Memory {
	if pointer, ok := m.typ.(*godwarf.PtrType); ok {
		return m.process.at(m.Uint(), pointer.Type)
	}
	return m
}

func (m Memory) fields() []*godwarf.StructField {
	switch t := m.typ.(type) {
	case *godwarf.StructType:
		return t.Field
	case *godwarf.SliceType:
		return t.Field
	case *godwarf.StringType:
		return t.Field
	}
	return nil
}

// Field follows a path of fields, and the pointers on the way.
func (m Memory) Field(path ...string) Memory {
	for _, name := range path {
		m = m.Deref()
		m = m.FieldAt(slices.IndexFunc(m.fields(), func(f *godwarf.StructField) bool { return f.Name == name }))
	}
	return m
}

// FieldAt is Field, by position.
func (m Memory) FieldAt(i int) Memory {
	m = m.Deref()
	fields := m.fields()
	if i < 0 || i >= len(fields) {
		if m.typ != nil {
			m.process.fail(fmt.Errorf("the program's type %s lacks a field that this version of pepcheck gives it", m.typ))
		}
		return Memory{process: m.process}
	}
	return m.offset(uint64(fields[i].ByteOffset), fields[i].Type)
}

func (m Memory) offset(bytes uint64, typ godwarf.Type) Memory {
	if m.Address == 0 {
		bytes = 0
	}
	return m.process.at(m.Address+bytes, typ)
}

// Len returns the length of a slice or string.
func (m Memory) Len() int { return int(m.Field("len").Int()) }

// Index returns an element of an array, slice or string.
func (m Memory) Index(i int) Memory {
	first := m
	if array, ok := m.typ.(*godwarf.ArrayType); ok {
		first = m.offset(0, array.Type)
	} else {
		first = m.FieldAt(0).Deref()
	}
	if first.Address != 0 {
		first.Address += uint64(i) * first.Size()
	}
	return first
}

func (m Memory) read(size int) []byte {
	data := make([]byte, size)
	if m.Address != 0 && size > 0 {
		if _, err := m.process.group.Selected.Memory().ReadMemory(data, m.Address); err != nil {
			m.process.fail(fmt.Errorf("cannot read the program's memory: %w", err))
		}
	}
	return data
}

// Uint returns the bits of a number, bool or pointer, or the first word of anything larger.
func (m Memory) Uint() uint64 {
	var word [8]byte
	copy(word[:], m.read(int(min(m.Size(), 8))))
	return binary.LittleEndian.Uint64(word[:])
}

// Int returns a signed integer.
func (m Memory) Int() int64 {
	unused := 64 - 8*min(m.Size(), 8)
	return int64(m.Uint()<<unused) >> unused
}

// Text returns a name or a message of the runtime's, cut short if it is absurdly long.
func (m Memory) Text() string { return m.Prefix(1 << 20) }

// Prefix returns at most limit bytes of a string or a slice of bytes.
func (m Memory) Prefix(limit int) string { return string(m.Index(0).read(min(max(m.Len(), 0), limit))) }

// Set writes a number or bool.
func (m Memory) Set(bits uint64) {
	data := binary.LittleEndian.AppendUint64(nil, bits)[:min(m.Size(), 8)]
	if _, err := m.process.group.Selected.Memory().WriteMemory(m.Address, data); err != nil {
		m.process.fail(fmt.Errorf("cannot write the program's memory: %w", err))
	}
}

// As returns the same memory as a value of a named Go type, or of a pointer to one.
func (m Memory) As(name string) Memory {
	if m.Address == 0 {
		return m
	}
	return m.process.evaluate(fmt.Sprintf("*(*%q)(%#x)", name, m.Address))
}

// Concrete returns the pointer in an interface, and the name of the type that it
// points to; that is "" for nil.
func (m Memory) Concrete() (Memory, string) {
	if m.Uint() != 0 {
		t := m.process.group.Selected
		if scope, err := proc.ThreadScope(t, t.CurrentThread()); err == nil {
			v, err := scope.EvalExpression(fmt.Sprintf("*(*%q)(%#x)", m.typ.Common().Name, m.Address), proc.LoadConfig{})
			if err == nil && v.Kind == reflect.Interface && len(v.Children) > 0 {
				if pointer, ok := v.Children[0].RealType.(*godwarf.PtrType); ok {
					return m.offset(m.Size()/2, pointer), pointer.Type.Common().Name
				}
			}
		}
	}
	return Memory{process: m.process}, ""
}
