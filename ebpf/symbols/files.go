package symbols

import (
	"debug/elf"
	"slices"
	"strings"

	"pepcheck/compiler/gogen/mangle"
)

// Without returns a space that shares the files of s, except those with an address
// from start up to end. Closing either space closes the shared files.
func (s *Space) Without(start, end uint64) Space {
	return Space{slices.DeleteFunc(slices.Clone(s.objects), func(o *object) bool {
		return slices.ContainsFunc(o.elf.Progs, func(p *elf.Prog) bool {
			return p.Type == elf.PT_LOAD && p.Vaddr+o.bias < end && start < p.Vaddr+o.bias+p.Memsz
		})
	})}
}

// Share adds the file that has an address in another space.
func (s *Space) Share(other *Space, address uint64) {
	if o, _ := other.find(address); o != nil {
		s.objects = append(s.objects, o)
	}
}

// ProgramSymbols returns the symbols of the first file, which is the executable unless
// that is loaded above its libraries. Those of C++ and Rust are not demangled.
func (s *Space) ProgramSymbols() []Symbol {
	if len(s.objects) == 0 {
		return nil
	}
	return s.objects[0].symbols()
}

// Official reports whether the official Pepper compiler made any of the files.
func (s *Space) Official() bool {
	return slices.ContainsFunc(s.objects, func(o *object) bool { return o.symbols() != nil && o.official })
}

// ModuleVariables returns the variables that can hold a reference, in the files that
// the official Pepper compiler made.
func (s *Space) ModuleVariables() (variables []Symbol) {
	for _, o := range s.objects {
		for _, symbol := range o.symbols() {
			if !o.official {
				break
			}
			if segment := o.segment(symbol.Start); symbol.Size == 8 && segment != nil && segment.Flags&elf.PF_W != 0 {
				variables = append(variables, Symbol{symbol.Name, symbol.Start + o.bias, symbol.Size})
			}
		}
	}
	return variables
}

// Origin returns the symbol of the outermost function of the user's in a stack of a program
// that we built, or "". Unlike their names in Frames, those of two closures differ.
func (s *Space) Origin(addresses []uint64) string {
	for _, address := range slices.Backward(addresses) {
		if o, linked := s.find(address - 1); o != nil {
			frame, _ := o.goFrame(linked)
			if _, inLibrary := mangle.SourcePath(frame.File); !inLibrary && strings.HasSuffix(frame.File, ".pep") {
				return frame.Function
			}
		}
	}
	return ""
}

// HasFiles reports whether any has been added.
func (s *Space) HasFiles() bool { return len(s.objects) > 0 }
