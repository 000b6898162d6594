// Package symbols gives meaning to the addresses of a Linux process: it names
// code and variables, and unwinds stacks.
//
// A Space learns each executable and library while the process lives and keeps
// the file open, so it still answers after the process has exited, or the file
// was replaced. Go and Pepper code is read from the Go line table, which
// stripping leaves; other code from ELF symbols, DWARF and .eh_frame. Each table
// is read when it is first needed, and a damaged one counts as missing.
package symbols

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pepcheck/compiler/gogen/mangle"
	"pepcheck/reports/result"
)

// A Space is the address space of one process, between two execs. The zero value
// is empty. It is not safe for concurrent use.
type Space struct{ objects []*object }

// Add takes over a file, of which the code from offset on is mapped at start.
func (s *Space) Add(file *os.File, path string, start, offset uint64) error {
	o, err := load(file, path, start, offset)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	s.objects = append(s.objects, o)
	return nil
}

// Close closes the files.
func (s *Space) Close() (err error) {
	for _, o := range s.objects {
		err = errors.Join(err, o.file.Close())
	}
	return err
}

// find returns the object that has an address, and that address as it was linked.
func (s *Space) find(address uint64) (*object, uint64) {
	for _, o := range slices.Backward(s.objects) {
		if linked := address - o.bias; o.segment(linked) != nil {
			return o, linked
		}
	}
	return nil, 0
}

// Has reports whether an address is in one of the files.
func (s *Space) Has(address uint64) bool {
	o, _ := s.find(address)
	return o != nil
}

// ReadAt reads the files as they are mapped: the memory as it was at start-up.
func (s *Space) ReadAt(p []byte, address int64) (int, error) {
	o, linked := s.find(uint64(address))
	if o == nil {
		return 0, io.EOF
	}
	segment := o.segment(linked)
	return segment.ReadAt(p, int64(linked-segment.Vaddr))
}

// FileOffset returns where in its file the code at an address is; 0 if it is in none.
func (s *Space) FileOffset(address uint64) uint64 {
	o, linked := s.find(address)
	if o == nil {
		return 0
	}
	segment := o.segment(linked)
	return linked - segment.Vaddr + segment.Off
}

// A Symbol is a named range of addresses.
type Symbol struct {
	Name        string
	Start, Size uint64
}

// Has reports whether an address is in the symbol.
func (s Symbol) Has(address uint64) bool { return address-s.Start < s.Size }

// Variable returns the static variable that has an address.
func (s *Space) Variable(address uint64) (Symbol, bool) {
	o, linked := s.find(address)
	if o == nil {
		return Symbol{}, false
	}
	symbol, found := o.symbol(linked)
	return Symbol{Demangle(symbol.Name), symbol.Start + o.bias, symbol.Size}, found
}

// FindData returns the address of a variable that starts out with these bytes,
// in the file that has the address near; 0 if there is none.
func (s *Space) FindData(near uint64, initial []byte) uint64 {
	o, _ := s.find(near)
	if o == nil {
		return 0
	}
	data, address := o.section(".data")
	if i := bytes.Index(data, initial); i >= 0 {
		return address + o.bias + uint64(i)
	}
	return 0
}

// GoFunction returns a function of the Go program, or an empty Symbol.
func (s *Space) GoFunction(name string) Symbol {
	for _, o := range s.objects {
		if table := o.goTable(); table != nil {
			if f := table.LookupFunc(name); f != nil {
				return Symbol{name, f.Entry + o.bias, f.End - f.Entry}
			}
		}
	}
	return Symbol{}
}

// Frames names a stack of return addresses, with the calls that were inlined.
// A stack in a program of ours keeps only the frames of the user's own code, or
// if there are none, of the library's.
func (s *Space) Frames(addresses []uint64) []result.Frame {
	var all, library, own []result.Frame
	var piece *result.Frame // the innermost of a long function, which has that function's line
	for _, address := range addresses {
		o, linked := s.find(address - 1) // in the call, not after it
		if o == nil {
			all = append(all, result.Frame{Function: fmt.Sprintf("%#x", address)})
			continue
		}
		frame, found := o.goFrame(linked)
		if !found {
			all = append(all, o.frames(linked)...)
			continue
		}
		if mangle.IsPiece(frame.Function) && strings.HasSuffix(frame.File, ".pep") {
			piece = cmp.Or(piece, &frame)
			continue
		} else if piece != nil {
			frame.File, frame.Line, piece = piece.File, piece.Line, nil
		}
		var inLibrary bool
		frame.File, inLibrary = mangle.SourcePath(frame.File)
		all = append(all, frame)
		switch frame.Function = mangle.Source(frame.Function); {
		case !strings.HasSuffix(frame.File, ".pep"):
		case inLibrary:
			library = append(library, frame)
		default:
			own = append(own, frame)
		}
	}
	switch {
	case len(own) > 0:
		return own
	case len(library) > 0:
		return library
	}
	return all
}
