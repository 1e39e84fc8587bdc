package clause

import (
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/segments/vector"
)

// Dimensions reads dimension specs.
var Dimensions = Registry[plan.Dimension]{
	Noun:      "dimension spec",
	Default:   "default",
	Shorthand: plainDimension,
}

func init() {
	Dimensions.Readers = Readers[plan.Dimension]{
		"default":        defaultDimension,
		"extraction":     extractionDimension,
		"lookup":         lookupDimension,
		"listFiltered":   listFilteredDimension,
		"regexFiltered":  regexFilteredDimension,
		"prefixFiltered": prefixFilteredDimension,
	}
}

func plainDimension(column string) plan.Dimension {
	return plan.Dimension{Name: column, Column: column, Type: vector.String}
}

func defaultDimension(o *jsonobject.Object) plan.Dimension {
	dimension := plainDimension(RequiredText(o, "dimension"))
	o.Read("outputName", &dimension.Name)
	dimension.Type = columnType(o, "outputType", vector.String)
	return dimension
}

func extractionDimension(o *jsonobject.Object) plan.Dimension {
	dimension := defaultDimension(o)
	dimension.Expression = requiredExtraction(o).of(dimension.Column)
	return dimension
}
