package native

import (
	"strings"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/native/response"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/segments/vector"
)

func readTimeBoundary(r *request) {
	r.readOptionalIntervals()
	r.Plan.Group = new(plan.Group)
	var shape response.Boundary
	add := func(kind aggregate.Kind, name string) {
		spec := aggregate.Spec{Kind: kind, Name: name, Type: vector.Long, Columns: []string{vector.TimeColumn}}
		r.Plan.Group.Aggregators, shape.Columns = append(r.Plan.Group.Aggregators, spec), append(shape.Columns, name)
	}
	// As in Druid, any other word asks for both.
	bound := r.body.Text("bound")
	if !strings.EqualFold(bound, "maxTime") {
		add(aggregate.Min, "minTime")
	}
	if !strings.EqualFold(bound, "minTime") {
		add(aggregate.Max, "maxTime")
	}
	r.format.Shape, r.nested = shape, &plan.Subquery{Query: r.Plan, Columns: shape.Columns}
}
