package ingest

import (
	"io"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/vector"
)

// flush makes segments of a chunk's buffer.
func (w *writer) flush(c *chunk) (err error) {
	if c.len() == 0 {
		return nil
	}
	rows, firstRow := c.rows(), c.written
	c.written += int64(c.len())
	w.empty(c)
	table := rows.keys
	if w.plan.aggregates() {
		if table, err = w.plan.rollup.Apply(w.ctx, rows.keys, rows.inputs, firstRow); err != nil {
			return err
		}
	}
	if table.Rows <= w.maxRows {
		return w.writeSegment(c.interval, table)
	}
	for from := 0; from < table.Rows && err == nil; from += w.maxRows {
		// A copy, since the work of writing grows with the dictionaries.
		part := segments.NewBuilder()
		part.Append(table.Slice(from, min(from+w.maxRows, table.Rows)))
		err = w.writeSegment(c.interval, part.Table())
	}
	return err
}

func (w *writer) writeSegment(interval chrono.Interval, table *vector.Table) error {
	if w.segments++; w.segments > MaxSegments {
		return problem.New(problem.Invalid, "the rows make more than %d segments; raise maxRowsPerSegment or use a coarser segmentGranularity", MaxSegments)
	}
	if err := w.ctx.Err(); err != nil {
		return err
	}
	return w.sink(interval, func(out io.Writer) (segments.Info, error) { return segments.Write(out, table, w.plan.segmentOptions) })
}
