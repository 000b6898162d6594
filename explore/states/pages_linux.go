package states

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Large tables are mapped directly, so that they can have huge pages, be given
// back piece by piece, and stay out of the garbage collector's pacing.
const mapFrom = 1 << 20

func bytesOf[T bucket](items []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
}

func allocate[T bucket](n int) ([]T, error) {
	size := n * int(unsafe.Sizeof(*new(T)))
	if size < mapFrom {
		return make([]T, n), nil
	}
	bytes, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	mapped.Add(int64(size))
	_ = unix.Madvise(bytes, unix.MADV_HUGEPAGE) // only a hint
	return unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), n), nil
}

// discard gives back the memory of items that will not be read again.
func discard[T bucket](items []T) {
	if bytes := bytesOf(items); len(bytes) >= mapFrom {
		_ = unix.Madvise(bytes, unix.MADV_DONTNEED) // free would do it later anyway
	}
}

func free[T bucket](items []T) {
	if bytes := bytesOf(items); len(bytes) >= mapFrom {
		mapped.Add(-int64(len(bytes)))
		_ = unix.Munmap(bytes) // cannot fail for a whole mapping
	}
}
