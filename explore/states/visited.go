package states

import (
	"math"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"pepcheck/explore/internal/steps"
	"pepcheck/explore/search"
)

// visited is a set of 96-bit fingerprints that workers share. A bucket is one
// cache line, chosen by the fingerprint's high bits, so growing the table reads
// and writes memory in order.
type visited struct {
	growing sync.RWMutex // held for reading around each batch of inserts
	buckets []bucket
	size    atomic.Int64
	room    func(bytes uint64) bool
	ended   func() error // why the search is over, if it is
}

const bucketSize = 5

type bucket struct {
	high [bucketSize]atomic.Uint64 // 0 if free, and otherwise odd
	low  [bucketSize]atomic.Uint32 // 0 until the inserter has written it
	_    uint32
}

const (
	bucketBytes  = uint64(unsafe.Sizeof(bucket{}))
	firstBuckets = 1 << 6
	fullPercent  = 80

	// Up to this size the table grows fourfold, then twofold, and from eight times it by half.
	smallBuckets = 1 << 18
)

var mapped atomic.Int64

// Mapped returns how many bytes the searches hold outside Go's heap.
func Mapped() uint64 { return uint64(mapped.Load()) }

// collisionChance bounds the chance that two of n states share a fingerprint.
// Of the 96 bits, two are forced to 1, and a sum can lose one more for each
// doubling of the number of threads in the same state.
func collisionChance(n int64, threads int) float64 {
	return float64(n) * float64(n) * float64(threads) / math.Exp2(95)
}

func (v *visited) home(high uint64) uint64 {
	index, _ := bits.Mul64(high, uint64(len(v.buckets)))
	return index
}

// An extent is where the buckets are. It may be out of date, as it serves only for hints.
type extent struct{ start, buckets uintptr }

func (v *visited) extent() extent {
	return extent{uintptr(unsafe.Pointer(unsafe.SliceData(v.buckets))), uintptr(len(v.buckets))}
}

// prefetch starts to load the bucket of a fingerprint, so that the cache miss overlaps other work.
func (e extent) prefetch(high uint64) {
	index, _ := bits.Mul64(high, uint64(e.buckets))
	prefetch(e.start + uintptr(index*bucketBytes))
}

// insert adds f, and reports whether it was new. The caller counts that in size.
func (v *visited) insert(f *steps.Fingerprint) bool {
	high, low := f[0]|1, uint32(f[1]>>32)|1
	for index := v.home(high); ; {
		// No branch depends on where in the bucket an entry is, as that cannot be predicted.
		b := &v.buckets[index]
		h0, h1, h2, h3, h4 := b.high[0].Load(), b.high[1].Load(), b.high[2].Load(), b.high[3].Load(), b.high[4].Load()
		for same := isZero(h0^high) | isZero(h1^high)<<1 | isZero(h2^high)<<2 | isZero(h3^high)<<3 | isZero(h4^high)<<4; same != 0; same &= same - 1 {
			other := &b.low[bits.TrailingZeros64(same)]
			for other.Load() == 0 {
				runtime.Gosched()
			}
			if other.Load() == low {
				return false
			}
		}
		if used := bits.TrailingZeros64(^(h0&1 | h1&1<<1 | h2&1<<2 | h3&1<<3 | h4&1<<4)); used >= bucketSize {
			if index++; index == uint64(len(v.buckets)) {
				index = 0
			}
		} else if b.high[used].CompareAndSwap(0, high) {
			b.low[used].Store(low)
			return true
		}
	}
}

func isZero(word uint64) uint64 {
	if word == 0 {
		return 1
	}
	return 0
}

// reserve locks the table for inserts, with space for this many more.
func (v *visited) reserve(more int64) error {
	for {
		v.growing.RLock()
		if v.fits(v.size.Add(more)) {
			return nil
		}
		v.release(more)
		if err := v.grow(more); err != nil {
			return err
		}
	}
}

// release undoes reserve, and gives back the space that was not used.
func (v *visited) release(unused int64) {
	v.size.Add(-unused)
	v.growing.RUnlock()
}

func (v *visited) fits(size int64) bool {
	return size*100 <= int64(len(v.buckets))*bucketSize*fullPercent
}

func (v *visited) grow(more int64) error {
	v.growing.Lock()
	defer v.growing.Unlock()
	if v.fits(v.size.Load() + more) {
		return nil
	}
	old := v.buckets
	size := max(firstBuckets, 4*len(old))
	if len(old) >= 4*smallBuckets {
		size = len(old) + len(old)/2
	} else if len(old) >= smallBuckets {
		size = 2 * len(old)
	}
	if !v.room(uint64(size-len(old)) * bucketBytes) {
		return search.ErrMemory
	}
	grown, err := allocate[bucket](size)
	if err != nil {
		return search.ErrMemory
	}
	v.buckets = grown
	defer free(old)
	const stride = 1 << 15 // one huge page
	for start := 0; start < len(old); start += stride {
		part := old[start:min(start+stride, len(old))]
		touch(grown[start*size/len(old) : (start+len(part))*size/len(old)])
		v.rehash(part)
		discard(part)
		if err := v.ended(); err != nil { // the states that are lost could only be visited again
			return err
		}
	}
	return nil
}

// touch writes to each page without changing it. A fresh page that is read first is mapped to the
// kernel's page of zeros, so a later write faults again, stops the other cores, and gets no huge page.
func touch(buckets []bucket) {
	const perPage = 4096 / int(bucketBytes)
	for i := 0; i < len(buckets); i += perPage {
		buckets[i].low[0].Add(0)
	}
}

// rehash moves entries in while no worker runs, so it needs no atomic writes.
func (v *visited) rehash(old []bucket) {
	type plainBucket struct {
		high [bucketSize]uint64
		low  [bucketSize]uint32
		used uint32
	}
	to := unsafe.Slice((*plainBucket)(unsafe.Pointer(&v.buckets[0])), len(v.buckets))
	for i := range old {
		from := (*plainBucket)(unsafe.Pointer(&old[i]))
		for j := 0; j < bucketSize && from.high[j] != 0; j++ {
			index := v.home(from.high[j])
			for to[index].used == bucketSize {
				if index++; index == uint64(len(to)) {
					index = 0
				}
			}
			b := &to[index]
			b.high[b.used], b.low[b.used] = from.high[j], from.low[j]
			b.used++
		}
	}
}
