package native

import (
	"cmp"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/native/clause"
	"github.com/hengedb/henge/query/native/response"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/segments/vector"
)

const defaultSearchLimit = 1000

func readSearch(r *request) {
	g := r.readGrouping()
	g.Search = &plan.Search{Test: clause.SearchSpecs.Read(r.body, r.body.Field("query"))}
	if g.Search.Test == nil {
		g.Search.Test = filter.Contains{}
	}
	for _, spec := range clause.Columns(r.body, "searchDimensions") {
		dimension := clause.Dimensions.Read(r.body, spec)
		dimension.Type = vector.String // a hit is text, whatever the outputType
		g.Search.Columns = append(g.Search.Columns, dimension)
	}
	g.Aggregators = []aggregate.Spec{{Kind: aggregate.Count, Name: "count"}}
	r.format.Shape = response.Lists{Columns: []string{plan.SearchColumn, plan.SearchValue, "count"}}

	if g.Granularity.IsAll() {
		g.Empty = plan.ListEmpty
	}
	g.LimitPerBucket = int(cmp.Or(clause.AtLeast(r.body, "limit", 0), defaultSearchLimit))
	g.sortByTime(false)
	g.sortBy(plan.OrderKey{Column: plan.SearchValue, Ordering: clause.Ordering(r.body, "sort")})
	g.sortByDimensions()
}
