package oracle

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hengedb/henge/query/chrono"
)

// truth is ordered so that "and" is the least and "or" the greatest.
type truth int

const (
	no truth = iota
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

type condition func(columns) truth

func readFilter(spec any) condition {
	f := child(spec)
	switch f["type"] {
	case nil, "true", "false":
		return func(columns) truth { return truthOf(f["type"] != "false") }
	case "and", "or":
		return junction(f["type"] == "and", list(f["fields"]), readFilter)
	case "not":
		inner := readFilter(f["field"])
		return func(c columns) truth { return yes - inner(c) }
	case "istrue", "isfalse":
		inner, wanted := readFilter(f["field"]), truthOf(f["type"] == "istrue")
		return func(c columns) truth { return truthOf(inner(c) == wanted) }
	case "expression":
		compute := findFormula(f["expression"])
		return func(c columns) truth { return map[any]truth{true: yes, false: no, nil: unknown}[compute(c)] }
	case "columnComparison":
		return comparison(list(f["dimensions"]))
	}
	column, test, extract := text(f["dimension"])+text(f["column"]), readTest(f), readExtraction(f["extractionFn"])
	return func(c columns) (best truth) {
		for _, value := range each(c(column)) {
			best = max(best, test(extract(value)))
		}
		return best
	}
}

func comparison(specs []any) condition {
	var dimensions []dimension
	for _, spec := range specs {
		dimensions = append(dimensions, readDimension(spec))
	}
	return func(c columns) truth {
		for _, a := range dimensions {
			for _, b := range dimensions {
				if !slices.ContainsFunc(a.values(c), func(v any) bool { return slices.Contains(b.values(c), v) }) {
					return no
				}
			}
		}
		return yes
	}
}

func junction(all bool, specs []any, read func(any) condition) condition {
	var parts []condition
	for _, spec := range specs {
		parts = append(parts, read(spec))
	}
	return func(c columns) truth {
		result := truthOf(all)
		for _, part := range parts {
			if all {
				result = min(result, part(c))
			} else {
				result = max(result, part(c))
			}
		}
		return result
	}
}

// ifNull makes a test from its answer for null and for the rest.
func ifNull(answer truth, passes func(v any) bool) func(any) truth {
	return func(v any) truth {
		if v == nil {
			return answer
		}
		return truthOf(passes(v))
	}
}

func readTest(f object) func(any) truth {
	// A typed filter's values are numbers or text, and the older filters' are always text.
	value := func(v any) any {
		if valueType := text(f["matchValueType"]); valueType != "" {
			return casts[strings.ToLower(valueType)](literal(v))
		}
		return toString(literal(v))
	}
	switch f["type"] {
	case "selector", "extraction", "null":
		return membership(value(f["value"]))
	case "equals":
		return membership(value(f["matchValue"]))
	case "in", "inType":
		var values []any
		for _, v := range list(f["values"]) {
			values = append(values, value(v))
		}
		return membership(values...)
	case "bound", "range":
		return between(f, value(f["lower"]), value(f["upper"]))
	case "interval":
		intervals := readIntervals(f["intervals"])
		return ifNull(unknown, func(v any) bool { return within(intervals, v.(int64)) })
	case "search":
		f = child(f["query"])
	}
	matches := readPattern(f)
	return ifNull(unknown, func(v any) bool { return matches(text(toString(v))) })
}

func membership(values ...any) func(any) truth {
	nullAnswer := unknown
	if len(values) == 0 || slices.Contains(values, nil) {
		nullAnswer = truthOf(len(values) > 0)
	}
	return ifNull(nullAnswer, func(v any) bool {
		return slices.ContainsFunc(values, func(listed any) bool {
			_, isText := v.(string)
			_, isFloat := v.(float32)
			_, listedAsText := listed.(string)
			switch {
			case isText && listedAsText:
				return v == listed
			case isFloat:
				return v == toFloat(listed)
			}
			return toNumber(v) != nil && toNumber(listed) != nil && compareNumbers(v, listed) == 0
		})
	})
}

func between(f object, lower, upper any) func(any) truth {
	ordering, nullAnswer := text(f["ordering"]), unknown
	if f["type"] == "range" && f["matchValueType"] != "STRING" {
		ordering = "numeric"
	}
	// Only a null string is below every bound. A null does not say what it is, but its column does.
	if f["type"] == "bound" && lower == nil && (f["extractionFn"] != nil || slices.Contains(textColumns, text(f["dimension"]))) {
		nullAnswer = yes
	}
	inside := func(v, bound any, side int, open bool) bool {
		if bound == nil {
			return true
		}
		var order int
		_, isText := v.(string)
		_, isFloat := v.(float32)
		switch {
		case isText || f["type"] == "bound" && ordering != "numeric":
			order = compareTexts(ordering, text(toString(v)), text(toString(bound)))
		case isNaN(v) || toNumber(bound) == nil && f["type"] == "range":
			return false
		case toNumber(bound) == nil:
			order = 1
		case isFloat && f["type"] == "bound":
			order = compareNumbers(v, toFloat(bound))
		default:
			order = compareNumbers(v, bound)
		}
		return order*side > 0 || order == 0 && !open
	}
	return ifNull(nullAnswer, func(v any) bool {
		return inside(v, lower, 1, f["lowerStrict"] == true || f["lowerOpen"] == true) &&
			inside(v, upper, -1, f["upperStrict"] == true || f["upperOpen"] == true)
	})
}

// javaRegex lets $ match before a final line break, as Java does.
func javaRegex(pattern string) *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(pattern, "$", `\n?$`))
}

