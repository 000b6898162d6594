package parts

import (
	"slices"

	"pepcheck/sched/vm/mem"
)

// Details keeps outcomes for a memo. Most differ only in the parts that they lead to, so without
// those they can share a copy.
type Details struct{ recent *[1 << 9]*Outcome }

// Share is Clone, but the copy has no Thread or Work, and may be that of other steps too.
func (d *Details) Share(o *Outcome) *Outcome {
	if d.recent == nil {
		d.recent = new([len(d.recent)]*Outcome)
	}
	known := &d.recent[o.detailHash()%uint64(len(d.recent))]
	if *known == nil || !o.sameDetail(*known) {
		*known = o.Clone()
		(*known).Thread, (*known).Work = nil, 0
	}
	return *known
}

func (o *Outcome) detailHash() uint64 {
	hash := mix(word(o.Ops)<<32^word(o.Awaited)<<16^word(o.Gate)<<1^mem.Truth(o.Drops), o.TimeLeft^o.Leap<<16^o.Starts<<32)
	for _, slot := range o.Touched {
		hash = mix(hash, word(slot))
	}
	for i := range o.Events {
		hash = mix(hash, word(o.Events[i].Slot)<<8|word(o.Events[i].Kind))
	}
	for _, slot := range o.Joins {
		hash = mix(hash, word(slot))
	}
	if o.Stored != nil {
		hash = mix(hash, word(o.Stored.ID))
	}
	return mix(hash, word(len(o.Notes))<<32|word(len(o.Notifies))<<16|word(len(o.Counts)))
}

// sameDetail compares all but Thread, Changes and Work.
func (o *Outcome) sameDetail(p *Outcome) bool {
	return o.Blocked == p.Blocked && o.Awaited == p.Awaited && o.Marks == p.Marks && o.TimeLeft == p.TimeLeft &&
		o.Gate == p.Gate && o.Ungated == p.Ungated && o.Stored == p.Stored && o.Printed == p.Printed && o.Drops == p.Drops &&
		o.Limit == p.Limit && o.Spurious == p.Spurious && o.Leap == p.Leap && o.Starts == p.Starts && o.Fault == p.Fault &&
		o.Adds == p.Adds && o.Ops == p.Ops &&
		slices.Equal(o.Joins, p.Joins) && slices.Equal(o.Counts, p.Counts) && slices.Equal(o.Notifies, p.Notifies) &&
		slices.Equal(o.Passes, p.Passes) && slices.Equal(o.Resumed, p.Resumed) && slices.Equal(o.Touched, p.Touched) &&
		slices.Equal(o.Notes, p.Notes) && slices.EqualFunc(o.Events, p.Events, sameEffect)
}

func sameEffect(a, b Effect) bool {
	return a.Kind == b.Kind && a.Order == b.Order && a.Access == b.Access && a.Compares == b.Compares && a.Blind == b.Blind &&
		a.Moved == b.Moved && a.Slot == b.Slot && a.Stream == b.Stream && a.Text == b.Text && slices.Equal(a.Locks, b.Locks)
}
