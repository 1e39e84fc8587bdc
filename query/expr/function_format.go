package expr

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

var formatFunctions = []function{
	{name: "format", least: 1, most: many, build: buildFormat},
	{name: "human_readable_binary_byte_format", least: 1, most: 2, build: strict(humanReadable(true, "B"), asLong)},
	{name: "human_readable_decimal_byte_format", least: 1, most: 2, build: strict(humanReadable(false, "B"), asLong)},
	{name: "human_readable_decimal_format", least: 1, most: 2, build: strict(humanReadable(false, ""), asLong)},
}

// buildFormat follows Druid where a pattern does not suit its arguments: the
// result is the pattern and the arguments, with "; " between them.
func buildFormat(s *site) node {
	if len(s.args) == 1 {
		return s.call(concat, asString)
	}
	patterns := newSetting(s, func(args []vector.Value) []directive { return parseDirectives(textOf(args[0])) }, 0)
	return s.call(func(w *workspace, n int, args []*value) *value {
		for k, arg := range args {
			if arg.isArray() {
				args[k] = w.coerce(arg, vector.String)
			}
		}
		out := w.result(vector.String, n, args[0])
		for i := range out.present() {
			built, ok := appendFormatted(w.buffer(), patterns.at(args, i), args[1:], i)
			if !ok {
				built = extend(w.buffer(), args[0].texts[i])
				for _, arg := range args[1:] {
					built = appendScalar(extend(built, "; "), arg.at(i))
				}
			}
			out.texts[i] = w.keep(built)
		}
		return out
	}, asString, asItIs)
}

//go:noinline
func humanReadable(binary bool, suffix string) kernel {
	return func(w *workspace, n int, args []*value) *value {
		out := w.result(vector.String, n, args[0])
		for i := range out.present() {
			places := int64(2)
			if len(args) > 1 {
				if places = args[1].longs[i]; places < 0 || places > 3 || args[1].null(i) {
					fail(problem.Invalid, "a human-readable format needs a precision from 0 to 3, not %s", args[1].at(i))
				}
			}
			built := appendScaled(w.buffer(), args[0].longs[i], int(places), binary)
			out.texts[i] = strings.TrimSuffix(w.keep(append(built, suffix...)), " ")
		}
		return out
	}
}

// appendScaled spells a number, a space, and its prefix if it needs one.
func appendScaled(dst []byte, n int64, places int, binary bool) []byte {
	size, power := magnitude(n), 0
	var scaled float64
	switch {
	case size < 1000 || binary && size < 1024:
		return append(strconv.AppendInt(dst, n, 10), ' ')
	case binary:
		power = (bits.Len64(size) - 1) / 10
		scaled = math.Ldexp(float64(size), -10*power)
	default:
		for power = 1; size >= 1_000_000; power++ {
			size /= 1000
		}
		scaled = float64(size) / 1000
	}
	if n < 0 {
		dst = append(dst, '-')
	}
	dst = append(decimalOf(scaled).appendFixed(dst, places, false), ' ', "KMGTPE"[power-1])
	if binary {
		dst = append(dst, 'i')
	}
	return dst
}
