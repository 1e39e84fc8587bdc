package expr

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// directive is a piece of a pattern for Java's String.format: literal text, then
// a conversion of one argument.
type directive struct {
	text      string
	verb      byte // lower case; 0 for none
	upper     bool
	arg       int
	flags     string
	width     int
	precision int // -1 for none
}

var directiveSyntax = regexp.MustCompile(`^%(?:(\d+)\$)?([-#+ 0,(<]*)(\d*)(?:\.(\d+))?([a-zA-Z%])`)

// parseDirectives returns nil for a pattern that Java refuses.
func parseDirectives(pattern string) []directive {
	var directives []directive
	next, last := 0, -1
	for {
		text, _, found := strings.Cut(pattern, "%")
		if !found {
			return append(directives, directive{text: text})
		}
		parts := directiveSyntax.FindStringSubmatch(pattern[len(text):])
		if parts == nil {
			return nil
		}
		pattern = pattern[len(text)+len(parts[0]):]
		d := directive{
			text: text, verb: parts[5][0] | 0x20, upper: parts[5][0]&0x20 == 0,
			flags: parts[2], width: directiveNumber(parts[3], 0), precision: directiveNumber(parts[4], -1),
		}
		switch {
		case strings.ContainsAny(parts[5], "aAcCgGhHtT"):
			fail(problem.Unsupported, "format does not support %%%s", parts[5])
		case parts[5] == "%":
			d = directive{text: text + "%"}
		case parts[5] == "n":
			d = directive{text: text + "\n"}
		case !strings.ContainsAny(parts[5], "sSbBdoxXeEf"):
			return nil
		case d.has('<'):
			d.arg = last
		case parts[1] != "":
			d.arg = directiveNumber(parts[1], 0) - 1
			last = d.arg
		default:
			d.arg, last, next = next, next, next+1
		}
		directives = append(directives, d)
	}
}

func directiveNumber(digits string, otherwise int) int {
	if digits == "" {
		return otherwise
	}
	n, _ := strconv.Atoi(digits) // too large is the largest
	checkLength(n)
	return n
}

func (d *directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

// appendFormatted reports false if an argument is missing or of the wrong type.
func appendFormatted(dst []byte, directives []directive, args []*value, row int) ([]byte, bool) {
	for i := range directives {
		d := &directives[i]
		if dst = extend(dst, d.text); d.verb == 0 {
			continue
		}
		if d.arg < 0 || d.arg >= len(args) {
			return nil, false
		}
		start := len(dst)
		var ok bool
		if dst, ok = d.appendArgument(dst, args[d.arg].at(row)); !ok {
			return nil, false
		}
		if d.upper {
			dst = append(dst[:start], bytes.ToUpper(dst[start:])...)
		}
		if missing := d.width - units(vector.View(dst[start:])); d.has('-') {
			dst = appendRepeated(dst, " ", missing)
		} else {
			dst = insertRepeated(dst, start, ' ', missing)
		}
	}
	return dst, directives != nil
}

func insertRepeated(dst []byte, at int, c byte, times int) []byte {
	if times <= 0 {
		return dst
	}
	dst = slices.Grow(dst, times)[:len(dst)+times]
	copy(dst[at+times:], dst[at:])
	for i := range times {
		dst[at+i] = c
	}
	return dst
}

func (d *directive) appendArgument(dst []byte, arg vector.Value) ([]byte, bool) {
	start := len(dst)
	switch {
	case d.verb == 'b':
		dst = strconv.AppendBool(dst, !arg.IsNull())
	case d.verb == 's' || arg.IsNull():
		dst = appendScalar(dst, arg)
	case d.verb == 'f' || d.verb == 'e':
		return d.appendNumber(dst, arg), arg.Type == vector.Double
	default:
		return d.appendNumber(dst, arg), arg.Type == vector.Long && d.precision < 0
	}
	if d.precision >= 0 {
		dst = dst[:start+byteOffset(vector.View(dst[start:]), d.precision)]
	}
	return dst, true
}

func (d *directive) appendNumber(dst []byte, arg vector.Value) []byte {
	if math.IsNaN(arg.Double) {
		return append(dst, "NaN"...)
	}
	start := len(dst)
	negative := d.verb == 'd' && arg.Long < 0 || math.Signbit(arg.Double)
	switch {
	case negative && d.has('('):
		dst = append(dst, '(')
	case negative:
		dst = append(dst, '-')
	case d.has('+'):
		dst = append(dst, '+')
	case d.has(' '):
		dst = append(dst, ' ')
	case d.has('#') && d.verb == 'x':
		dst = append(dst, "0x"...)
	case d.has('#') && d.verb == 'o':
		dst = append(dst, '0')
	}
	digits := len(dst)
	if dst = d.appendMagnitude(dst, arg); negative && d.has('(') {
		dst = append(dst, ')')
	}
	if d.has('0') && !math.IsInf(arg.Double, 0) {
		dst = insertRepeated(dst, digits, '0', d.width-(len(dst)-start))
	}
	return dst
}

func (d *directive) appendMagnitude(dst []byte, arg vector.Value) []byte {
	places := d.precision
	if places < 0 {
		places = 6
	}
	switch {
	case math.IsInf(arg.Double, 0):
		return append(dst, "Infinity"...)
	case d.verb == 'f':
		return decimalOf(arg.Double).appendFixed(dst, places, d.has(','))
	case d.verb == 'e':
		return decimalOf(arg.Double).appendScientific(dst, places)
	case d.verb == 'x':
		return strconv.AppendUint(dst, uint64(arg.Long), 16)
	case d.verb == 'o':
		return strconv.AppendUint(dst, uint64(arg.Long), 8)
	}
	return decimal{digits: magnitude(arg.Long)}.appendFixed(dst, 0, d.has(','))
}
