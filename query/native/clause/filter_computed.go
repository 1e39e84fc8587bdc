package clause

import (
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/extract"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
)

func extractionFilter(o *jsonobject.Object) filter.Filter {
	column := RequiredText(o, "dimension")
	return filter.On(requiredExtraction(o).of(column), selectorTest(o))
}

func javaScriptFilter(o *jsonobject.Object) filter.Filter {
	input, test := filteredDimension(o), extracting(o, extract.JavaScriptTest{Source: RequiredText(o, "function")})
	return filter.Expression{Expression: test[0](input)}
}

func comparisonFilter(o *jsonobject.Object) filter.Filter {
	operands := dimensionValues(o, "dimensions")
	if len(operands) < 2 {
		o.Failf("dimensions", problem.Invalid, "at least two are required")
	}
	return filter.Comparison{Operands: operands}
}

// dimensionValues reads a list of dimension specs for their values alone.
func dimensionValues(o *jsonobject.Object, name string) (values []*expr.Expr) {
	o.Require(name)
	for _, spec := range Columns(o, name) {
		values = append(values, Dimensions.Read(o, spec).Values())
	}
	return values
}
