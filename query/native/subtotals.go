package native

import (
	"slices"

	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/native/clause"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// readSubtotals reads a groupBy's subtotalsSpec, after its aggregators.
func (g *grouping) readSubtotals() {
	for _, spec := range g.body.Elements("subtotalsSpec") {
		names, err := spec.Elements()
		g.body.Fail(err)
		set := g.positions(names, func(d plan.Dimension) string { return d.Name })
		slices.Sort(set)
		g.Sets = append(g.Sets, slices.Compact(set))
	}
	if len(g.Sets) == 0 && len(g.Groupings) > 0 {
		g.Sets = [][]int{make([]int, len(g.Dimensions))}
		for i := range g.Dimensions {
			g.Sets[0][i] = i
		}
	}
}

// readGroupingAggregator takes a dimension's column, as Druid does, or else its output name.
func (g *grouping) readGroupingAggregator(spec *jsonobject.Value, o *jsonobject.Object) {
	o.Require("groupings")
	grouping := plan.Grouping{Name: clause.RequiredText(o, "name")}
	grouping.Dimensions = g.positions(o.Elements("groupings"), func(d plan.Dimension) string { return d.Column })
	if n := len(grouping.Dimensions); n == 0 || n > maxGroupingBits {
		o.Failf("groupings", problem.Invalid, "must name 1 to %d dimensions", maxGroupingBits)
	}
	g.body.Fail(o.Finish())
	g.Groupings = append(g.Groupings, grouping)
	g.define(spec, grouping.Name, resultColumn{valueType: vector.Long})
}

// positions finds dimensions by a preferred name, or else by their output name.
func (g *grouping) positions(names []*jsonobject.Value, preferred func(plan.Dimension) string) (positions []int) {
	for i, name := range clause.Texts(g.body, names) {
		at := slices.IndexFunc(g.Dimensions, func(d plan.Dimension) bool { return preferred(d) == name })
		if at < 0 {
			at = slices.IndexFunc(g.Dimensions, func(d plan.Dimension) bool { return d.Name == name })
		}
		if at < 0 {
			g.body.Fail(names[i].Errorf(problem.Invalid, "no dimension is named %s", jsonobject.Quote(name)))
			break
		}
		positions = append(positions, at)
	}
	return positions
}
