package ingest

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/vector"
)

// writer collects the rows of each time chunk, and makes as few segments of
// them as its memory allows. It belongs to one goroutine.
//
// When memory is short, the chunks that the input touched longest ago go first.
// If the input has moved past them they become segments. If it keeps coming back
// they are spilled to disk instead, and become segments at the end.
type writer struct {
	ctx       context.Context
	plan      *plan
	sink      Sink
	maxRows   int // of a segment
	maxChunks int
	budget    int
	spill     *spillFile // nil if there is no disk to use

	chunks    map[chrono.Interval]*chunk
	scattered scatteredRows
	held      int   // by the chunks' buffers
	clock     int64 // the bytes of rows so far
	revisits  bool  // the input has come back to a chunk that it had moved past
	segments  int
}

type chunk struct {
	buffer
	interval chrono.Interval
	touched  int64 // on the writer's clock
	spilled  []spillExtent
	written  int64 // rows, before rollup
}

func newWriter(ctx context.Context, p *plan, sink Sink, maxRows, maxChunks int) *writer {
	return &writer{
		ctx: ctx, plan: p, sink: sink, maxRows: maxRows, maxChunks: maxChunks, budget: bufferBytes,
		chunks: map[chrono.Interval]*chunk{},
	}
}

func tooManyChunks(limit int, latest chrono.Interval) error {
	return problem.New(problem.Invalid,
		"the rows fall into more than %d time chunks, such as %s; check the times, use a coarser segmentGranularity or send fewer at once", limit, latest)
}

// add copies in the rows of a parcel.
func (w *writer) add(p *parcel) error {
	for _, r := range p.runs {
		if w.chunks[r.chunk] == nil {
			if len(w.chunks) == w.maxChunks {
				return tooManyChunks(w.maxChunks, r.chunk)
			}
			w.chunks[r.chunk] = &chunk{interval: r.chunk}
		}
	}
	if len(p.runs) > maxDirectRuns {
		return w.addScattered(p)
	}
	if err := w.sortScattered(); err != nil {
		return err
	}
	for _, r := range p.runs {
		if err := w.addToChunk(w.chunks[r.chunk], p.slice(r.from, r.to)); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) addToChunk(c *chunk, rows rowSet) error {
	w.revisits = w.revisits || c.touched > 0 && w.movedPast(c)
	if !c.accepts(rows, w.budget) {
		if err := w.evict(c); err != nil {
			return err
		}
	}
	w.held += c.append(rows)
	w.clock += int64(8 * rows.keys.Rows * (len(rows.keys.Columns) + len(rows.inputs.Columns)))
	c.touched = w.clock
	if w.held > w.budget {
		return w.makeRoom()
	}
	return nil
}

func (w *writer) movedPast(c *chunk) bool { return w.clock-c.touched > int64(w.budget/8) }

// makeRoom frees half of the budget.
func (w *writer) makeRoom() error {
	for _, c := range slices.SortedFunc(maps.Values(w.chunks), func(a, b *chunk) int { return cmp.Compare(a.touched, b.touched) }) {
		if w.held <= w.budget/2 {
			break
		}
		if err := w.evict(c); err != nil {
			return err
		}
	}
	return nil
}

// evict empties a chunk's buffer, into a segment if it is big or complete, and otherwise to disk.
func (w *writer) evict(c *chunk) error {
	complete := w.movedPast(c) && !w.revisits
	if c.len() == 0 || w.spill == nil || len(c.spilled) == 0 && (complete || c.size > w.budget/2) {
		return w.flush(c)
	}
	extent, err := w.spill.write(c.rows())
	c.spilled = append(c.spilled, extent)
	w.empty(c)
	return err
}

func (w *writer) empty(c *chunk) {
	w.held -= c.size
	c.buffer = buffer{}
}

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
		if table, err = w.plan.rollup.Apply(rows.keys, rows.inputs, firstRow); err != nil {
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

// finish writes all that is left.
func (w *writer) finish() error {
	if err := w.sortScattered(); err != nil {
		return err
	}
	chunks := slices.SortedFunc(maps.Values(w.chunks), func(a, b *chunk) int { return cmp.Compare(a.interval.Start, b.interval.Start) })
	for _, c := range chunks {
		finish := w.flush
		if len(c.spilled) > 0 {
			finish = w.evict
		}
		if err := finish(c); err != nil {
			return err
		}
	}
	for _, c := range chunks {
		if err := w.flushSpilled(c); err != nil {
			return err
		}
	}
	return nil
}

// flushSpilled reads a chunk back, now that it has the memory to itself.
func (w *writer) flushSpilled(c *chunk) error {
	for _, extent := range c.spilled {
		rows, err := w.spill.read(extent)
		if err == nil && (c.size > w.budget || !c.accepts(rows, w.budget)) {
			err = w.flush(c)
		}
		if err != nil {
			return err
		}
		w.held += c.append(rows)
	}
	return w.flush(c)
}
