package symbols

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"sort"
	"sync"

	"github.com/go-delve/delve/pkg/dwarf/frame"

	"pepcheck/reports/result"
)

// An object is a loaded ELF file. Its methods take addresses as they were linked.
type object struct {
	file *os.File
	elf  *elf.File
	name string
	bias uint64 // loaded address less linked address

	// Each of these gives nil if the file has no such table.
	symbols    func() []Symbol
	goTable    func() *goTable
	debug      func() *dwarf.Data
	callFrames func() frame.FrameDescriptionEntries

	official bool // the official Pepper compiler made it; set by symbols
	named    map[uint64][]result.Frame
	rules    map[uint64]Rule
}

func load(file *os.File, name string, start, offset uint64) (*object, error) {
	f, err := elf.NewFile(file)
	if err != nil {
		return nil, err
	}
	code := slices.IndexFunc(f.Progs, func(p *elf.Prog) bool {
		return p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 && offset < p.Off+p.Filesz
	})
	if code < 0 || f.Class != elf.ELFCLASS64 {
		return nil, errors.New("no 64-bit code")
	}
	o := &object{file: file, elf: f, name: path.Base(name), named: map[uint64][]result.Frame{}, rules: map[uint64]Rule{}}
	o.bias = (start - offset) - (f.Progs[code].Vaddr - f.Progs[code].Off)
	o.symbols, o.goTable, o.callFrames = lazy(o.readSymbols), lazy(o.readGoTable), lazy(o.readCallFrames)
	o.debug = lazy(func() *dwarf.Data {
		data, _ := f.DWARF()
		return data
	})
	return o, nil
}

func lazy[T any](read func() T) func() T {
	return sync.OnceValue(func() T { return tolerant(read) })
}

// tolerant returns the zero value if read panics, as the readers of line tables
// and call frames do on a damaged file.
func tolerant[T any](read func() T) T {
	defer func() { _ = recover() }()
	return read()
}

func (o *object) segment(address uint64) *elf.Prog {
	for _, p := range o.elf.Progs {
		if p.Type == elf.PT_LOAD && address-p.Vaddr < p.Memsz {
			return p
		}
	}
	return nil
}

// section returns the contents and address of a section, or nil.
func (o *object) section(name string) ([]byte, uint64) {
	if s := o.elf.Section(name); s != nil {
		if data, err := s.Data(); err == nil {
			return data, s.Addr
		}
	}
	return nil, 0
}

func (o *object) readSymbols() (symbols []Symbol) {
	static, _ := o.elf.Symbols()
	dynamic, _ := o.elf.DynamicSymbols()
	for _, s := range slices.Concat(static, dynamic) {
		if kind := elf.ST_TYPE(s.Info); (kind == elf.STT_FUNC || kind == elf.STT_OBJECT) && s.Section != elf.SHN_UNDEF {
			symbols = append(symbols, Symbol{s.Name, s.Value, s.Size})
		}
	}
	if o.official = slices.ContainsFunc(symbols, func(s Symbol) bool { return provesPepper(s.Name) }); o.official {
		for i := range symbols {
			symbols[i].Name = demanglePepper(symbols[i].Name)
		}
	}
	// Of aliases the shortest stays: pthread_mutex_lock, not __pthread_mutex_lock.
	slices.SortFunc(symbols, func(a, b Symbol) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.Size, a.Size), len(a.Name)-len(b.Name))
	})
	return slices.CompactFunc(symbols, func(a, b Symbol) bool { return a.Start == b.Start })
}

func (o *object) symbol(address uint64) (Symbol, bool) {
	symbols := o.symbols()
	i := sort.Search(len(symbols), func(i int) bool { return symbols[i].Start > address })
	if i == 0 || !symbols[i-1].Has(address) {
		return Symbol{}, false
	}
	return symbols[i-1], true
}

// frames returns the calls under way at an address, the innermost inlined one first.
func (o *object) frames(address uint64) []result.Frame {
	if frames, found := o.named[address]; found {
		return frames
	}
	frames := tolerant(func() []result.Frame { return sourceFrames(o.debug(), address) })
	if len(frames) == 0 {
		frames = []result.Frame{{Location: result.Location{File: o.name}}}
	}
	outer := &frames[len(frames)-1]
	if symbol, found := o.symbol(address); found {
		outer.Function = Demangle(symbol.Name)
	} else if outer.Function == "" {
		outer.Function = fmt.Sprintf("%s+%#x", o.name, address+1)
	}
	for i := 0; o.official && i < len(frames)-1; i++ {
		frames[i].Function = demanglePepper(frames[i].Function)
	}
	o.named[address] = frames
	return frames
}
