package aggregate

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/query/sketch/hll"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/vector"
)

// Rollup computes a datasource's metrics as rows come in, and combines them when segments merge.
type Rollup struct {
	metrics     []Spec
	combine     bool
	description string
}

// rollupDescription is stored in segments. Equal descriptions mean that segments can merge.
type rollupDescription struct {
	Combine     bool               `json:"combine"`
	Granularity chrono.Granularity `json:"queryGranularity"`
	Metrics     []storedMetric     `json:"metrics"`
}

type storedMetric struct {
	Kind      Kind        `json:"kind"`
	Name      string      `json:"name"`
	Type      vector.Type `json:"type"`
	MaxBytes  int         `json:"maxBytes,omitzero"`
	Size      int         `json:"size,omitzero"`
	Width     hll.Width   `json:"width,omitzero"`
	UTF8      bool        `json:"utf8,omitzero"`
	Folding   *Folding    `json:"folding,omitzero"`
	Functions *Functions  `json:"functions,omitzero"`
}

// NewRollup prepares the metrics. With combine, rows with equal times and dimensions become one.
func NewRollup(metrics []Spec, combine bool, queryGranularity chrono.Granularity) (*Rollup, error) {
	r := &Rollup{metrics: slices.Clone(metrics), combine: combine}
	for i := range r.metrics {
		r.metrics[i].KeepState = true
	}
	if !combine && len(metrics) == 0 {
		return r, nil
	}
	description := rollupDescription{Combine: combine, Granularity: queryGranularity}
	for _, metric := range metrics {
		if metric.storedType() == vector.Null {
			return nil, problem.New(problem.Invalid, "the metric %q cannot be stored: its initial value must be a number or a string", metric.Name)
		}
		if _, err := metric.Bind(cursor.New(scope.Checking(), nil)); err != nil {
			return nil, fmt.Errorf("the metric %q: %w", metric.Name, err)
		}
		description.Metrics = append(description.Metrics, storedMetric{
			metric.Kind, metric.Name, metric.storedType(), metric.MaxBytes, metric.Size, metric.Width, metric.UTF8, metric.Folding, metric.Functions,
		})
	}
	text, err := json.Marshal(description)
	r.description = string(text)
	return r, err
}

// Describe gives what a segment records as its Layout.Rollup.
func (r *Rollup) Describe() string { return r.description }

func readDescription(text string) (*Rollup, error) {
	var description rollupDescription
	if text != "" {
		if err := json.Unmarshal([]byte(text), &description); err != nil {
			return nil, fmt.Errorf("reading a segment's rollup: %w", err)
		}
	}
	r := &Rollup{combine: description.Combine, description: text}
	for _, m := range description.Metrics {
		r.metrics = append(r.metrics, Spec{
			Kind: m.Kind, Name: m.Name, Type: m.Type, Columns: []string{m.Name}, KeepState: true,
			MaxBytes: m.MaxBytes, Size: m.Size, Width: m.Width, UTF8: m.UTF8, Folding: m.Folding, Functions: m.Functions,
		})
	}
	return r, nil
}

// ParseRollup returns what merges segments with this description: nil if their rows are not combined.
func ParseRollup(description string) (segments.Rollup, error) {
	r, err := readDescription(description)
	if err != nil || !r.combine {
		return nil, err
	}
	return r, nil
}

// Dimensions returns the columns of a layout that are neither time nor metric.
func Dimensions(layout segments.Layout) ([]segments.ColumnInfo, error) {
	r, err := readDescription(layout.Rollup)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(layout.Columns), func(column segments.ColumnInfo) bool {
		return column.Name == vector.TimeColumn || r.isMetric(column.Name)
	}), nil
}

func (r *Rollup) isMetric(name string) bool {
	return slices.ContainsFunc(r.metrics, func(metric Spec) bool { return metric.Name == name })
}

// Apply returns the rows to store. Keys holds the truncated times and the
// dimensions, without repeats in their dictionaries. Inputs holds the same rows'
// exact times and what the metrics read. firstRow counts the writer's earlier rows.
func (r *Rollup) Apply(ctx context.Context, keys, inputs *vector.Table, firstRow int64) (*vector.Table, error) {
	for _, name := range keys.Names {
		if segments.IsHidden(name) || r.isMetric(name) {
			return nil, problem.New(problem.Invalid, "a dimension cannot be named %q", name)
		}
	}
	var groups []uint32
	var result *vector.Table
	if r.combine {
		var firsts []uint32
		groups, firsts = groupRows(keys)
		result = keys.Take(firsts)
	} else {
		groups, result = vector.Sequence(nil, 0, keys.Rows), keys.Slice(0, keys.Rows)
	}
	if len(r.metrics) == 0 {
		return result, nil
	}
	source := &cursor.Source{Table: &vector.Table{Rows: keys.Rows}, FirstRow: firstRow}
	if inputs != nil {
		source.Table.Names, source.Table.Columns = inputs.Names, inputs.Columns
	}
	c := cursor.New(ctx, nil)
	for _, metric := range r.metrics {
		accumulator, err := metric.Bind(c)
		if err != nil {
			return nil, err
		}
		err = c.EachBatch(source, func(from int) error {
			batch := groups[from : from+c.Len()]
			accumulator.Grow(int(slices.Max(batch)) + 1)
			accumulator.Add(batch)
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("the metric %q: %w", metric.Name, err)
		}
		store(result, metric, accumulator)
	}
	return result, nil
}

// Combine implements segments.Rollup.
func (r *Rollup) Combine(ctx context.Context, rows *vector.Table) (*vector.Table, error) {
	keys := &vector.Table{Rows: rows.Rows}
	for i, name := range rows.Names {
		if !segments.IsHidden(name) && !r.isMetric(name) {
			keys.Add(name, rows.Columns[i])
		}
	}
	groups, firsts := groupRows(keys)
	origins := rows.Column(segments.OriginColumn)
	keys.Add(segments.OriginColumn, origins)
	result := keys.Take(firsts)
	for _, metric := range r.metrics {
		var state []*vector.Vector
		for _, part := range kinds[metric.Kind].stored {
			column := rows.Column(storedName(metric.Name, part))
			if column == nil {
				return nil, fmt.Errorf("a segment lacks its metric %q", metric.Name)
			}
			if part == "origin" {
				column = withOwnOrigins(new(vector.Vector), column, origins.Longs)
			}
			state = append(state, column)
		}
		if metric.Kind == Any {
			taken := new(vector.Vector)
			taken.Take(state[0], firsts)
			result.Add(metric.Name, taken)
			continue
		}
		c := cursor.New(ctx, nil)
		accumulator, err := metric.Bind(c)
		if err != nil {
			return nil, err
		}
		accumulator.Grow(len(firsts))
		mergeInBatches(accumulator, groups, state)
		if store(result, metric, accumulator); c.Err() != nil {
			return nil, c.Err()
		}
	}
	return result, nil
}

func mergeInBatches(accumulator Accumulator, groups []uint32, state []*vector.Vector) {
	batch := make([]*vector.Vector, len(state))
	for from := 0; from < len(groups); from += cursor.BatchRows {
		to := min(from+cursor.BatchRows, len(groups))
		for i, column := range state {
			batch[i] = column.Slice(from, to)
		}
		accumulator.Merge(groups[from:to], batch)
	}
}

func store(rows *vector.Table, metric Spec, accumulator Accumulator) {
	state := accumulator.State()
	state[0] = vector.Cast(new(vector.Vector), state[0], metric.storedType())
	for i, part := range kinds[metric.Kind].stored {
		rows.Add(storedName(metric.Name, part), state[i])
	}
}
