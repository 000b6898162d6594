package prim

import (
	"math"
	"math/big"
	"testing"
)

func toBig[T Integer](x T) *big.Int {
	if x < 0 {
		return big.NewInt(int64(x))
	}
	return new(big.Int).SetUint64(uint64(x))
}

// checkArithmetic holds each operation against math/big, around every edge of T.
func checkArithmetic[T Integer](t *testing.T) {
	var values []T
	for _, bit := range []uint{0, 1, 2, 5, 6, 15, 16, 30, 31, 32, 62, 63} {
		edge := T(1) << bit
		values = append(values, edge-1, edge, edge+1, -edge, -edge-1)
	}
	for _, x := range values {
		for _, y := range values {
			check := func(name string, op func(x, y T) (T, bool), exact func(z, x, y *big.Int) *big.Int) {
				want := exact(new(big.Int), toBig(x), toBig(y))
				wrapped := T(new(big.Int).And(want, toBig(uint64(math.MaxUint64))).Uint64())
				if got, ok := op(x, y); got != wrapped || ok != (toBig(wrapped).Cmp(want) == 0) {
					t.Errorf("%s(%T %d, %d) = %d, %t; exactly %d", name, x, x, y, got, ok, want)
				}
			}
			check("Add", Add, (*big.Int).Add)
			check("Sub", Sub, (*big.Int).Sub)
			check("Mul", Mul, (*big.Int).Mul)
			if y != 0 {
				check("Div", Div, (*big.Int).Quo)
			}
			if 0 <= y && y < 70 {
				check("Pow", Pow, func(z, x, y *big.Int) *big.Int { return z.Exp(x, y, nil) })
			}
		}
	}
}

func TestArithmetic(t *testing.T) {
	checkArithmetic[int32](t)
	checkArithmetic[int64](t)
	checkArithmetic[uint32](t)
	checkArithmetic[uint64](t)
	for _, c := range [][3]int32{{2, -1, 0}, {0, -1, 0}, {1, -5, 1}, {-1, -5, -1}, {-1, math.MinInt32, 1}} {
		if got, ok := Pow(c[0], c[1]); got != c[2] || !ok {
			t.Errorf("Pow(%d, %d) = %d, %t", c[0], c[1], got, ok)
		}
	}
	if _, ok := Rem[int64](math.MinInt64, -1); ok {
		t.Error("the minimum % -1 did not overflow")
	}
}

func TestFloatToInteger(t *testing.T) {
	for f, want := range map[float64]uint64{
		2.9: 2, -1.9: math.MaxUint64, 1 << 63: 1 << 63, 1e30: math.MaxUint64, -1e30: 1 << 63, math.NaN(): 0,
	} {
		if got := FloatToInteger(f); got != want {
			t.Errorf("FloatToInteger(%g) = %d, want %d", f, got, want)
		}
	}
}

func TestTextOfFloat(t *testing.T) {
	for _, c := range []struct {
		f               float64
		bits, precision int32
		want            string
	}{
		{3, 64, -1, "3.0"}, {math.Copysign(0, -1), 64, -1, "-0.0"}, {0.0001, 64, -1, "0.0001"},
		{2.5e-7, 64, -1, "2.5e-07"}, {1e16, 64, -1, "1e+16"}, {1e15, 64, -1, "1000000000000000.0"},
		{float64(float32(0.1)), 32, -1, "0.1"}, {float64(float32(0.0001)), 32, -1, "0.0001"},
		{2.5, 64, 0, "2"}, {0.125, 64, 2, "0.12"}, {math.Inf(-1), 64, 2, "-inf"}, {math.NaN(), 32, -1, "nan"},
	} {
		if got := string(TextOfFloat(c.f, c.bits, c.precision)); got != c.want {
			t.Errorf("TextOfFloat(%g, %d, %d) = %s, want %s", c.f, c.bits, c.precision, got, c.want)
		}
	}
}

func TestAppendLeavesOtherTextsAlone(t *testing.T) {
	builder := TextAppend(nil, Text("ab"))
	for _, text := range [][]byte{TextSlice(builder, 0, 2), TextConcat(builder, nil), TextOfBytes(builder), TextOfFloat(1, 64, -1)} {
		first, second := TextAppend(text, Text("x")), TextAppend(text, Text("y"))
		if TextEqual(first, second) {
			t.Errorf("two appends to %q share their bytes", text)
		}
	}
}

func TestMath(t *testing.T) {
	if got := Math("Sqrt")(9, 0, 0) + Math("Hypot")(3, 4, 0) + Math("FMA")(2, 3, 4); got != 18 {
		t.Errorf("3 + 5 + 10 = %g", got)
	}
	if Math("Exit") != nil || MathArity("Exit") != 0 || MathArity("Atan2") != 2 {
		t.Error("the table of functions is wrong")
	}
}