// readPattern reads a like or regex filter, or a search query spec.
func readPattern(f object) func(string) bool {
	switch f["type"] {
	case "regex":
		return javaRegex(text(f["pattern"])).MatchString
	case "like":
		translator := strings.NewReplacer("#%", "%", "#_", "_", "%", ".*", "_", ".") // the escape is always #
		return regexp.MustCompile(`(?s)^` + translator.Replace(regexp.QuoteMeta(text(f["pattern"]))) + `$`).MatchString
	}
	fold := strings.ToLower
	if f["caseSensitive"] == true {
		fold = strings.Clone
	}
	fragments := append(list(f["values"]), f["value"])
	return func(s string) bool {
		return !slices.ContainsFunc(fragments, func(fragment any) bool { return !strings.Contains(fold(s), fold(text(fragment))) })
	}
}

func readHaving(spec any) condition {
	h := child(spec)
	switch h["type"] {
	case nil, "always":
		return readFilter(nil)
	case "and", "or":
		return junction(h["type"] == "and", list(h["havingSpecs"]), readHaving)
	case "not":
		inner := readHaving(h["havingSpec"])
		return func(c columns) truth { return yes - inner(c) }
	case "filter":
		return readFilter(object{"type": "istrue", "field": h["filter"]})
	case "dimSelector":
		return func(c columns) truth { return truthOf(text(c(text(h["dimension"]))) == text(h["value"])) }
	}
	wanted := map[any]int{"lessThan": -1, "equalTo": 0, "greaterThan": 1}[h["type"]]
	return func(c columns) truth {
		v := c(text(h["aggregation"]))
		return truthOf(v != nil && compareNumbers(v, literal(h["value"])) == wanted)
	}
}

func readIntervals(spec any) (intervals []chrono.Interval) {
	for _, spelled := range list(spec) {
		intervals = append(intervals, must(chrono.ParseInterval(text(spelled))))
	}
	return slices.DeleteFunc(intervals, chrono.Interval.Empty)
}

func within(intervals []chrono.Interval, t int64) bool {
	return slices.ContainsFunc(intervals, func(i chrono.Interval) bool { return i.Contains(t) })
}

// must is for what cannot fail on a query that this package made.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
