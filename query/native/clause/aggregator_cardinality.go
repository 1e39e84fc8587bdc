package clause

import (
	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
)

func cardinalityAggregator(o *jsonobject.Object) aggregate.Spec {
	spec := aggregate.Spec{Kind: aggregate.Cardinality, Name: o.Text("name"), Round: o.Bool("round", false)}
	if (o.Field("fields") == nil) == (o.Field("fieldNames") == nil) {
		o.Failf("fields", problem.Invalid, "exactly one of fields and fieldNames is required")
	}
	spec.Columns = Texts(o, Columns(o, "fieldNames"))
	for _, field := range Columns(o, "fields") {
		if values := Dimensions.Read(o, field).Values(); values.Kind == expr.Identifier {
			spec.Columns = append(spec.Columns, values.Name)
		} else {
			spec.Computed = append(spec.Computed, values)
		}
	}
	spec.ByRow = o.Bool("byRow", false) && len(spec.Columns)+len(spec.Computed) > 0
	return spec
}
