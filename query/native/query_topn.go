package native

import (
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/native/clause"
	"github.com/hengedb/henge/query/native/response"
	"github.com/hengedb/henge/query/ordering"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// ranking is a topN's metric spec.
type ranking struct {
	metric   string
	inverted bool

	byDimension  bool
	ordering     ordering.Ordering
	previousStop *string
}

var rankings = clause.Registry[ranking]{
	Noun:      "topN metric",
	Default:   "numeric",
	Shorthand: func(metric string) ranking { return ranking{metric: metric} },
}

func init() {
	rankings.Readers = clause.Readers[ranking]{
		"numeric":       func(o *jsonobject.Object) ranking { return ranking{metric: clause.RequiredText(o, "metric")} },
		"dimension":     func(o *jsonobject.Object) ranking { return dimensionRanking(o, clause.Ordering(o, "ordering")) },
		"lexicographic": func(o *jsonobject.Object) ranking { return dimensionRanking(o, ordering.Lexicographic) },
		"alphaNumeric":  func(o *jsonobject.Object) ranking { return dimensionRanking(o, ordering.Alphanumeric) },
		"inverted":      invertedRanking,
	}
}

func dimensionRanking(o *jsonobject.Object, order ordering.Ordering) ranking {
	rank := ranking{byDimension: true, ordering: order}
	o.Read("previousStop", &rank.previousStop)
	return rank
}

func invertedRanking(o *jsonobject.Object) ranking {
	rank := rankings.ReadRequired(o, "metric")
	rank.inverted = !rank.inverted
	return rank
}

func readTopN(r *request) {
	g := r.readGrouping()
	r.body.Require("dimension", "threshold")
	g.readDimension(r.body.Field("dimension"))
	g.readAggregations()
	r.format.Shape = response.Lists{Columns: g.names}
	r.nested = &plan.Subquery{Query: r.Plan, Columns: g.names, Timed: true}

	g.Empty, g.LimitPerBucket = plan.ListEmpty, int(clause.AtLeast(r.body, "threshold", 1))
	g.sortByTime(false)
	if rank := rankings.ReadRequired(r.body, "metric"); rank.byDimension {
		rank.sortDimension(g)
	} else {
		rank.sortMetric(g)
	}
	g.sortByDimensions()
}

// sortMetric puts the greatest first, or the least. Null comes last either way.
func (rank ranking) sortMetric(g *grouping) {
	if g.find(g.body.Field("metric"), rank.metric).isDimension {
		g.body.Failf("metric", problem.Invalid, `%s is the dimension; to sort by it, use {"type": "dimension"}`, jsonobject.Quote(rank.metric))
	}
	if rank.inverted {
		g.sortByNullness(rank.metric, false)
	}
	g.sortByMetric(rank.metric, !rank.inverted)
}

// sortDimension puts the least first, or the greatest. Null comes first either way.
func (rank ranking) sortDimension(g *grouping) {
	name := g.Dimensions[0].Name
	if rank.inverted {
		g.sortByNullness(name, true)
	}
	g.sortBy(plan.OrderKey{Column: name, Descending: rank.inverted, Ordering: rank.ordering})
	if rank.previousStop == nil {
		return
	}
	beyond := filter.Range{Lower: vector.StringValue(*rank.previousStop), LowerOpen: true, UpperOpen: true, Ordering: rank.ordering}
	if rank.inverted {
		beyond.Lower, beyond.Upper = beyond.Upper, beyond.Lower
	}
	g.Having = filter.Column{Name: name, Test: beyond}
}
