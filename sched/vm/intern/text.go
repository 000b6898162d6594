package intern

import (
	"bytes"
	"encoding/binary"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// A Cutter makes ropes of bytes that have no structure of their own. Its leaves end where their
// content says, as the nodes of Join do, so a text that has lost its start or gained an end costs
// a few new pieces.
type Cutter struct {
	Store
	known atomic.Pointer[[1 << 12]atomic.Uint64] // half of a window's hash, and the leaf that it starts with
}

// A leaf is cut from a window of the text, and has at least so many bytes unless it is the last.
const (
	window       = 1 << 10
	fewestInLeaf = 1 << 7
)

// Cut returns a rope with these bytes. Equal texts get the same one.
func (c *Cutter) Cut(text []byte) Rope {
	if c.known.Load() == nil {
		c.known.CompareAndSwap(nil, new([1 << 12]atomic.Uint64))
	}
	row := make([]Rope, 0, 2*len(text)/window+1)
	for len(text) > window {
		leaf, size := c.firstLeaf(text[:window])
		row, text = append(row, leaf), text[size:]
	}
	return c.Join(append(row, c.Leaf(text)))
}

// firstLeaf returns the leaf that a window starts with. Most windows have been met before.
func (c *Cutter) firstLeaf(text []byte) (leaf Rope, size int) {
	hash, table := xxh3.Hash(text), c.known.Load()
	known := &table[hash%uint64(len(table))]
	if entry := known.Load(); entry>>32 == hash>>32 && Rope(entry) != 0 {
		if content, _ := c.piece(Rope(entry)); bytes.HasPrefix(text, content) {
			return Rope(entry), len(content)
		}
	}
	least := ^uint64(0)
	for end := fewestInLeaf; end <= len(text); end++ {
		if hash := binary.LittleEndian.Uint64(text[end-8:]) * golden; hash <= least {
			size, least = end, hash
		}
	}
	leaf = c.Leaf(text[:size])
	known.Store(hash>>32<<32 | uint64(leaf))
	return leaf, size
}
