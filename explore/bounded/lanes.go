package bounded

import (
	"slices"
	"sort"

	"pepcheck/explore/search"
)

// Branches that leave from neighbouring places soon meet, but the pieces of a round do not see each
// other's states. So those come from lanes, which are far apart. On a job queue's tests that takes
// a third of the steps that neighbouring pieces do.

const (
	roundPieces = 16
	pieceWork   = 1 << 20 // that a piece should take
	leastLane   = 16      // places
)

// A lane is a stretch of a course, which is worked through in order.
type lane struct {
	next, end int
	trail     trail   // to the latest place that it has been at
	size      int     // of its next piece
	rate      float64 // its recent work for each place
}

func (l *lane) left() int { return l.end - l.next }

// A course is the places that a pass deviates from, numbered in order.
type course struct {
	parents []*branch
	ends    []int // how many places each has with those before it
	deal    deal
	lanes   []*lane
	width   int // how many it should have
}

func newCourse(parents []*branch, shard search.Shard) *course {
	c, total := &course{parents: parents, ends: make([]int, len(parents))}, 0
	for i, b := range parents {
		total += int(b.states)
		c.ends[i] = total
	}
	if c.deal = newDeal(total, shard); c.deal.owned() > 0 {
		c.lanes = []*lane{{end: c.deal.owned(), size: 1}}
	}
	return c
}

func (c *course) place(number int) place {
	number = c.deal.place(number)
	i := sort.SearchInts(c.ends, number+1)
	return place{c.parents[i], c.parents[i].states - int32(c.ends[i]-number)}
}

// round returns the next piece of each lane. The longest are first cut in two, while there are too few.
// The first rounds are small, so that a pass that is hopeless shows it soon.
func (c *course) round() (pieces []*piece) {
	for c.width = min(c.width+1+c.width/2, roundPieces); len(c.lanes) < c.width; {
		longest := slices.MaxFunc(c.lanes, func(a, b *lane) int { return a.left() - b.left() })
		if longest.left() < 2*leastLane {
			break
		}
		half := *longest
		half.next += half.left() / 2
		longest.end = half.next
		c.lanes = slices.Insert(c.lanes, slices.Index(c.lanes, longest)+1, &half)
	}
	for _, l := range c.lanes {
		p := &piece{first: l.next, trail: l.trail}
		for end := min(l.end, l.next+l.size); l.next < end; l.next++ {
			p.from = append(p.from, c.place(l.next))
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// advance takes in a round that is done, and returns a guess at the work that is left.
func (c *course) advance(round []*piece) (remaining int64) {
	for i, l := range c.lanes {
		latest := float64(max(1, round[i].work)) / float64(len(round[i].from))
		l.trail, l.size, l.rate = round[i].onward, max(1, min(2*l.size, int(pieceWork/latest))), l.rate+(latest-l.rate)/4
		remaining += int64(l.rate * float64(l.left()))
	}
	c.lanes = slices.DeleteFunc(c.lanes, func(l *lane) bool { return l.left() == 0 })
	return remaining
}

// A deal gives a shard its places, in stretches. Long ones keep together the branches that meet,
// and many even out the work, of which some places have far more than others.
type deal struct {
	shard          search.Shard
	total, stretch int
}

func newDeal(total int, shard search.Shard) deal {
	const stretchesEach, leastStretch = 32, 4
	shard.Count = max(1, shard.Count)
	return deal{shard, total, max(leastStretch, (total+stretchesEach*shard.Count-1)/(stretchesEach*shard.Count))}
}

// place returns the number in the whole course of one of the shard's places. Each time round
// the shards take their stretches in the opposite order, as later places have shorter branches.
func (d deal) place(own int) int {
	lap, position := own/d.stretch, d.shard.Index
	if lap%2 == 1 {
		position = d.shard.Count - 1 - position
	}
	return (lap*d.shard.Count+position)*d.stretch + own%d.stretch
}

// owned returns how many places the shard has.
func (d deal) owned() int {
	return sort.Search(d.total, func(own int) bool { return d.place(own) >= d.total })
}
