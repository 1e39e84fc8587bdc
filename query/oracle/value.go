package oracle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// object is a decoded JSON object, whose numbers are json.Number.
type object = map[string]any

func text(v any) string {
	s, _ := v.(string)
	return s
}

func list(v any) []any {
	elements, _ := v.([]any)
	return elements
}

func child(v any) object {
	o, _ := v.(object)
	return o
}

func integer(v any) int {
	n, _ := toLong(literal(v)).(int64)
	return int(n)
}

// literal turns a JSON number into an int64 or a float64, and leaves the rest.
func literal(v any) any {
	if n, ok := v.(json.Number); ok {
		return toNumber(string(n))
	}
	return v
}

// each lists the values of a cell: at least one, which may be nil.
func each(cell any) []any {
	several, ok := cell.([]string)
	if !ok {
		return []any{cell}
	}
	values := make([]any, len(several))
	for i, s := range several {
		values[i] = s
	}
	return values
}

// toNumber gives an int64, a float64 or nil.
func toNumber(v any) any {
	switch v := v.(type) {
	case float32:
		return float64(v)
	case string:
		if n, err := strconv.ParseInt(v, 10, 64); err == nil {
			return n
		}
		if x, err := strconv.ParseFloat(v, 64); err == nil {
			return x
		}
		return nil
	case []string:
		return nil
	}
	return v
}

func toLong(v any) any {
	x, fractional := toNumber(v).(float64)
	switch {
	case !fractional:
		return toNumber(v)
	case math.IsNaN(x):
		return int64(0)
	case x >= math.MaxInt64:
		return int64(math.MaxInt64)
	}
	return int64(max(x, math.MinInt64))
}

func toDouble(v any) any {
	if n, whole := toNumber(v).(int64); whole {
		return float64(n)
	}
	return toNumber(v)
}

func toFloat(v any) any {
	switch n := toNumber(v).(type) {
	case int64:
		return float32(n)
	case float64:
		return float32(n)
	}
	return nil
}

func toString(v any) any {
	switch v := v.(type) {
	case int64:
		return strconv.FormatInt(v, 10)
	case float32:
		return javaSpelling(float64(v), 32)
	case float64:
		return javaSpelling(v, 64)
	}
	return v
}

// casts is keyed by the lower-case name of a type.
var casts = map[string]func(any) any{"long": toLong, "float": toFloat, "double": toDouble, "string": toString}

func javaSpelling(x float64, bits int) string {
	pointed := func(digits string) string {
		if strings.Contains(digits, ".") {
			return digits
		}
		return digits + ".0"
	}
	switch size := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return map[string]string{"NaN": "NaN", "+Inf": "Infinity", "-Inf": "-Infinity"}[fmt.Sprint(x)]
	case size == 0 || size >= 1e-3 && size < 1e7:
		return pointed(strconv.FormatFloat(x, 'f', -1, bits))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, bits), "e")
	return fmt.Sprint(pointed(digits), "E", toLong(exponent))
}

func isNaN(v any) bool {
	x, _ := toNumber(v).(float64)
	return math.IsNaN(x)
}

// compareNumbers compares exactly. NaN is the greatest.
func compareNumbers(a, b any) int {
	if isNaN(a) || isNaN(b) {
		return compareFlags(isNaN(a), isNaN(b))
	}
	if order := cmp.Compare(toDouble(a).(float64), toDouble(b).(float64)); order != 0 || a == b {
		return order
	}
	exact := func(v any) *big.Float {
		if n, whole := toNumber(v).(int64); whole {
			return new(big.Float).SetInt64(n)
		}
		return big.NewFloat(toNumber(v).(float64))
	}
	return exact(a).Cmp(exact(b))
}

func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// compare orders two values of one type, null first. The ordering "" is the type's own.
func compare(ordering string, a, b any) int {
	if a == nil || b == nil {
		return compareFlags(a != nil, b != nil)
	}
	if _, isText := a.(string); !isText && (ordering == "" || ordering == "numeric") {
		negative := func(v any) bool { return math.Signbit(toDouble(v).(float64)) && !isNaN(v) } // -0.0 is before 0.0
		return cmp.Or(compareNumbers(a, b), compareFlags(negative(b), negative(a)))
	}
	return compareTexts(ordering, text(toString(a)), text(toString(b)))
}

func compareTexts(ordering, a, b string) int {
	switch ordering {
	case "numeric":
		if x, y := toNumber(a), toNumber(b); x != nil && y != nil {
			return compareNumbers(x, y)
		} else if x != nil || y != nil {
			return compareFlags(x != nil, y != nil)
		}
	case "strlen":
		return cmp.Or(cmp.Compare(len(utf16.Encode([]rune(a))), len(utf16.Encode([]rune(b)))), strings.Compare(a, b))
	case "alphanumeric":
		return slices.CompareFunc(runs.FindAllString(a, -1), runs.FindAllString(b, -1), compareRuns)
	}
	return strings.Compare(a, b)
}

var runs = regexp.MustCompile(`[0-9]+|[^0-9]+`)

// compareRuns puts digits first, by value and then by length, and ignores the case of the rest.
func compareRuns(a, b string) int {
	x, aDigits := new(big.Int).SetString(a, 10)
	y, bDigits := new(big.Int).SetString(b, 10)
	if aDigits && bDigits {
		return cmp.Or(x.Cmp(y), cmp.Compare(len(a), len(b)))
	}
	return cmp.Or(compareFlags(bDigits, aDigits), strings.Compare(strings.ToLower(a), strings.ToLower(b)))
}
