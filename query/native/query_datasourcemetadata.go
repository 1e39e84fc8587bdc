package native

import (
	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/native/response"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/segments/vector"
)

func readDataSourceMetadata(r *request) {
	const name = "maxIngestedEventTime"
	r.readOptionalIntervals()
	latest := aggregate.Spec{Kind: aggregate.Max, Name: name, Type: vector.Long, Columns: []string{vector.TimeColumn}}
	r.Plan.Group = &plan.Group{Aggregators: []aggregate.Spec{latest}}
	r.format.Shape = response.Boundary{Columns: []string{name}}
}
