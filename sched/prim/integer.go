// Package prim holds the operations on text and numbers that both back ends
// share, and the messages of the panics built into the language. Everything
// here is pure, so the checker and a built program cannot compute differently.
//
// This package is linked into built programs, and imports only Go's library.
package prim

import (
	"math"
	"math/bits"
	"unsafe"
)

// Integer is a type in which Pepper does integer arithmetic.
type Integer interface {
	~int32 | ~int64 | ~uint32 | ~uint64
}

// The checked operations return the wrapped result, and whether it is exact.

// Add returns x + y.
func Add[T Integer](x, y T) (T, bool) {
	sum := x + y
	return sum, (sum < x) == (y < 0)
}

// Sub returns x - y.
func Sub[T Integer](x, y T) (T, bool) {
	difference := x - y
	return difference, (difference > x) == (y < 0)
}

// Neg returns -x. Of the unsigned numbers, only 0 has a negation.
func Neg[T Integer](x T) (T, bool) { return Sub(0, x) }

// Mul returns x * y. Callers that know their type can inline one of the four
// functions that it picks from.
func Mul[T Integer](x, y T) (T, bool) {
	var exact bool
	switch signed, wide := ^T(0) < 0, unsafe.Sizeof(x) == 8; {
	case signed && wide:
		_, exact = MulInt64(int64(x), int64(y))
	case signed:
		_, exact = MulInt32(int32(x), int32(y))
	case wide:
		_, exact = MulUint64(uint64(x), uint64(y))
	default:
		_, exact = MulUint32(uint32(x), uint32(y))
	}
	return x * y, exact
}

// MulInt32 returns x * y.
func MulInt32(x, y int32) (int32, bool) {
	product := int64(x) * int64(y)
	return int32(product), int64(int32(product)) == product
}

// MulUint32 returns x * y.
func MulUint32(x, y uint32) (uint32, bool) {
	product := uint64(x) * uint64(y)
	return uint32(product), product>>32 == 0
}

// MulInt64 returns x * y.
func MulInt64(x, y int64) (int64, bool) {
	high, low := bits.Mul64(uint64(x), uint64(y))
	return int64(low), int64(high)-(x>>63&y)-(y>>63&x) == int64(low)>>63
}

// MulUint64 returns x * y.
func MulUint64(x, y uint64) (uint64, bool) {
	high, low := bits.Mul64(x, y)
	return low, high == 0
}

// Div returns x / y, for a y that is not 0.
func Div[T Integer](x, y T) (T, bool) { return x / y, Divides(x, y) }

// Rem returns x % y, for a y that is not 0. It overflows where Div does.
func Rem[T Integer](x, y T) (T, bool) { return x % y, Divides(x, y) }

// Divides reports whether x / y fits T: it does unless x is the most negative
// number and y is -1.
func Divides[T Integer](x, y T) bool { return y != ^T(0) || x >= 0 || -x > 0 }

// Pow returns x ** y. A negative y gives 0, unless x is 1 or -1.
func Pow[T Integer](x, y T) (T, bool) {
	if y < 0 {
		if x != 1 && x != ^T(0) {
			return 0, true
		}
		y &= 1
	}
	power, exact := T(1), true
	for y != 0 {
		var fits bool
		if y&1 != 0 {
			power, fits = Mul(power, x)
			exact = exact && fits
		}
		if y >>= 1; y != 0 {
			x, fits = Mul(x, x)
			exact = exact && fits
		}
	}
	return power, exact
}

// FloatToInteger truncates f. Pepper leaves the result open when it does not fit,
// and so does Go; here it is the low bits of the nearest 64-bit integer, signed
// or unsigned, and 0 for NaN. Convert the result to the integer type wanted.
func FloatToInteger(f float64) uint64 {
	switch {
	case f >= 1<<64:
		return math.MaxUint64
	case f >= 1<<63:
		return uint64(f)
	case f >= -(1 << 63):
		return uint64(int64(f))
	case f < 0:
		return 1 << 63
	}
	return 0
}

// LeadingZeros counts the zero bits above the highest one bit.
func LeadingZeros(x uint64) int32 { return int32(bits.LeadingZeros64(x)) }

// CountOnes counts the one bits.
func CountOnes(x uint64) int32 { return int32(bits.OnesCount64(x)) }
