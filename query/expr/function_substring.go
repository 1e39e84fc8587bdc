package expr

import (
	"strings"
	"unicode/utf16"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// These count in UTF-16 code units, as Java does. As in Druid, a null index or length is 0.
var substringFunctions = []function{
	{name: "strlen", least: 1, most: 1, build: strict(textLength, asString)},
	{name: "strpos", least: 2, most: 3, build: strict(textPosition, asString, asString, asLong)},
	{name: "substring", least: 3, most: 3, build: strict(substring, asString, asLong)},
	{name: "left", least: 2, most: 2, build: strict(textEnd(true), asString, asLong)},
	{name: "right", least: 2, most: 2, build: strict(textEnd(false), asString, asLong)},
	{name: "lpad", least: 3, most: 3, build: strict(pad(true), asString, asLong, asString)},
	{name: "rpad", least: 3, most: 3, build: strict(pad(false), asString, asLong, asString)},
}

func units(text string) int {
	n := 0
	for _, c := range text {
		n += utf16.RuneLen(c)
	}
	return n
}

// byteOffset returns where the first character at or after an index in code units
// starts. So a character of two units is never cut in half.
func byteOffset(text string, index int) int {
	for offset, c := range text {
		if index <= 0 {
			return offset
		}
		index -= utf16.RuneLen(c)
	}
	return len(text)
}

func textLength(w *workspace, n int, args []*value) *value {
	out := w.scalars(vector.Long, n)
	for i, text := range args[0].texts {
		out.longs[i] = int64(units(text))
	}
	return out.withNulls(args[0].nulls)
}

func textPosition(w *workspace, n int, args []*value) *value {
	out := w.result(vector.Long, n, args[0], args[1])
	for i := range out.present() {
		text, from := args[0].texts[i], 0
		if len(args) > 2 {
			from = byteOffset(text, clampInt(args[2].longs[i]))
		}
		out.longs[i] = -1
		if found := strings.Index(text[from:], args[1].texts[i]); found >= 0 {
			out.longs[i] = int64(units(text[:from+found]))
		}
	}
	return out
}

// substring is null from the end of the text on. A negative length takes all the rest.
func substring(w *workspace, n int, args []*value) *value {
	out := w.result(vector.String, n, args[0])
	for i := range out.present() {
		text, index, length := args[0].texts[i], clampInt(args[1].longs[i]), clampInt(args[2].longs[i])
		if index < 0 {
			fail(problem.Invalid, "substring needs an index of 0 or more, not %d", index)
		}
		from, to := byteOffset(text, index), len(text)
		if length >= 0 {
			to = byteOffset(text, index+length)
		}
		out.texts[i], out.nulls[i] = text[from:to], from == len(text)
	}
	return out
}

//go:noinline
func textEnd(left bool) kernel {
	return func(w *workspace, n int, args []*value) *value {
		out := w.result(vector.String, n, args...)
		for i := range out.present() {
			switch text, length := args[0].texts[i], clampInt(args[1].longs[i]); {
			case length < 0:
				fail(problem.Invalid, "left and right need a length of 0 or more, not %d", length)
			case left:
				out.texts[i] = text[:byteOffset(text, length)]
			default:
				out.texts[i] = text[byteOffset(text, units(text)-length):]
			}
		}
		return out
	}
}

// pad fills or cuts a text to a length. In Druid, a length of 0 gives null.
//
//go:noinline
func pad(left bool) kernel {
	return func(w *workspace, n int, args []*value) *value {
		out := w.result(vector.String, n, args...)
		for i := range out.present() {
			text, length, filler := args[0].texts[i], clampInt(args[1].longs[i]), args[2].texts[i]
			missing := length - units(text)
			if missing <= 0 || filler == "" {
				out.texts[i], out.nulls[i] = text[:byteOffset(text, length)], length == 0
				continue
			}
			before, after := text, ""
			if left {
				before, after = "", text
			}
			built := appendRepeated(extend(w.buffer(), before), filler, missing/units(filler))
			built = append(built, filler[:byteOffset(filler, missing%units(filler))]...)
			out.texts[i] = w.keep(extend(built, after))
		}
		return out
	}
}
