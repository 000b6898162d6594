package bytecode

// An OuterObject lives outside every heap: a constant, or an object that a search has
// published. A reference to it is its index in Program.names, with TagName.
type OuterObject struct {
	Layout   *Layout
	Words    []word // the contents, if it has no slot
	Slot     Slot   // where its host keeps it, if it can change
	Immortal bool   // a module variable always leads to it
}

func (p *Program) Entry(ref word) *OuterObject { return p.Names.At(uint32(ref)) }

// A Slot is a host's number for an outer object that can change.
type Slot int32

// NoSlot is the Slot of one that cannot.
const NoSlot Slot = -1
