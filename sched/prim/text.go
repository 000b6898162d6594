package prim

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf8"
	"unsafe"
)

// A text is a []byte whose bytes never change. Only TextAppend gives one spare
// capacity, and only TextAppend writes there. Sizes and offsets have been
// checked by the caller.

// Text returns the text that shares the bytes of s.
func Text(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// String returns the string that shares the bytes of text t.
func String(t []byte) string { return unsafe.String(unsafe.SliceData(t), len(t)) }

// TextSlice returns a part of t, with no spare room.
func TextSlice(t []byte, start, end uint64) []byte { return t[start:end:end] }

// TextConcat returns a followed by b.
func TextConcat(a, b []byte) []byte { return Text(String(a) + String(b)) }

// TextAppend returns a followed by b in amortised time proportional to b. It may
// use the spare room of a, which the caller must not append to again.
func TextAppend(a, b []byte) []byte { return append(a, b...) }

// TextEqual reports whether a and b hold the same bytes.
func TextEqual(a, b []byte) bool { return string(a) == string(b) }

// TextCompare orders texts by their bytes, and returns -1, 0 or 1.
func TextCompare(a, b []byte) int32 { return int32(bytes.Compare(a, b)) }

// TextFind returns the offset of the first needle in t that starts at or after
// from, or -1.
func TextFind(t, needle []byte, from uint64) int64 {
	if from > uint64(len(t)) {
		return -1
	}
	i := bytes.Index(t[from:], needle)
	if i < 0 {
		return -1
	}
	return int64(from) + int64(i)
}

// TextFindLast returns the offset of the last needle in t, or -1.
func TextFindLast(t, needle []byte) int64 { return int64(bytes.LastIndex(t, needle)) }

// TextHash returns a hash that is the same in every process and on every
// machine, which rules out hash/maphash: a schedule must replay anywhere.
func TextHash(t []byte) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hash := uint64(len(t)) + odd
	for ; len(t) >= 8; t = t[8:] {
		high, low := bits.Mul64(hash^binary.LittleEndian.Uint64(t), odd)
		hash = high ^ low
	}
	var tail uint64
	if n := len(t); n >= 4 { // the reads may overlap, which spares a loop
		tail = uint64(binary.LittleEndian.Uint32(t))<<32 | uint64(binary.LittleEndian.Uint32(t[n-4:]))
	} else if n > 0 {
		tail = uint64(t[0])<<16 | uint64(t[n/2])<<8 | uint64(t[n-1])
	}
	high, low := bits.Mul64(hash^tail, odd)
	return high ^ low
}

// TextIsUTF8 reports whether a text is valid UTF-8.
func TextIsUTF8(t []byte) bool { return utf8.Valid(t) }

// TextLength counts code points: the bytes that do not continue another.
func TextLength(t []byte) uint64 {
	var length uint64
	for _, b := range t {
		if b&0xc0 != 0x80 {
			length++
		}
	}
	return length
}

// TextOfBytes returns a copy of b as a text.
func TextOfBytes(b []byte) []byte { return slices.Clip(bytes.Clone(b)) }

// TextOfLong returns n in decimal.
func TextOfLong(n int64) []byte { return Text(strconv.FormatInt(n, 10)) }

// TextOfUlong returns n in a base from 2 to 36, in lower case.
func TextOfUlong(n uint64, base int32) []byte { return Text(strconv.FormatUint(n, int(base))) }
