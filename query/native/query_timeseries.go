package native

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/native/clause"
	"github.com/hengedb/henge/query/native/response"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/segments/vector"
)

func readTimeseries(r *request) {
	g := r.readGrouping()
	timeField := r.context.Text("timestampResultField")
	if timeField != "" {
		g.Computed = append(g.Computed, cursor.Virtual{Name: timeField, Expression: identifier(vector.TimeColumn), Type: vector.Long})
		g.define(r.context.Field("timestampResultField"), timeField, resultColumn{valueType: vector.Long})
	}
	g.readAggregations()
	shape := response.Series{Columns: g.names, TotalColumns: g.names}
	if timeField != "" {
		g.refuseTimeName()
		shape.TotalColumns = g.names[1:]
	}
	r.format.Shape, r.nested = shape, &plan.Subquery{Query: r.Plan, Columns: g.names, Timed: true}

	if !r.context.Bool("skipEmptyBuckets", false) {
		g.Empty = plan.FillEmpty
	}
	g.sortByTime(r.body.Bool("descending", false))
	g.Limit = clause.AtLeast(r.body, "limit", 0)
	g.Total = r.context.Bool("grandTotal", false)
}
