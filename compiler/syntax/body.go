package syntax

// A Body is the block of a function or accessor, which may not be parsed yet.
type Body struct {
	Extent
	block *Block
}

// Block returns the body's statements. It is safe for concurrent use.
func (b *Body) Block() *Block { return b.block }
