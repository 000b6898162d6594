package vm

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

// Printed returns the part for OutputSlot after text is added to output.
func (s *Stepper) Printed(output *Part, text string) *Part {
	last := make([]byte, outputLink, outputLink+outputBlock)
	if output.ID != 0 {
		last = append(last[:0], s.text(output.image[1])...)
	}
	for text != "" {
		if len(last) == outputLink+outputBlock {
			last = binary.LittleEndian.AppendUint64(last[:0], s.Program.texts.intern(last))
		}
		n := min(len(text), outputLink+outputBlock-len(last))
		last, text = append(last, text[:n]...), text[n:]
	}
	return s.intern([]word{word(OutputSlot), s.Program.texts.intern(last)}, nil)
}

// Output returns the text in the part of OutputSlot.
func (s *Stepper) Output(output *Part) string {
	if output.ID == 0 {
		return ""
	}
	var blocks [][]byte
	for link := output.image[1]; link != 0; link = binary.LittleEndian.Uint64(s.text(link)) {
		blocks = append(blocks, s.text(link)[outputLink:])
	}
	slices.Reverse(blocks)
	return string(slices.Concat(blocks...))
}
