package exec

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/vector"
)

// rowsOf brings all of a source's rows into memory.
func (a *answering) rowsOf(ctx context.Context, source plan.Source) (*vector.Table, error) {
	switch {
	case source.Inline != nil:
		return source.Inline, nil
	case source.Lookup != "":
		return lookupRows(ctx, source.Lookup)
	case source.Subquery != nil:
		return a.subquery(ctx, source.Subquery)
	}
	whole := &plan.Query{From: []plan.Source{source}, Intervals: []chrono.Interval{chrono.Eternity}, Scan: new(plan.Scan)}
	return a.subquery(ctx, &plan.Subquery{Query: whole})
}

// lookupRows sorts the entries, so that a plan that holds them always hashes the same.
func lookupRows(ctx context.Context, name string) (*vector.Table, error) {
	lookup := scope.Of(ctx).Lookup(name)
	if lookup == nil {
		return nil, problem.New(problem.Invalid, "there is no lookup named %q", name)
	}
	keys, values := vector.New(vector.String), vector.New(vector.String)
	for _, key := range slices.Sorted(maps.Keys(lookup.Entries)) {
		keys.AppendString(key)
		values.AppendString(lookup.Entries[key])
	}
	return &vector.Table{Rows: keys.Len(), Names: []string{plan.LookupKey, plan.LookupValue}, Columns: []*vector.Vector{keys, values}}, nil
}

func (a *answering) subquery(ctx context.Context, s *plan.Subquery) (*vector.Table, error) {
	result := &collector{rows: segments.NewBuilder(), types: map[string]vector.Type{}}
	if s.Query.Scan != nil {
		for _, name := range s.Query.Scan.Columns {
			result.name(name)
		}
	}
	size := 0
	err := a.query(ctx, s.Query, func(page *Page) error {
		if page.Total {
			return nil
		}
		result.add(subqueryColumns(s, page).Slice(page.From, page.To))
		grown := result.rows.Size() - size
		if size += grown; !s.Uncounted {
			a.countedRows, a.countedBytes = a.countedRows+int64(page.To-page.From), a.countedBytes+int64(grown)
		}
		return a.hold(ctx, grown)
	})
	return result.table(), err
}

func subqueryColumns(s *plan.Subquery, page *Page) *vector.Table {
	if s.Query.Group == nil {
		return page.Rows
	}
	rows := &vector.Table{Rows: page.Rows.Rows}
	if s.Timed {
		rows.Add(vector.TimeColumn, &vector.Vector{Type: vector.Long, Longs: page.Times})
	}
	for _, name := range s.Columns {
		rows.Set(name, page.Rows.Column(name))
	}
	return rows
}

// hold counts more bytes against the query's limits.
func (a *answering) hold(ctx context.Context, bytes int) error {
	a.held += bytes
	switch limits := a.running; {
	case limits.SubqueryRows > 0 && a.countedRows > limits.SubqueryRows:
		return problem.New(problem.ResourceLimit, "the subqueries give more than their limit of %d rows", limits.SubqueryRows)
	case limits.SubqueryBytes > 0 && a.countedBytes > limits.SubqueryBytes:
		return problem.New(problem.ResourceLimit, "the subqueries give more than their limit of %d bytes", limits.SubqueryBytes)
	case a.held > a.engine.memoryBudget:
		return problem.New(problem.ResourceLimit,
			"the subqueries' rows need more than the query's %d MiB of memory: read fewer columns, or filter more", a.engine.memoryBudget>>20)
	}
	return Charge(ctx, bytes)
}

// collector joins up pages whose columns may differ, in name and in type.
type collector struct {
	rows  *segments.Builder
	names []string
	types map[string]vector.Type // Null until a column has shown its type
}

func (c *collector) name(name string) {
	if _, known := c.types[name]; !known {
		c.names, c.types[name] = append(c.names, name), vector.Null
	}
}

func (c *collector) add(page *vector.Table) {
	typed := &vector.Table{Rows: page.Rows}
	for i, name := range page.Names {
		c.name(name)
		v := page.Columns[i]
		if v.Type == vector.String && !slices.ContainsFunc(v.IDs, func(id uint32) bool { return id != vector.NullID }) {
			continue // as a segment without the column gives, which says nothing of its type
		}
		c.types[name] = widest(c.types[name], v.Type)
		typed.Add(name, v)
	}
	if typed = c.cast(typed); !c.rows.Accepts(typed) {
		earlier := c.cast(c.rows.Table())
		c.rows = segments.NewBuilder()
		c.rows.Append(earlier)
	}
	c.rows.Append(typed)
}

func widest(known, next vector.Type) vector.Type {
	switch {
	case known == vector.Null || known == next:
		return next
	case known.Numeric() && next.Numeric():
		return vector.Double
	}
	return vector.String
}

func (c *collector) cast(t *vector.Table) *vector.Table {
	cast := &vector.Table{Rows: t.Rows}
	for i, name := range t.Names {
		cast.Add(name, vector.Cast(new(vector.Vector), t.Columns[i], c.types[name]))
	}
	return cast
}

func (c *collector) table() *vector.Table {
	built := c.rows.Table()
	table := &vector.Table{Rows: built.Rows}
	for _, name := range c.names {
		column := built.Column(name)
		if column == nil {
			column = vector.NewNulls(cmp.Or(c.types[name], vector.String), built.Rows)
		}
		table.Add(name, column)
	}
	return table
}
