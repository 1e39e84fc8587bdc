package expr

import (
	"encoding/base64"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

var stringFunctions = []function{
	{name: "concat", most: many, build: strict(concat, asString)},
	{name: "lower", least: 1, most: 1, build: changeCase('A', cases.Lower)},
	{name: "upper", least: 1, most: 1, build: changeCase('a', cases.Upper)},
	{name: "trim", least: 1, most: 2, build: strict(trim(strings.Trim), asString)},
	{name: "ltrim", least: 1, most: 2, build: strict(trim(strings.TrimLeft), asString)},
	{name: "rtrim", least: 1, most: 2, build: strict(trim(strings.TrimRight), asString)},
	{name: "replace", least: 3, most: 3, build: strict(replace, asString)},
	{name: "reverse", least: 1, most: 1, build: strict(reverse, asString)},
	{name: "repeat", least: 2, most: 2, build: strict(repeatText, asString, asLong)},
	{name: "parse_long", least: 1, most: 2, build: strict(parseLong, asString, asLong)},
	{name: "decode_base64_utf8", least: 1, most: 1, build: strict(decodeBase64, asString)},
}

func concat(w *workspace, n int, args []*value) *value {
	if len(args) == 0 {
		return w.allNull(vector.String, n)
	}
	out := w.result(vector.String, n, args...)
	for i := range out.present() {
		built := w.buffer()
		for _, arg := range args {
			built = extend(built, arg.texts[i])
		}
		out.texts[i] = w.keep(built)
	}
	return out
}

// changeCase changes the letters from first on. Beyond ASCII it follows Unicode's
// full rules, as Java does, so that ß becomes SS.
//
//go:noinline
func changeCase(first byte, newCaser func(language.Tag, ...cases.Option) cases.Caser) builder {
	return func(s *site) node {
		caser := newCaser(language.Und)
		return s.call(func(w *workspace, n int, args []*value) *value {
			out := w.result(vector.String, n, args...)
			for i := range out.present() {
				built := extend(w.buffer(), args[0].texts[i])
				var all byte
				for k, c := range built {
					all |= c
					built[k] = c ^ byte(bit(c-first < 26))<<5
				}
				if all >= utf8.RuneSelf {
					built = append(built[:0], caser.String(args[0].texts[i])...)
				}
				out.texts[i] = w.keep(built)
			}
			return out
		}, asString)
	}
}

// trim cuts off spaces, or the characters of a second argument: none, if that is null.
//
//go:noinline
func trim(cut func(s, characters string) string) kernel {
	return func(w *workspace, n int, args []*value) *value {
		out := w.result(vector.String, n, args[0])
		for i := range out.present() {
			characters := " "
			if len(args) > 1 {
				characters = args[1].texts[i]
			}
			out.texts[i] = cut(args[0].texts[i], characters)
		}
		return out
	}
}

func replace(w *workspace, n int, args []*value) *value {
	out := w.result(vector.String, n, args...)
	for i := range out.present() {
		text, old, replacement := args[0].texts[i], args[1].texts[i], args[2].texts[i]
		built := w.buffer()
		if old == "" { // occurs around every character
			for _, c := range text {
				built = utf8.AppendRune(extend(built, replacement), c)
			}
			out.texts[i] = w.keep(extend(built, replacement))
			continue
		}
		for before, after, found := strings.Cut(text, old); found; before, after, found = strings.Cut(text, old) {
			built, text = extend(extend(built, before), replacement), after
		}
		out.texts[i] = w.keep(extend(built, text))
	}
	return out
}

func reverse(w *workspace, n int, args []*value) *value {
	out := w.result(vector.String, n, args...)
	for i := range out.present() {
		built := w.buffer()
		for text := args[0].texts[i]; text != ""; {
			_, size := utf8.DecodeLastRuneInString(text)
			built, text = extend(built, text[len(text)-size:]), text[:len(text)-size]
		}
		out.texts[i] = w.keep(built)
	}
	return out
}

func repeatText(w *workspace, n int, args []*value) *value {
	out := w.result(vector.String, n, args...)
	for i := range out.present() {
		times := clampInt(args[1].longs[i])
		if out.nulls[i] = times < 1; times >= 1 {
			out.texts[i] = w.keep(appendRepeated(w.buffer(), args[0].texts[i], times))
		}
	}
	return out
}

func appendRepeated(dst []byte, text string, times int) []byte {
	start, size := len(dst), len(text)*max(times, 0)
	if size == 0 {
		return dst
	}
	checkLength(start + size)
	for dst = append(dst, text...); len(dst)-start < size; {
		dst = append(dst, dst[start:start+min(len(dst)-start, size-(len(dst)-start))]...)
	}
	return dst
}

func parseLong(w *workspace, n int, args []*value) *value {
	out := w.result(vector.Long, n, args...)
	for i := range out.present() {
		text, radix := args[0].texts[i], 10
		if len(args) > 1 {
			radix = clampInt(args[1].longs[i])
		}
		if radix == 16 && (strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X")) {
			text = text[2:]
		}
		// To strconv, radix 0 would mean "guess".
		if number, err := strconv.ParseInt(text, radix, 64); err == nil && radix != 0 {
			out.longs[i] = number
		} else {
			out.nulls[i] = true
		}
	}
	return out
}

func decodeBase64(w *workspace, n int, args []*value) *value {
	out := w.result(vector.String, n, args...)
	for i := range out.present() {
		text := args[0].texts[i]
		built, err := base64.RawStdEncoding.AppendDecode(w.buffer(), []byte(strings.TrimRight(text, "=")))
		if err != nil {
			fail(problem.Invalid, "decode_base64_utf8 was given %.*q, which is not Base64", maxQuoted, text)
		}
		out.texts[i] = strings.ToValidUTF8(w.keep(built), string(utf8.RuneError))
	}
	return out
}
