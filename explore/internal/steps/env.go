package steps

import (
	"slices"

	"pepcheck/explore/internal/parts"
)

// A question is something that a step asks of the state.
type question struct {
	kind   questionKind
	slot   parts.Slot
	count  int // of choices, or the first index to try
	family *parts.Family
}

type questionKind uint8

const (
	asksPart questionKind = iota
	asksVisible
	asksChoice
	asksFresh
)

// asked is a question that a run of the stepper asked, and its answer.
type asked struct {
	question
	answer uint32
}

func (a asked) readsHistory() bool { return a.kind == asksVisible }

// env is an expander as its stepper sees it: it answers from From, and records.
type env struct{ *Expander }

func (x env) Part(slot parts.Slot) *parts.Part {
	id := x.From.At(slot)
	x.path = append(x.path, asked{question{kind: asksPart, slot: slot}, id})
	return x.Space.Part(id)
}

func (x env) Visible(slot parts.Slot) *parts.Part {
	id := x.Histories.Written(slot, x.Age)
	x.askOnce(asked{question{kind: asksVisible, slot: slot}, id})
	return x.Space.Part(id)
}

func (x env) Choose(n int) int {
	x.askOnce(asked{question{kind: asksChoice, count: n}, uint32(x.choice)})
	return x.choice
}

func (x env) askOnce(a asked) {
	if !slices.Contains(x.path, a) {
		x.path = append(x.path, a)
	}
}

func (x env) Fresh(family *parts.Family, from int) int {
	index := x.firstUnused(family, from)
	x.path = append(x.path, asked{question{kind: asksFresh, family: family, count: from}, uint32(index)})
	return index
}

func (x *Expander) firstUnused(family *parts.Family, index int) int {
	for ; index < family.Size(); index++ {
		member := family.Member(index)
		if member.Slot != parts.NoSlot && x.From.At(member.Slot) == 0 || member.Slot == parts.NoSlot && !x.refersTo(member.Name) {
			break
		}
	}
	return index
}

func (x *Expander) refersTo(name parts.Name) bool {
	booted := len(x.From.Parts) > 0
	return x.anyRefers(x.From.Parts, name) || x.Histories != nil && booted && x.anyRefers(x.Histories.Old(), name)
}

func (x *Expander) anyRefers(ids []parts.PartID, name parts.Name) bool {
	for _, id := range ids {
		if part := x.Space.Part(id); part.NameBits&(1<<(name%64)) != 0 {
			if _, found := slices.BinarySearch(part.Names, name); found {
				return true
			}
		}
	}
	return false
}
