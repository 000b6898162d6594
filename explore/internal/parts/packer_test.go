package parts

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pepcheck/sched/vm/intern"
	"pepcheck/sched/vm/mem"
)

// randomImage returns so many objects or fewer, laid out as the copier does it.
func randomImage(r *rand.Rand, most int) image {
	im, starts := image{words: []word{r.Uint64()}}, []word{}
	take := func() word {
		size, layout := 1+r.IntN([]int{4, 12, 400}[r.IntN(41)/20]), r.Uint64N([]word{5, 300, 1 << 24}[r.IntN(3)])
		starts = append(starts, word(len(im.words)))
		im.words = append(append(im.words, word(size)<<32|layout|r.Uint64N(2)*mem.FlagPaged), make([]word, size-1)...)
		return starts[len(starts)-1]
	}
	take()
	for i := 0; i < len(starts); i++ {
		for at := starts[i] + 1; at < starts[i]+word(mem.SizeOf(im.words[starts[i]])); at++ {
			value := r.Uint64() >> r.IntN(65)
			switch pick := r.IntN(8); {
			case pick < 3 && len(starts) < most:
				value, im.relocs = take(), append(im.relocs, int32(at))
			case pick == 3:
				value, im.relocs = starts[r.IntN(len(starts))], append(im.relocs, int32(at))
			case pick == 4:
				value = r.Uint64N(8)<<61 | r.Uint64N(300)
			}
			im.words[at] = value
		}
	}
	return im
}

func TestImagesUnpackAsTheyWere(t *testing.T) {
	r, p := rand.New(rand.NewPCG(3, 0)), packer{ropes: &intern.Store{}}
	packed := map[intern.Rope]image{}
	for range 400 {
		im := randomImage(r, 1<<r.IntN(11))
		packed[p.pack(im)] = im
	}
	for rope, want := range packed {
		if rope == 0 {
			t.Fatalf("an image of %d words was not packed", len(want.words))
		}
		if got := p.unpack(rope, want.words[0]); !slices.Equal(got.words, want.words) || !slices.Equal(got.relocs, want.relocs) {
			t.Fatalf("an image of %d words came back otherwise", len(want.words))
		}
	}
}

func TestImagesInAnotherOrderStayWhole(t *testing.T) {
	p := packer{ropes: &intern.Store{}}
	for _, im := range []image{
		{[]word{0, 3 << 32, 5, 4, 1 << 32, 1 << 32}, []int32{2, 3}},
		{[]word{0, 3 << 32, 5, 4, 1 << 32, 1 << 32}, []int32{3, 2}},
		{[]word{0, 3 << 32, 4, 1, 1 << 32}, []int32{3, 2}},
	} {
		if p.pack(im) != 0 {
			t.Errorf("%v was packed", im)
		}
	}
}
