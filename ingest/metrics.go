package ingest

import (
	"slices"
	"strconv"

	"github.com/hengedb/henge/ingest/convert"
	"github.com/hengedb/henge/ingest/format"
	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/segments/vector"
)

// metricInput is a column that the rollup reads: a field or an expression, as
// one type, and null in the rows that the filter does not match. Expressions
// and filters are computed here because only a batch knows each row's own types.
type metricInput struct {
	name   string // in rowSet.inputs
	label  string // for errors
	target convert.Target

	field      string
	expression *expr.Expr
	filter     filter.Filter
	// mixed, if set, is the metric that reads the column, in which each row then keeps its own type.
	mixed *aggregate.Spec
}

// planMetrics makes a rollup whose metrics each read one of p.metricInputs.
func (p *plan) planMetrics() error {
	one, err := expr.Parse("1")
	if err != nil {
		return err
	}
	metrics := slices.Clone(p.schema.Metrics)
	for i, m := range p.schema.Metrics {
		add := func(field string, e *expr.Expr, t vector.Type) string {
			input := metricInput{label: field, target: convert.Target{Type: t, Metric: true}, field: field, expression: e, filter: m.Filter}
			if e != nil {
				input.label = m.Name
			}
			if t == vector.Blob {
				input.mixed = &p.schema.Metrics[i]
			}
			return p.addMetricInput(input)
		}
		lowered, t := &metrics[i], inputType(m)
		lowered.Columns, lowered.Expression, lowered.Mixed = nil, nil, t == vector.Blob
		if m.Expression != nil {
			lowered.Columns = []string{add("", m.Expression, t)}
		} else {
			for _, field := range m.Columns {
				lowered.Columns = append(lowered.Columns, add(field, nil, t))
			}
		}
		for _, e := range m.Computed {
			lowered.Columns, lowered.Computed = append(lowered.Columns, add("", e, t)), nil
		}
		if m.TimeColumn != "" && m.TimeColumn != vector.TimeColumn {
			lowered.TimeColumn = add(m.TimeColumn, nil, vector.Long)
		}
		if m.Filter != nil {
			lowered.Filter = filter.Column{Name: add("", one, vector.Long), Test: filter.In{Values: []vector.Value{vector.LongValue(1)}}}
		}
	}
	if p.rollup, err = aggregate.NewRollup(metrics, p.schema.Rollup, p.schema.QueryGranularity); err != nil {
		return err
	}
	p.segmentOptions.Rollup = p.rollup.Describe()
	return nil
}

// inputType is what a metric's fields are read as: Blob if each row keeps its own type.
func inputType(m aggregate.Spec) vector.Type {
	switch {
	case m.Serialised:
		return vector.Blob
	case m.Kind == aggregate.HyperUnique, m.Kind == aggregate.Cardinality:
		return vector.String
	case m.IsSketch(), m.Kind == aggregate.Fold, m.Kind == aggregate.Script:
		return vector.Blob
	}
	return m.Type
}

// addMetricInput returns the input's name. The sum, the least and the most of a field share one.
func (p *plan) addMetricInput(input metricInput) string {
	isPlain := func(in metricInput) bool { return in.expression == nil && in.filter == nil && in.mixed == nil }
	for _, other := range p.metricInputs {
		if isPlain(input) && isPlain(other) && other.field == input.field && other.target == input.target {
			return other.name
		}
	}
	input.name = strconv.Itoa(len(p.metricInputs))
	p.metricInputs = append(p.metricInputs, input)
	return input.name
}

func (s *shaper) metricCells(input metricInput) ([]format.Cell, error) {
	rows := s.live
	if input.filter != nil {
		matches := s.match(input.filter, rows, input.label, s.badValueFate)
		rows = slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return !matches[row] })
	}
	if input.expression != nil {
		return s.evaluate(input.expression, rows, input.label, s.badValueFate)
	}
	cells := s.cells(input.field)
	if input.filter == nil {
		return cells, nil
	}
	matching := make([]format.Cell, len(cells))
	for _, row := range rows {
		matching[row] = cells[row]
	}
	return matching, nil
}
