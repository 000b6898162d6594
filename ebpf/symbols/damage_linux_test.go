package symbols

import (
	"bytes"
	"debug/elf"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"pepcheck/ebpf/tracetest"
)

// A target's files are not ours to trust: its tables may hold anything.
func TestDamagedTables(t *testing.T) {
	path := filepath.Join(t.TempDir(), "target")
	tracetest.Output(t, tracetest.Tool(t, "gcc", "-O2", "-g", "-pthread", "../testdata/pthreads.c", "-o", path))
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := elf.NewFile(bytes.NewReader(whole))
	if err != nil {
		t.Fatal(err)
	}
	text, random := file.Section(".text"), rand.New(rand.NewPCG(1, 2))
	for round := range 100 {
		damaged := bytes.Clone(whole)
		table := file.Section([]string{".eh_frame", ".debug_line", ".debug_info", ".debug_abbrev", ".symtab"}[round%5])
		for range 1 + round/5 {
			damaged[table.Offset+random.Uint64N(table.Size)] = byte(random.Uint32())
		}
		if err := os.WriteFile(path, damaged, 0o666); err != nil {
			t.Fatal(err)
		}
		opened, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		var s Space
		if err := s.Add(opened, path, text.Addr, text.Offset); err != nil {
			t.Fatal(err)
		}
		for address := text.Addr + 1; address < text.Addr+text.Size; address += 97 {
			addresses, _ := s.Unwind(Registers{PC: address, SP: 64}, bytes.NewReader(whole), nil)
			if frames := s.Frames(addresses); len(frames) < len(addresses) || len(addresses) == 0 {
				t.Fatalf("round %d: %d addresses have %d frames", round, len(addresses), len(frames))
			}
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
