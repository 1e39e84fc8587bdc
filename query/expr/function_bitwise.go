package expr

import (
	"math"

	"github.com/hengedb/henge/segments/vector"
)

// Doubles are cut to longs. A shift takes its distance modulo 64, as in Java.
var bitwiseFunctions = []function{
	bitwise("bitwiseAnd", func(x, y int64) int64 { return x & y }),
	bitwise("bitwiseOr", func(x, y int64) int64 { return x | y }),
	bitwise("bitwiseXor", func(x, y int64) int64 { return x ^ y }),
	bitwise("bitwiseShiftLeft", func(x, y int64) int64 { return x << (y & 63) }),
	bitwise("bitwiseShiftRight", func(x, y int64) int64 { return x >> (y & 63) }),
	{name: "bitwiseComplement", least: 1, most: 1, build: strict(complement)},
	{name: "bitwiseConvertDoubleToLongBits", least: 1, most: 1, build: strict(bitsOfDouble)},
	{name: "bitwiseConvertLongBitsToDouble", least: 1, most: 1, build: strict(doubleOfBits)},
}

//go:noinline
func bitwise(name string, compute func(x, y int64) int64) function {
	return function{name: name, least: 2, most: 2, build: strict(func(w *workspace, n int, args []*value) *value {
		if !operandKind(args[0].kind, args[1].kind).Numeric() {
			return w.allNull(vector.Long, n)
		}
		a, b, out := w.cast(args[0], vector.Long), w.cast(args[1], vector.Long), w.scalars(vector.Long, n)
		for i, x := range a.longs {
			out.longs[i] = compute(x, b.longs[i])
		}
		return out.withNulls(w.eitherNull(a, b))
	})}
}

func complement(w *workspace, n int, args []*value) *value {
	v, out := w.cast(w.number(args[0]), vector.Long), w.scalars(vector.Long, n)
	for i, x := range v.longs {
		out.longs[i] = ^x
	}
	return out.withNulls(v.nulls)
}

func bitsOfDouble(w *workspace, n int, args []*value) *value {
	const javaNaN = 0x7ff8000000000000
	v, out := w.cast(w.number(args[0]), vector.Double), w.scalars(vector.Long, n)
	for i, x := range v.doubles {
		if out.longs[i] = int64(math.Float64bits(x)); math.IsNaN(x) {
			out.longs[i] = javaNaN
		}
	}
	return out.withNulls(v.nulls)
}

func doubleOfBits(w *workspace, n int, args []*value) *value {
	v, out := w.cast(w.number(args[0]), vector.Long), w.scalars(vector.Double, n)
	for i, x := range v.longs {
		out.doubles[i] = math.Float64frombits(uint64(x))
	}
	return out.withNulls(v.nulls)
}
