package intern

import (
	"bytes"
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// A Rope is a sequence of bytes in a Store: a leaf, which holds them, or a node, which lists other
// ropes. It is 0 if the store had no room for it.
type Rope uint32

// A Store holds ropes, and only grows. The zero value is empty.
type Store struct {
	index  Index
	blocks atomic.Pointer[[]*block]

	mu  sync.Mutex
	end uint64 // of the latest piece, counted through all the blocks
}

// A block is a row of pieces. Each is aligned, and starts with two bytes: its length and its kind.
type block [1 << 16]byte

const (
	blockSize  = uint64(len(block{}))
	alignment  = 4 // a Rope is where its piece starts, in these units
	headerSize = 2
)

// A pieceKind is the bit of a header above the length.
type pieceKind uint16

const (
	leafKind pieceKind = 0
	nodeKind pieceKind = 1 << 15
)

// golden spreads a number over the high bits of a product.
const golden = 0x9e3779b97f4a7c15

// Size returns how many bytes the pieces take.
func (s *Store) Size() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.end
}

// Leaf returns the one leaf with these bytes, which are fewer than 32 KiB.
func (s *Store) Leaf(content []byte) Rope { return s.intern(content, leafKind) }

func (s *Store) intern(content []byte, kind pieceKind) Rope {
	return Rope(s.index.Intern(xxh3.Hash(content), func(r uint32) bool {
		known, knownKind := s.piece(Rope(r))
		return knownKind == kind && bytes.Equal(known, content)
	}, func() uint32 { return uint32(s.add(content, kind)) }))
}

func (s *Store) piece(r Rope) (content []byte, kind pieceKind) {
	at := uint64(r) * alignment
	piece := (*s.blocks.Load())[at/blockSize][at%blockSize:]
	header := pieceKind(binary.LittleEndian.Uint16(piece))
	return piece[headerSize:][:header&^nodeKind], header & nodeKind
}

func (s *Store) add(content []byte, kind pieceKind) Rope {
	s.mu.Lock()
	defer s.mu.Unlock()
	var blocks []*block
	if known := s.blocks.Load(); known != nil {
		blocks = *known
	}
	at, size := (s.end+alignment-1)/alignment*alignment, headerSize+uint64(len(content))
	if all := uint64(len(blocks)) * blockSize; at+size > all {
		if all == alignment<<32 {
			return 0
		}
		grown := append(blocks, new(block))
		s.blocks.Store(&grown)
		blocks, at = grown, max(all, alignment)
	}
	piece := blocks[at/blockSize][at%blockSize:]
	binary.LittleEndian.PutUint16(piece, uint16(len(content))|uint16(kind))
	copy(piece[headerSize:], content)
	s.end = at + size
	return Rope(at / alignment)
}

// A node lists from so many ropes to so many, as varints.
const (
	fewestInNode = 4
	mostInNode   = 10
)

// Join returns the one rope that is these in a row, and overwrites them.
func (s *Store) Join(row []Rope) Rope { return s.node(s.gather(row), true) }

// JoinNew is Join for a row that will not come again, so it takes no room in the index.
func (s *Store) JoinNew(row []Rope) Rope { return s.node(s.gather(row), false) }

// gather replaces ropes by nodes, until they are few enough for one.
//
// Each node ends at the rope with the least hash among those that it could end at. Two rows that have
// a stretch in common soon end a node at the same place in it, and then share the rest of its nodes.
func (s *Store) gather(row []Rope) []Rope {
	for len(row) > mostInNode {
		above := row[:0]
		for len(row) > 0 {
			count := len(row)
			if count > mostInNode {
				least := ^uint64(0)
				for n := fewestInNode; n <= mostInNode; n++ {
					if hash := uint64(row[n-1]) * golden; hash <= least {
						count, least = n, hash
					}
				}
			}
			above, row = append(above, s.node(row[:count], true)), row[count:]
		}
		row = above
	}
	return row
}

func (s *Store) node(row []Rope, indexed bool) Rope {
	if len(row) == 1 {
		return row[0]
	}
	content := make([]byte, 0, binary.MaxVarintLen32*mostInNode)
	for _, r := range row {
		if r == 0 {
			return 0
		}
		content = binary.AppendUvarint(content, uint64(r))
	}
	if indexed {
		return s.intern(content, nodeKind)
	}
	return s.add(content, nodeKind)
}

// Append appends the bytes of a rope.
func (s *Store) Append(to []byte, r Rope) []byte {
	content, kind := s.piece(r)
	if kind == leafKind {
		return append(to, content...)
	}
	for len(content) > 0 {
		part, size := binary.Uvarint(content)
		to, content = s.Append(to, Rope(part)), content[size:]
	}
	return to
}
