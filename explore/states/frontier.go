package states

import (
	"sync"

	"pepcheck/explore/internal/steps"
	"pepcheck/explore/search"
)

// A chunk is a run of states that wait to be expanded. Each is a header, then its
// parts and its memory.
type chunk []uint32

const usualChunk = 1 << 12 // words

const (
	atParts     = iota // how many parts
	atMemory           // how many words of memory
	atNumber           // its index in the trail
	atHash             // four words
	headerWords = atHash + 4
)

// first returns the chunk's first state, which shares its storage, and the rest.
func (c chunk) first(s *steps.State) (number uint32, rest chunk) {
	parts := headerWords + c[atParts]
	end := parts + c[atMemory]
	s.Parts, s.Memory = c[headerWords:parts], c[parts:end]
	s.Hash = steps.Fingerprint{uint64(c[atHash]) | uint64(c[atHash+1])<<32, uint64(c[atHash+2]) | uint64(c[atHash+3])<<32}
	return c[atNumber], c[end:]
}

func (c chunk) header(parts, memory, number uint32, hash steps.Fingerprint) chunk {
	return append(c, parts, memory, number, uint32(hash[0]), uint32(hash[0]>>32), uint32(hash[1]), uint32(hash[1]>>32))
}

func (c chunk) add(s *steps.State, number uint32) chunk {
	return append(append(c.header(uint32(len(s.Parts)), uint32(len(s.Memory)), number, s.Hash), s.Parts...), s.Memory...)
}

// frontier is the queue of chunks that workers share.
type frontier struct {
	mu      sync.Mutex
	changed sync.Cond
	queue   []chunk
	spare   []chunk
	busy    int // workers that may yet add to the queue
	err     error
}

// swap queues a chunk, if it holds anything, and returns an empty one.
func (f *frontier) swap(full chunk) chunk {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(full) > 0 {
		f.queue = append(f.queue, full)
		f.changed.Signal()
	}
	return f.empty()
}

func (f *frontier) empty() chunk {
	if len(f.spare) == 0 {
		return make(chunk, 0, usualChunk+usualChunk/8)
	}
	c := f.spare[len(f.spare)-1]
	f.spare = f.spare[:len(f.spare)-1]
	return c[:0]
}

// next takes back a finished chunk and returns the next to expand, or nil when
// the search is over. If the queue is empty that is the worker's own output, which
// is then replaced; with none of that either, the worker gives up its core and waits.
func (f *frontier) next(done chunk, output *chunk, turn *search.Turn) chunk {
	f.mu.Lock()
	if done != nil && len(f.spare) < 64 {
		f.spare = append(f.spare, done)
	}
	if len(f.queue) == 0 && len(*output) > 0 {
		f.queue, *output = append(f.queue, *output), f.empty()
	}
	if len(f.queue) == 0 {
		if f.busy--; f.busy == 0 {
			f.changed.Broadcast()
		} else {
			turn.Leave()
			defer turn.Take()
		}
		for len(f.queue) == 0 && f.busy > 0 && f.err == nil {
			f.changed.Wait()
		}
		if len(f.queue) > 0 {
			f.busy++
		}
	}
	defer f.mu.Unlock()
	if len(f.queue) == 0 || f.err != nil {
		return nil
	}
	c := f.queue[0]
	f.queue[0], f.queue = nil, f.queue[1:]
	return c
}

// stop ends the search for every worker. The first reason counts.
func (f *frontier) stop(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		f.err = err
	}
	f.changed.Broadcast()
}

// A trail records how each state was first reached, in blocks that workers fill.
type trail struct {
	mu     sync.Mutex
	blocks [][]link
}

// A link is a state's parent, and the index of the move among its parent's.
type link struct {
	parent [2]uint16
	move   uint16
}

const (
	trailBlock = 1 << 14
	mostMoves  = 1 << 16
	mostStates = 1<<32 - trailBlock
)

// reserve returns a new block and the number of its first state.
func (t *trail) reserve() ([]link, uint32, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.blocks) == mostStates/trailBlock {
		return nil, 0, search.ErrMemory
	}
	size := trailBlock
	if len(t.blocks) == 0 {
		size /= 64 // most searches need no more, and the other numbers go unused
	}
	t.blocks = append(t.blocks, make([]link, size))
	return t.blocks[len(t.blocks)-1], uint32(len(t.blocks)-1) * trailBlock, nil
}

// moves returns the moves that lead from state 0 to a state, last first.
func (t *trail) moves(number uint32) (moves []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for number != 0 {
		l := t.blocks[number/trailBlock][number%trailBlock]
		moves, number = append(moves, int(l.move)), uint32(l.parent[0])|uint32(l.parent[1])<<16
	}
	return moves
}
