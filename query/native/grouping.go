package native

import (
	"strconv"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/native/clause"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// grouping is a plan.Group that is being read, with the columns of its answer.
type grouping struct {
	*plan.Group
	body    *jsonobject.Object
	request *request
	names   []string // in the answer's order
	columns map[string]resultColumn

	hasSubtotals bool // the query type does
}

type resultColumn struct {
	valueType    vector.Type // Null if only the data can say
	isDimension  bool
	numericFirst bool
}

// readGrouping starts a query that groups, by time at least.
func (r *request) readGrouping() *grouping {
	r.readRows()
	r.Plan.Group = new(plan.Group)
	r.body.Read("granularity", &r.Plan.Group.Granularity)
	if bucketer, err := r.Plan.Group.Granularity.Bucketer(); err != nil {
		r.body.Fail(r.body.Field("granularity").Wrap(err))
	} else {
		r.format.Zone = bucketer.Zone()
	}
	return &grouping{Group: r.Plan.Group, body: r.body, request: r, columns: map[string]resultColumn{}}
}

// define adds a column to the answer. Errors are about source.
func (g *grouping) define(source *jsonobject.Value, name string, column resultColumn) {
	if _, taken := g.columns[name]; taken && g.body.Err() == nil {
		g.body.Fail(source.Errorf(problem.Invalid, "the name %s is used twice", jsonobject.Quote(name)))
	}
	g.names, g.columns[name] = append(g.names, name), column
}

// find returns the column that source refers to.
func (g *grouping) find(source *jsonobject.Value, name string) resultColumn {
	column, defined := g.columns[name]
	if !defined && g.body.Err() == nil {
		g.body.Fail(source.Errorf(problem.Invalid, "no dimension, aggregator or earlier post-aggregator is named %s%s",
			jsonobject.Quote(name), jsonobject.Suggest(name, g.names)))
	}
	return column
}

func (g *grouping) readDimension(spec *jsonobject.Value) {
	dimension := clause.Dimensions.Read(g.body, spec)
	g.Dimensions = append(g.Dimensions, dimension)
	g.define(spec, dimension.Name, resultColumn{valueType: dimension.Type, isDimension: true})
}

// readAggregations reads the aggregators and the post-aggregators.
func (g *grouping) readAggregations() {
	for _, spec := range clause.Columns(g.body, "aggregations") {
		if o := spec.Object(); g.hasSubtotals && o.Text("type") == "grouping" {
			g.readGroupingAggregator(spec, o)
			continue
		}
		aggregator := clause.Aggregator(g.body, spec)
		g.Aggregators = append(g.Aggregators, aggregator)
		g.define(spec, aggregator.Name, resultColumn{valueType: aggregator.ResultType()})
	}
	clause.Unfinalise(g.request.context, g.Aggregators)
	g.request.Plan.ShareStates()
	for _, spec := range clause.Columns(g.body, "postAggregations") {
		post := clause.PostAggregator(g.body, spec)
		if g.body.Err() != nil {
			return
		}
		for _, input := range post.Expression.Columns() {
			g.find(spec, input)
		}
		if post.Expression.Kind == expr.Identifier && post.Type == vector.Null {
			post.Type = g.columns[post.Expression.Name].valueType // expressions widen floats
		}
		g.Computed = append(g.Computed, post.Over(g.Aggregators).Virtual)
		g.define(spec, post.Name, resultColumn{valueType: post.Type, numericFirst: post.NumericFirst})
	}
}

// refuseTimeName is for where the bucket's time must stay in view.
func (g *grouping) refuseTimeName() {
	if _, taken := g.columns[vector.TimeColumn]; taken {
		g.body.Fail(problem.New(problem.Invalid, "a dimension, aggregator or post-aggregator cannot be named %q; give it another output name", vector.TimeColumn))
	}
}

func (g *grouping) sortBy(keys ...plan.OrderKey) { g.Order = append(g.Order, keys...) }

func (g *grouping) sortByTime(descending bool) {
	g.sortBy(plan.OrderKey{Column: plan.BucketColumn, Descending: descending})
}

// sortByDimensions leaves no two rows of a bucket tied.
func (g *grouping) sortByDimensions() {
	for _, dimension := range g.Keys() {
		g.sortBy(plan.OrderKey{Column: dimension.Name})
	}
}

// sortByMetric sorts by an aggregator or a post-aggregator.
func (g *grouping) sortByMetric(name string, descending bool) {
	if g.columns[name].numericFirst {
		x := identifier(name)
		isFinite := &expr.Expr{Kind: expr.Chain, Args: []*expr.Expr{x, x, {Value: vector.LongValue(0)}}, Operators: []expr.Operator{"-", "=="}}
		g.sortByExpression(isFinite, descending)
	}
	g.sortBy(plan.OrderKey{Column: name, Descending: descending})
}

// sortByNullness puts a column's nulls first or last, whichever way its values then run.
func (g *grouping) sortByNullness(name string, nullsFirst bool) {
	g.sortByExpression(&expr.Expr{Kind: expr.Call, Name: "isnull", Args: []*expr.Expr{identifier(name)}}, nullsFirst)
}

// sortByExpression sorts by a column that is computed but left out of the answer.
func (g *grouping) sortByExpression(e *expr.Expr, descending bool) {
	name := "sort key " + strconv.Itoa(len(g.Order))
	for _, taken := g.columns[name]; taken; _, taken = g.columns[name] {
		name += "'"
	}
	g.Computed = append(g.Computed, cursor.Virtual{Name: name, Expression: e, Type: vector.Long})
	g.sortBy(plan.OrderKey{Column: name, Descending: descending})
}

func identifier(name string) *expr.Expr { return &expr.Expr{Kind: expr.Identifier, Name: name} }
