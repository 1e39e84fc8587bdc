// Package post computes the columns that follow aggregation.
//
// Such a column is an expression, in which a call may also be an Operation: a
// function of sketches, or one that the expression language lacks. Operations run
// first, a column at a time, and the expression then reads their results.
package post

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/vector"
)

// Results is the finished columns of some groups. Each can read those before it.
type Results struct {
	ctx     context.Context
	table   *vector.Table // the Values
	columns map[string]aggregate.Column
	charge  func(bytes int) error
	held    int
}

// NewResults starts with the columns of a table. As operations run, charge is told
// how much memory they hold, and stops them by failing.
func NewResults(ctx context.Context, table *vector.Table, charge func(bytes int) error) *Results {
	own := &vector.Table{Rows: table.Rows, Names: slices.Clone(table.Names), Columns: slices.Clone(table.Columns)}
	return &Results{ctx: ctx, table: own, columns: map[string]aggregate.Column{}, charge: charge}
}

// Set adds a column, or replaces the one of that name.
func (r *Results) Set(name string, column aggregate.Column) {
	r.table.Set(name, column.Values)
	r.columns[name] = column
}

// Finish returns an aggregator's column, without adding it.
func (r *Results) Finish(spec aggregate.Spec, accumulator aggregate.Accumulator) (aggregate.Column, error) {
	column := spec.Finish(accumulator)
	if spec.Deviations == 0 || spec.Unfinalised {
		return column, nil
	}
	r.Set(spec.Name, column)
	bounds, err := r.operate(ThetaBounds.Call([]float64{float64(spec.Deviations)}, &expr.Expr{Kind: expr.Identifier, Name: spec.Name}))
	column.JSON = bounds.JSON
	return column, err
}

// Check finds what is wrong with a computed column whatever the data.
func Check(ctx context.Context, computed cursor.Virtual) error {
	_, err := NewResults(ctx, new(vector.Table), func(int) error { return nil }).Compute(computed)
	return err
}

// Compute works out a column, without adding it.
func (r *Results) Compute(computed cursor.Virtual) (aggregate.Column, error) {
	e := computed.Expression
	if isOperation(e) {
		column, err := r.operate(e)
		if err != nil {
			err = fmt.Errorf("the post-aggregator %q: %w", computed.Name, err)
		}
		return column, err
	}
	if source, known := r.columns[e.Name]; known && e.Kind == expr.Identifier &&
		(computed.Type == vector.Null || computed.Type == source.Values.Type) {
		return source, nil
	}
	values, err := r.evaluate(e, computed.Type)
	return aggregate.Column{Values: values}, err
}

// evaluate computes an expression, cast to t unless that is Null.
func (r *Results) evaluate(e *expr.Expr, t vector.Type) (*vector.Vector, error) {
	inputs := &vector.Table{Rows: r.table.Rows, Names: slices.Clip(r.table.Names), Columns: slices.Clip(r.table.Columns)}
	e, err := r.lower(e, inputs)
	if err != nil {
		return nil, err
	}
	c := cursor.New(r.ctx, nil)
	column, values := c.Compute(e, t), vector.New(max(t, vector.String))
	var cast vector.Vector
	err = c.EachBatch(&cursor.Source{Table: inputs}, func(from int) error {
		if from == 0 {
			values.Reset(column.Vector().Type)
		}
		values.Extend(vector.Cast(&cast, column.Vector(), values.Type), nil)
		return nil
	})
	return values, err
}

// lower returns e with each outermost operation replaced by a new column of inputs.
func (r *Results) lower(e *expr.Expr, inputs *vector.Table) (*expr.Expr, error) {
	if isOperation(e) {
		column, err := r.operate(e)
		name := segments.HiddenPrefix + strconv.Itoa(len(inputs.Names))
		inputs.Add(name, column.Values)
		return &expr.Expr{Kind: expr.Identifier, Name: name}, err
	}
	lowered := *e
	lowered.Args = make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if lowered.Args[i], err = r.lower(arg, inputs); err != nil {
			return nil, err
		}
	}
	return &lowered, nil
}
