//go:build linux && (amd64 || arm64)

package ebpf

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"

	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// ReadAt reads the process's memory while that lasts, and then its files.
func (m *image) ReadAt(p []byte, address int64) (int, error) {
	if n, err := m.memory.ReadAt(p, address); n > 0 {
		return n, err
	}
	return m.Space.ReadAt(p, address)
}

// A record is a copy of a structure of the target's, all zeros if it is unreadable.
type record []byte

func (m *image) read(address uint64, size int) record {
	r := make(record, size)
	if _, err := m.ReadAt(r, int64(address)); err != nil {
		clear(r)
	}
	return r
}

func (r record) uint32(offset int) uint32 { return binary.NativeEndian.Uint32(r[offset:]) }
func (r record) uint64(offset int) uint64 { return binary.NativeEndian.Uint64(r[offset:]) }

func (r record) uint64s() []uint64 {
	all := make([]uint64, len(r)/8)
	for i := range all {
		all[i] = r.uint64(8 * i)
	}
	return all
}

// pointer reads 8 bytes.
func (m *image) pointer(address uint64) uint64 { return m.read(address, 8).uint64(0) }

// maxSlice bounds a slice of the target's.
const maxSlice = 1 << 22

// pointers reads a Go slice of them, which may grow meanwhile.
func (m *image) pointers(address uint64) []uint64 {
	for range 3 {
		slice := m.read(address, 16)
		elements := m.read(slice.uint64(0), 8*int(min(slice.uint64(8), maxSlice)))
		if m.pointer(address) == slice.uint64(0) {
			return elements.uint64s()
		}
	}
	return nil
}

// maxText bounds a string of the target's, whose memory may hold anything.
const maxText = 4096

// text returns the Go string at an offset of a record.
func (m *image) text(r record, offset int) string {
	return string(bytes.TrimRight(m.read(r.uint64(offset), int(min(r.uint64(offset+8), maxText))), "\x00"))
}

// site reads a header.Site; nil if there is none.
func (m *image) site(address uint64) *result.Location {
	if address == 0 || m.sites[address] != nil {
		return m.sites[address]
	}
	r := m.read(address, header.SiteSize)
	if file := m.text(r, header.SiteFileOffset); file != "" {
		m.sites[address] = &result.Location{File: nearby(file), Line: int(r.uint32(header.SiteLineOffset)), Column: int(r.uint32(header.SiteColumnOffset))}
	}
	return m.sites[address]
}

// siteFrames is a stack of which only a header.Site is known.
func (m *image) siteFrames(address uint64) []result.Frame {
	if site := m.site(address); site != nil {
		return []result.Frame{{Function: "task", Location: result.Location{File: site.File, Line: site.Line}}}
	}
	return []result.Frame{}
}

// label reads a header.Label.
func (m *image) label(address uint64) (string, *result.Location) {
	return m.text(m.read(address, header.LabelSize), header.LabelNameOffset), m.site(address + header.LabelSiteOffset)
}

func (m *image) frames(addresses []uint64) []result.Frame {
	frames := append([]result.Frame{}, m.Frames(addresses)...)
	for i := range frames {
		frames[i].File = nearby(frames[i].File)
	}
	return frames
}

// nearby makes a path relative if it is below the working directory.
func nearby(path string) string {
	if dir, err := os.Getwd(); err == nil && dir != "/" {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
