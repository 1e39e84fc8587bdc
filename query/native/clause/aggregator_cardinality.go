package clause

import (
	"github.com/hengedb/henge/query/aggregate"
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
		dimension := Dimensions.Read(o, field)
		if dimension.Keep != nil {
			o.Fail(field.Errorf(problem.Unsupported, "a filtered dimension spec is not supported in a cardinality aggregator"))
		}
		spec.Columns = append(spec.Columns, dimension.Column)
	}
	spec.ByRow = o.Bool("byRow", false) && len(spec.Columns) > 0
	return spec
}
