package clause

import (
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/extract"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

func regexExtraction(o *jsonobject.Object) extraction {
	return extracting(o, extract.Regex{Pattern: RequiredText(o, "expr"), Group: int(o.Int("index", 1)), Missing: extract.Missing{
		Retain: !o.Bool("replaceMissingValue", false), Replacement: spelledValue(o, o.Field("replaceMissingValueWith")),
	}})
}

func partialExtraction(o *jsonobject.Object) extraction {
	return extracting(o, filter.Passing{Test: filter.Regex{Pattern: RequiredText(o, "expr")}})
}

func searchExtraction(o *jsonobject.Object) extraction {
	return extracting(o, filter.Passing{Test: searchTest(o)})
}

// asText spells a float as a float, where an expression's own functions would widen it first.
func asText(e *expr.Expr) *expr.Expr { return expr.Extracted("identity", extract.Identity{}, e) }

func substringExtraction(o *jsonobject.Object) extraction {
	index, length := AtLeast(o, "index", 0), AtLeast(o, "length", 1)
	if length == 0 {
		length = -1 // the rest
	}
	return extraction{func(input *expr.Expr) *expr.Expr {
		args := []*expr.Expr{asText(input), {Value: vector.LongValue(index)}, {Value: vector.LongValue(length)}}
		return &expr.Expr{Kind: expr.Call, Name: "substring", Args: args}
	}}
}

func strlenExtraction(*jsonobject.Object) extraction {
	return extraction{func(input *expr.Expr) *expr.Expr {
		return asText(&expr.Expr{Kind: expr.Call, Name: "strlen", Args: []*expr.Expr{asText(input)}})
	}}
}

var nullHandlings = map[string]vector.Value{
	"nullString": vector.StringValue("null"), "emptyString": vector.StringValue(""), "returnNull": {},
}

func formatExtraction(o *jsonobject.Object) extraction {
	format := expr.StringFormat{Pattern: RequiredText(o, "format"), Null: Choice(o, "nullHandling", nullHandlings, nullHandlings["nullString"])}
	if format.Pattern == "" {
		o.Failf("format", problem.Invalid, "must not be empty")
	}
	return extracting(o, format)
}

func caseExtraction(upper bool) func(*jsonobject.Object) extraction {
	return func(o *jsonobject.Object) extraction {
		o.Accept("localeString") // Druid writes it, and does not read it
		return extracting(o, extract.Case{Upper: upper, Locale: o.Text("locale")})
	}
}
