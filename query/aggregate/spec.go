// Package aggregate folds rows into one value for each group, in queries and in rollup.
package aggregate

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// Kind names an aggregator. The names are stored in segments.
type Kind string

// The kinds. Over no values, Count and Cardinality give 0 and the others null.
const (
	Count       Kind = "count"
	Sum         Kind = "sum"
	Min         Kind = "min"
	Max         Kind = "max"
	Mean        Kind = "mean"
	First       Kind = "first" // the value, null too, of the earliest row; ties go by input order
	Last        Kind = "last"
	Cardinality Kind = "cardinality" // an estimate of the distinct values
)

// Spec describes one aggregator.
type Spec struct {
	Kind Kind
	Name string
	// Type is what Sum, Min, Max, First and Last read their input as, and give.
	Type vector.Type
	// The input is Expression if there is one, and else Columns: none for Count,
	// any number for Cardinality and one for the rest.
	Columns    []string
	Expression *expr.Expr
	// Filter, if set, hides other rows from this aggregator alone.
	Filter filter.Filter

	TimeColumn string // First and Last: what orders the rows, if not their time
	MaxBytes   int    // First and Last of strings: where a value is cut off; 0 for nowhere
	ByRow      bool   // Cardinality: count combinations of the columns, not their values
	Round      bool   // Cardinality: give a Long
}

// Accumulator is an aggregator bound to a cursor, with a state for each group.
// It belongs to one goroutine.
type Accumulator interface {
	// Grow makes room for so many groups. Each new one must get a row in the next
	// call that adds any, unless there is no such call.
	Grow(groups int)
	// Add puts row i of the cursor's batch into groups[i].
	Add(groups []uint32)
	// AddAll puts the whole batch into one group.
	AddAll(group uint32)
	// Merge puts row i of another accumulator's State into groups[i].
	Merge(groups []uint32, state []*vector.Vector)
	// State and Result have a row for each group, and are valid until the next change.
	State() []*vector.Vector
	Result() *vector.Vector
	// Size is the memory held, in bytes.
	Size() int
}

type kindInfo struct {
	bind func(Spec, *cursor.Cursor) Accumulator
	// stored names the columns of State in a segment, each a suffix to the
	// aggregator's name. It is nil if the aggregator cannot be a metric.
	stored []string
}

var kinds = map[Kind]kindInfo{
	Count:       {bindCount, []string{""}},
	Sum:         {bindSum, []string{""}},
	Min:         {bindExtreme, []string{""}},
	Max:         {bindExtreme, []string{""}},
	Mean:        {bindMean, nil},
	First:       {bindEdge, edgeColumns},
	Last:        {bindEdge, edgeColumns},
	Cardinality: {bindCardinality, nil},
}

// Bind returns an accumulator with no groups yet. Its failures are the cursor's.
func (s Spec) Bind(c *cursor.Cursor) (Accumulator, error) {
	kind, known := kinds[s.Kind]
	if !known {
		return nil, problem.New(problem.Unsupported, "this build has no aggregator %q", s.Kind)
	}
	if s.Filter == nil {
		return kind.bind(s, c), c.Err()
	}
	matcher, err := filter.NewMatcher(s.Filter, c)
	if err != nil {
		return nil, err
	}
	fork := c.Fork()
	return &filtered{Accumulator: kind.bind(s, fork), matcher: matcher, leader: c, fork: fork}, c.Err()
}

// Reads returns the columns that the aggregator looks at.
func (s Spec) Reads() []string {
	names := append([]string(nil), s.Columns...)
	if s.Expression != nil {
		names = append(names, s.Expression.Columns()...)
	}
	if s.TimeColumn != "" {
		names = append(names, s.TimeColumn)
	}
	if s.Filter != nil {
		names = s.Filter.Reads(names)
	}
	return names
}

// ReadsNumbers reports whether Columns are read as numbers of Type.
func (s Spec) ReadsNumbers() bool { return len(s.Columns) > 0 && s.Type.Numeric() }

// ResultType is the type of the accumulator's Result.
func (s Spec) ResultType() vector.Type {
	switch {
	case s.Kind == Count, s.Kind == Cardinality && s.Round:
		return vector.Long
	case s.Kind == Mean, s.Kind == Cardinality:
		return vector.Double
	}
	return s.Type
}

func (s Spec) input(c *cursor.Cursor) *cursor.Column {
	if s.Expression != nil {
		return c.Compute(s.Expression, vector.Null)
	}
	return c.Bind(s.Columns[0])
}
