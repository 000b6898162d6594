package intern

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
)

// Goroutines intern the same values under a hash that often collides.
func TestIndexGivesOneNumberToEachValue(t *testing.T) {
	const count, workers = 5000, 4
	var (
		index   Index
		mu      sync.Mutex
		values  [count + 1]int
		added   uint32
		numbers [workers][count]uint32
		group   sync.WaitGroup
	)
	for w := range workers {
		group.Go(func() {
			for _, value := range rand.New(rand.NewPCG(1, uint64(w))).Perm(count) {
				numbers[w][value] = index.Intern(uint64(value/3)*golden, func(n uint32) bool { return values[n] == value }, func() uint32 {
					mu.Lock()
					defer mu.Unlock()
					added++
					values[added] = value
					return added
				})
			}
		})
	}
	group.Wait()
	for w := range workers {
		for value, number := range numbers[w] {
			if number == 0 || values[number] != value || number != numbers[0][value] {
				t.Fatalf("goroutine %d got %d for %d, and the first %d", w, number, value, numbers[0][value])
			}
		}
	}
}

// traffic is what programs write to connections, by name.
var traffic = map[string]func(r *rand.Rand, n int) []byte{
	"noise": func(r *rand.Rand, _ int) []byte {
		text := make([]byte, 1+r.IntN(20_000))
		for i := range text {
			text[i] = byte(r.Uint32())
		}
		return text
	},
	"padding": func(r *rand.Rand, n int) []byte {
		return fmt.Appendf(nil, "row %d %s\n", n, strings.Repeat("x", r.IntN(20_000)))
	},
	"pattern": func(r *rand.Rand, _ int) []byte { return []byte(strings.Repeat("abc", 1+r.IntN(7000))) },
	"lines": func(r *rand.Rand, n int) (text []byte) {
		for i := range 1 + r.IntN(500) {
			text = fmt.Appendf(text, "{\"id\": %d, \"state\": \"queued\"}\n", 500*n+i)
		}
		return text
	},
}

// A buffer is written to at one end and read from at the other.
func TestTextsCostByWhatChanges(t *testing.T) {
	const rounds, full, allowed = 100, 1 << 18, 2 * window // bytes for each text, beyond those that are new
	for name, write := range traffic {
		t.Run(name, func(t *testing.T) {
			var c Cutter
			var buffer []byte
			r, written, ropes := rand.New(rand.NewPCG(2, 0)), 0, map[Rope][]byte{}
			for n := range rounds {
				if len(buffer) < full {
					for start := len(buffer); len(buffer) < full; written, start = written+len(buffer)-start, len(buffer) {
						buffer = append(buffer, write(r, n)...)
					}
				} else {
					buffer = buffer[1+r.IntN(10_000):]
				}
				ropes[c.Cut(buffer)] = buffer
			}
			size := c.Size()
			if size > uint64(written+written/20+rounds*allowed) {
				t.Errorf("%d texts with %d new bytes take %d", rounds, written, size)
			}
			for rope, text := range ropes {
				c.known.Store(nil) // which must only save time
				if !bytes.Equal(c.Append(nil, rope), text) || c.Cut(text) != rope {
					t.Fatalf("a text of %d bytes does not come back, or has two ropes", len(text))
				}
			}
		})
	}
}

func TestCutterTellsTextsApart(t *testing.T) {
	var c Cutter
	texts := map[Rope]string{}
	for size := 0; size < 14*window; size += 1 + size/9 {
		for at := 0; at <= size; at += 1 + size/5 {
			text := strings.Repeat("x", at) + "y" + strings.Repeat("x", size-at)
			rope := c.Cut([]byte(text))
			if _, known := texts[rope]; known || string(c.Append(nil, rope)) != text {
				t.Fatalf("the rope for %d bytes with a mark at %d is that of another text", size+1, at)
			}
			texts[rope] = text
		}
	}
}

func TestFullStoreRefusesOnlyWhatIsNew(t *testing.T) {
	var c Cutter
	old, fresh := []byte(strings.Repeat("old text ", 3000)), []byte(strings.Repeat("old text ", 2000)+"and more")
	rope := c.Cut(old)
	all := make([]*block, alignment<<32/blockSize)
	copy(all, *c.blocks.Load())
	c.blocks.Store(&all)
	c.end = alignment << 32
	if again, other := c.Cut(old), c.Cut(fresh); again != rope || other != 0 {
		t.Errorf("got %d and %d, want %d and 0", again, other, rope)
	}
}
