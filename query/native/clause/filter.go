package clause

import (
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/jsonobject"
)

// Filters reads filters.
var Filters = Registry[filter.Filter]{
	Noun:    "filter",
	Lacking: []string{"bloom"},
}

// A family whose readers read the family again cannot list them in its declaration.
func init() {
	Filters.Readers = Readers[filter.Filter]{
		"selector":             onDimension(selectorTest),
		"equals":               onColumn(equalsTest),
		"null":                 onColumn(nullTest),
		"in":                   inFilter,
		"inType":               typedInFilter,
		"bound":                onDimension(boundTest),
		"range":                onColumn(rangeTest),
		"interval":             intervalFilter,
		"like":                 onDimension(likeTest),
		"regex":                onDimension(regexTest),
		"search":               onDimension(searchTest),
		"spatial":              spatialFilter,
		"expression":           expressionFilter,
		"extraction":           extractionFilter,
		"javascript":           javaScriptFilter,
		"columnComparison":     comparisonFilter,
		"arrayContainsElement": onColumn(elementTest),
		"and":                  andFilter,
		"or":                   orFilter,
		"not":                  notFilter,
		"istrue":               isFilter(true),
		"isfalse":              isFilter(false),
		"true":                 constantFilter(true),
		"false":                constantFilter(false),
	}
}

// filteredDimension reads what one of Druid's older filters tests: a column, or what is extracted from one.
func filteredDimension(o *jsonobject.Object) *expr.Expr {
	o.Accept("filterTuning")
	column := RequiredText(o, "dimension")
	return extractions.Read(o, o.Field("extractionFn")).of(column)
}

// filteredColumn reads the column of one of the newer, typed filters.
func filteredColumn(o *jsonobject.Object) string {
	o.Accept("filterTuning")
	return RequiredText(o, "column")
}

func onDimension(test func(*jsonobject.Object) filter.Test) func(*jsonobject.Object) filter.Filter {
	return func(o *jsonobject.Object) filter.Filter {
		return filter.On(filteredDimension(o), test(o))
	}
}

func onColumn(test func(*jsonobject.Object) filter.Test) func(*jsonobject.Object) filter.Filter {
	return func(o *jsonobject.Object) filter.Filter {
		return filter.Column{Name: filteredColumn(o), Test: test(o)}
	}
}

func expressionFilter(o *jsonobject.Object) filter.Filter {
	o.Accept("filterTuning")
	return filter.Expression{Expression: expression(o)}
}
