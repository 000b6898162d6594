package opaque

import (
	"math/big"

	"pepcheck/internal/ir"
)

// An interval holds the integers from lo to hi. The numbers never change.
type interval struct{ lo, hi *big.Int }

var zero, one = big.NewInt(0), big.NewInt(1)

func power(bits int) *big.Int { return new(big.Int).Lsh(one, uint(bits)) }

func number(n word) *big.Int { return new(big.Int).SetUint64(n) }

func plus(x, y *big.Int) *big.Int  { return new(big.Int).Add(x, y) }
func minus(x, y *big.Int) *big.Int { return new(big.Int).Sub(x, y) }

func least(x, y *big.Int) *big.Int {
	if x.Cmp(y) < 0 {
		return x
	}
	return y
}

func greatest(x, y *big.Int) *big.Int {
	if x.Cmp(y) > 0 {
		return x
	}
	return y
}

// wordOf returns an integer of any kind as the machine holds it.
func wordOf(n *big.Int) word {
	if n.Sign() < 0 {
		return word(n.Int64())
	}
	return n.Uint64()
}

// whole returns all the values of an integer kind; for any other, all words.
func whole(kind ir.Kind) interval {
	switch {
	case !kind.IsInteger():
		return whole(ir.U64)
	case kind.IsSigned():
		half := power(kind.Bits() - 1)
		return interval{minus(zero, half), minus(half, one)}
	}
	return interval{zero, minus(power(kind.Bits()), one)}
}

func (i interval) fits(kind ir.Kind) bool {
	all := whole(kind)
	return all.has(i.lo) && all.has(i.hi)
}

func (i interval) has(n *big.Int) bool { return i.lo.Cmp(n) <= 0 && n.Cmp(i.hi) <= 0 }

func (i interval) width() *big.Int { return minus(i.hi, i.lo) }

// magnitude returns how far from zero it reaches.
func (i interval) magnitude() *big.Int { return greatest(minus(zero, i.lo), i.hi) }

// corners returns the results of an operation that is monotonic in each operand.
func corners(op func(z, x, y *big.Int) *big.Int, x, y interval) interval {
	first := op(new(big.Int), x.lo, y.lo)
	result := interval{first, first}
	for _, pair := range [][2]*big.Int{{x.lo, y.hi}, {x.hi, y.lo}, {x.hi, y.hi}} {
		n := op(new(big.Int), pair[0], pair[1])
		result = interval{least(result.lo, n), greatest(result.hi, n)}
	}
	return result
}

// apply returns the results of an operator, before they are fitted to their kind. It is false
// if the operator can fail in another way than that.
func apply(op ir.Operator, kind ir.Kind, x, y interval) (interval, bool) {
	switch op {
	case ir.Add, ir.Inc:
		return corners((*big.Int).Add, x, y), true
	case ir.Sub, ir.Dec:
		return corners((*big.Int).Sub, x, y), true
	case ir.Mul:
		return corners((*big.Int).Mul, x, y), true
	case ir.Neg:
		return interval{minus(zero, x.hi), minus(zero, x.lo)}, true
	case ir.Div, ir.Rem:
		if y.has(zero) {
			return x, false
		}
		quotient := corners((*big.Int).Quo, x, y)
		if op == ir.Div || !quotient.fits(kind) {
			return quotient, quotient.fits(kind)
		}
		most := minus(y.magnitude(), one)
		return interval{least(zero, greatest(x.lo, minus(zero, most))), greatest(zero, least(x.hi, most))}, true
	case ir.Shl, ir.Shr:
		return whole(kind), y.lo.Sign() >= 0 && y.hi.Cmp(big.NewInt(int64(kind.Bits()))) < 0
	case ir.And:
		if y.lo.Sign() >= 0 {
			return interval{zero, y.hi}, true
		}
		return whole(kind), true
	case ir.Or, ir.Xor, ir.Complement:
		return whole(kind), true
	}
	return x, false
}

// decide returns whether x op y holds, for Eq, Lt or Le, unless that depends on the values.
func decide(op ir.Operator, x, y interval) (holds, decided bool) {
	switch op {
	case ir.Eq:
		return false, x.hi.Cmp(y.lo) < 0 || y.hi.Cmp(x.lo) < 0
	case ir.Lt:
		return x.hi.Cmp(y.lo) < 0, x.hi.Cmp(y.lo) < 0 || x.lo.Cmp(y.hi) >= 0
	}
	return x.hi.Cmp(y.lo) <= 0, x.hi.Cmp(y.lo) <= 0 || x.lo.Cmp(y.hi) > 0
}
