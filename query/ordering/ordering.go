// Package ordering compares strings in the orders that queries can ask for.
package ordering

import (
	"cmp"
	"math"
	"math/big"
	"strings"
	"unicode/utf16"

	"github.com/hengedb/henge/segments/vector"
)

// Ordering names an order. Nulls, which it does not see, come first in all of them.
type Ordering string

// The orderings. All but Natural and Numeric compare a number by its spelling.
const (
	Natural       Ordering = "" // numbers as numbers, strings as Lexicographic
	Lexicographic Ordering = "lexicographic"
	Numeric       Ordering = "numeric"
	Alphanumeric  Ordering = "alphanumeric"
	Strlen        Ordering = "strlen"
	Version       Ordering = "version"
)

// SpellsNumbers reports whether numbers are compared as text.
func (o Ordering) SpellsNumbers() bool { return o != Natural && o != Numeric }

// ByBytes reports whether strings are in the order of a sorted dictionary.
func (o Ordering) ByBytes() bool { return o == Natural || o == Lexicographic }

// Compare returns a negative number, zero or a positive number as a is before, level with or after b.
func (o Ordering) Compare(a, b string) int {
	switch o {
	case Numeric:
		return compareNumeric(a, b)
	case Alphanumeric:
		return compareAlphanumeric(a, b)
	case Strlen:
		return cmp.Or(cmp.Compare(javaLength(a), javaLength(b)), strings.Compare(a, b))
	case Version:
		return compareVersions(a, b)
	default:
		return strings.Compare(a, b)
	}
}

func javaLength(s string) int {
	length := 0
	for _, r := range s {
		length += utf16.RuneLen(r)
	}
	return length
}

// compareNumeric puts text that is no number first, in byte order.
func compareNumeric(a, b string) int {
	x, y := finiteNumber(a), finiteNumber(b)
	switch {
	case x.IsNull() && y.IsNull():
		return strings.Compare(a, b)
	case x.IsNull():
		return -1
	case y.IsNull():
		return 1
	case x.Type == vector.Long && y.Type == vector.Long:
		return cmp.Compare(x.Long, y.Long)
	}
	if order := cmp.Compare(x.Cast(vector.Double).Double, y.Cast(vector.Double).Double); order != 0 || a == b {
		return order
	}
	return exactly(a).Cmp(exactly(b)) // ids of twenty digits differ past a double's precision
}

func finiteNumber(s string) vector.Value {
	number := vector.ParseNumber(s)
	if math.IsNaN(number.Double) || math.IsInf(number.Double, 0) {
		return vector.Value{}
	}
	return number
}

func exactly(number string) *big.Float {
	const precision = 512
	x, ok := new(big.Float).SetPrec(precision).SetString(number)
	if !ok {
		return new(big.Float) // an exponent too small even for big.Float
	}
	return x
}
