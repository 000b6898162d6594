package parts

import (
	"encoding/binary"
	"slices"
)

// Output is a chain of interned texts, so that adding to it costs no more than what
// is added. Each is a link to the one before it and then a block of the output. All
// blocks but the last are full, so equal outputs are equal parts however they were printed.
const (
	outputLink  = 8
	outputBlock = 56
)

// WithPrinted returns the part for OutputSlot after text is added to output.
func (s *Stepper) WithPrinted(output *Part, text string) *Part {
	last := make([]byte, outputLink, outputLink+outputBlock)
	if output.ID != 0 {
		last = append(last[:0], s.M.Text(output.whole.words[1])...)
	}
	for text != "" {
		if len(last) == outputLink+outputBlock {
			last = binary.LittleEndian.AppendUint64(last[:0], s.M.Program.Texts.Intern(last))
		}
		n := min(len(text), outputLink+outputBlock-len(last))
		last, text = append(last, text[:n]...), text[n:]
	}
	return s.Intern([]word{word(OutputSlot), s.M.Program.Texts.Intern(last)}, nil)
}

// Output returns the text in the part of OutputSlot.
func (s *Stepper) Output(output *Part) string {
	if output.ID == 0 {
		return ""
	}
	var blocks [][]byte
	for link := output.whole.words[1]; link != 0; link = binary.LittleEndian.Uint64(s.M.Text(link)) {
		blocks = append(blocks, s.M.Text(link)[outputLink:])
	}
	slices.Reverse(blocks)
	return string(slices.Concat(blocks...))
}

// Numbered returns the part for OutputSlot that holds a number, for a search that
// keeps there what it knows of the log. That of 0 is the empty part.
func (s *Stepper) Numbered(n int32) PartID {
	if n == 0 {
		return 0
	}
	return s.Intern([]word{word(OutputSlot), word(n)}, nil).ID
}

// Number undoes Numbered.
func (s *Stepper) Number(output *Part) int32 {
	if output.ID == 0 {
		return 0
	}
	return int32(output.whole.words[1])
}
