package gogen

import (
	"slices"

	"pepcheck/internal/ir"
)

// Go's compiler takes time that is quadratic in the length of a function, so a long
// one is cut into pieces. Each is a function literal that is called at once, and
// returns the number of the jump that leaves it:
//
//	switch func() int { ...; _result = x; return 1; ...; return 0 }() {
//	case 1:
//		return _result
//	}
//
// Variables that a piece shares are in memory, so functions of any usual length stay whole.
const (
	maxWhole  = 2500 // statements in a function that is not cut
	pieceSize = 400
	callSize  = 4 // what is left of a piece in the code around it
)

// cut returns a body whose long runs of statements are Blocks in f.isPiece, and how
// many statements are outside those. It changes the statements in place.
func (f *function) cut(body []ir.Stmt) (_ []ir.Stmt, size int) {
	sizes := make([]int, len(body))
	for i, s := range body {
		var first, second int
		switch s := s.(type) {
		case *ir.If:
			s.Then, first = f.cut(s.Then)
			s.Else, second = f.cut(s.Else)
		case *ir.Block:
			s.Body, first = f.cut(s.Body)
		}
		sizes[i] = 1 + first + second
		size += sizes[i]
	}
	for size > pieceSize {
		var pieces []ir.Stmt
		for start, end := 0, 0; start < len(body); start = end {
			for size = 0; end < len(body) && size < pieceSize; end++ {
				size += sizes[end]
			}
			piece := &ir.Block{At: ir.At{Span: body[start].Pos()}, Body: body[start:end]}
			f.isPiece[piece], pieces = true, append(pieces, piece)
		}
		body, sizes, size = pieces, slices.Repeat([]int{callSize}, len(pieces)), callSize*len(pieces)
	}
	return body, size
}

func length(body []ir.Stmt) (n int) {
	ir.Walk(body, func(ir.Stmt) { n++ })
	return n
}

// An exit is a jump out of a piece: a break or continue, or a return if it has no target.
type exit struct {
	keyword string
	target  *ir.Block
}

// A piece is one that is being written.
type piece struct {
	outside int // how many of function.blocks are around it
	exits   []exit
}

func (f *function) writePiece(s *ir.Block) {
	// It counts as a block, since a plain break would leave only its switch.
	f.blocks = append(f.blocks, &block{Block: s})
	outer, p := f.piece, &piece{outside: len(f.blocks)}
	f.piece = p
	f.line("switch func() int {")
	f.list(s.Body)
	f.piece, f.stmt = outer, s
	f.line("return 0 }() {")
	for i, e := range p.exits {
		f.line("case %d:", i+1)
		if e.target != nil {
			f.jump(e.keyword, e.target)
		} else if f.Result != nil {
			f.leave("_result")
		} else {
			f.leave("")
		}
	}
	f.line("}")
	f.blocks = f.blocks[:len(f.blocks)-1]
}

// leavePiece has the code around the innermost piece make a jump.
func (f *function) leavePiece(e exit) {
	if !slices.Contains(f.piece.exits, e) {
		f.piece.exits = append(f.piece.exits, e)
	}
	f.effect("return %d", slices.Index(f.piece.exits, e)+1)
}
