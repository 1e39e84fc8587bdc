package exec

import (
	"context"
	"slices"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/segments/vector"
)

// resultTable has a row for each group: the result's columns, and then those that only the plan's steps see.
func resultTable(ctx context.Context, g *plan.Group, t *groups, timeOfAll int64) (*vector.Table, error) {
	table, keys := &vector.Table{Rows: t.index.groups}, t.keys()
	var buckets *vector.Vector
	if !g.Granularity.IsAll() {
		buckets, keys = keys[0], keys[1:]
	} else if len(g.Computed) > 0 || g.Having != nil {
		buckets = &vector.Vector{Type: vector.Long, Longs: slices.Repeat([]int64{timeOfAll}, table.Rows)}
	}
	for k, dimension := range g.Keys() {
		table.Add(dimension.Name, keys[k])
	}
	for a, spec := range g.Aggregators {
		table.Add(spec.Name, t.accumulators[a].Result())
	}
	withTime := func() *vector.Table {
		whole := &vector.Table{Rows: table.Rows, Names: slices.Clone(table.Names), Columns: slices.Clone(table.Columns)}
		if buckets != nil {
			whole.Add(plan.BucketColumn, buckets)
			if whole.Column(vector.TimeColumn) == nil {
				whole.Add(vector.TimeColumn, buckets)
			}
		}
		return whole
	}
	for _, computed := range g.Computed {
		column, err := compute(ctx, computed, withTime())
		if err != nil {
			return nil, err
		}
		table.Add(computed.Name, column)
	}
	return withTime(), nil
}

func visibleColumns(g *plan.Group, table *vector.Table) *vector.Table {
	n := len(g.Keys()) + len(g.Aggregators) + len(g.Computed)
	return &vector.Table{Rows: table.Rows, Names: table.Names[:n], Columns: table.Columns[:n]}
}

func compute(ctx context.Context, computed cursor.Virtual, table *vector.Table) (*vector.Vector, error) {
	c := cursor.New(ctx, nil)
	column := c.Compute(computed.Expression, computed.Type)
	values := vector.New(max(computed.Type, vector.String))
	var cast vector.Vector
	err := c.EachBatch(&cursor.Source{Table: table}, func(from int) error {
		if from == 0 {
			values.Reset(column.Vector().Type)
		}
		values.Extend(vector.Cast(&cast, column.Vector(), values.Type), nil)
		return nil
	})
	return values, err
}
