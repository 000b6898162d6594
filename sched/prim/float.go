package prim

import (
	"bytes"
	"math"
	"slices"
	"strconv"
)

// TextOfFloat returns f, a float of 32 or 64 bits, with precision decimals. A
// precision of -1 gives the shortest digits that read back as f: whole values
// keep ".0", and those below 1e-4 or from 1e16 up have an exponent.
func TextOfFloat(f float64, bits, precision int32) []byte {
	switch {
	case math.IsNaN(f):
		return Text("nan")
	case math.IsInf(f, 1):
		return Text("inf")
	case math.IsInf(f, -1):
		return Text("-inf")
	case precision >= 0:
		return Text(strconv.FormatFloat(f, 'f', int(precision), 64))
	}
	// The limits are rounded like f, so that a float that prints as 0.0001 counts as that.
	low, high := 1e-4, 1e16
	if bits == 32 {
		low, high = float64(float32(low)), float64(float32(high))
	}
	if size := math.Abs(f); size != 0 && (size < low || size >= high) {
		return Text(strconv.FormatFloat(f, 'e', -1, int(bits)))
	}
	text := strconv.AppendFloat(make([]byte, 0, 24), f, 'f', -1, int(bits))
	if bytes.IndexByte(text, '.') < 0 {
		text = append(text, ".0"...)
	}
	return slices.Clip(text)
}

// ParseFloat returns the float of 32 or 64 bits nearest to the decimal number t.
func ParseFloat(t []byte, bits int32) float64 {
	// The syntax has been checked, and a number out of range comes back as an infinity.
	f, _ := strconv.ParseFloat(String(t), int(bits))
	return f
}

// Math returns the function of package math with that name, or nil if a Pepper
// program cannot need it. Operands beyond MathArity(name) are ignored.
func Math(name string) func(x, y, z float64) float64 {
	if f := unary(name); f != nil {
		return func(x, _, _ float64) float64 { return f(x) }
	}
	if f := dyadic(name); f != nil {
		return func(x, y, _ float64) float64 { return f(x, y) }
	}
	if name == "FMA" {
		return math.FMA
	}
	return nil
}

// MathArity returns the number of operands that Math(name) uses; 0 if it is nil.
func MathArity(name string) int {
	switch {
	case unary(name) != nil:
		return 1
	case dyadic(name) != nil:
		return 2
	case Math(name) != nil:
		return 3
	}
	return 0
}

// The tables are slices, which unlike maps cost nothing at start-up.
type named[F any] struct {
	name     string
	function F
}

func find[F any](table []named[F], name string) (function F) {
	if i := slices.IndexFunc(table, func(n named[F]) bool { return n.name == name }); i >= 0 {
		return table[i].function
	}
	return function
}

func unary(name string) func(float64) float64 { return find(unaryFunctions, name) }

func dyadic(name string) func(x, y float64) float64 { return find(dyadicFunctions, name) }

var unaryFunctions = []named[func(float64) float64]{
	{"Abs", math.Abs}, {"Sqrt", math.Sqrt}, {"Cbrt", math.Cbrt},
	{"Floor", math.Floor}, {"Ceil", math.Ceil}, {"Trunc", math.Trunc}, {"Round", math.Round}, {"RoundToEven", math.RoundToEven},
	{"Sin", math.Sin}, {"Cos", math.Cos}, {"Tan", math.Tan}, {"Asin", math.Asin}, {"Acos", math.Acos}, {"Atan", math.Atan},
	{"Sinh", math.Sinh}, {"Cosh", math.Cosh}, {"Tanh", math.Tanh}, {"Asinh", math.Asinh}, {"Acosh", math.Acosh}, {"Atanh", math.Atanh},
	{"Exp", math.Exp}, {"Exp2", math.Exp2}, {"Expm1", math.Expm1},
	{"Log", math.Log}, {"Log2", math.Log2}, {"Log10", math.Log10}, {"Log1p", math.Log1p},
}

var dyadicFunctions = []named[func(x, y float64) float64]{
	{"Pow", math.Pow}, {"Mod", math.Mod}, {"Remainder", math.Remainder}, {"Hypot", math.Hypot},
	{"Atan2", math.Atan2}, {"Copysign", math.Copysign}, {"Min", math.Min}, {"Max", math.Max},
}
