package response

import (
	"slices"

	"github.com/hengedb/henge/query/exec"
	"github.com/hengedb/henge/segments/vector"
)

// Batches is a scan's answer. Pages with the same columns share a batch, since
// some clients read only the first.
type Batches struct {
	Columns     []string // as asked for, repeats included; none means each page's own
	Size        int64    // the most rows of a batch
	Compact     bool     // rows are arrays
	NameSegment bool     // a batch names the segment of its first row
}

// batch is an element of the answer whose events are still being written.
type batch struct {
	rows    int
	names   []string
	fields  []field
	columns []signature
}

// signature is what a batch's pages have shown of a column's type.
type signature struct {
	seen  vector.Type
	mixed bool
}

func (s Batches) write(w *Writer, page *exec.Page) {
	names, keys, opening, closing := s.Columns, page.Rows.Names, "{", "}"
	if len(names) == 0 {
		names = keys
	}
	if s.Compact {
		keys, opening, closing = names, "[", "]"
	}
	for row := page.From; row < page.To && w.err == nil; {
		if w.batch == nil || int64(w.batch.rows) == s.Size || !slices.Equal(w.batch.names, names) {
			w.closeBatch()
			s.openBatch(w, page.Segment, names)
			w.batch.fields = fieldsOf(page.Rows, keys, !s.Compact)
		}
		for i, key := range keys { // interleaved segments give pages of one row, so only this is done for each
			w.batch.fields[i].column = page.Rows.Column(key)
		}
		end := row + int(min(int64(page.To-row), s.Size-int64(w.batch.rows)))
		w.batch.noteTypes(page.Rows, row, end)
		for ; row < end; row++ {
			w.next(w.batch.rows)
			w.batch.rows++
			w.row(opening, w.batch.fields, row, closing)
		}
	}
}

func (s Batches) openBatch(w *Writer, segment string, names []string) {
	w.batch = &batch{names: slices.Clone(names), columns: make([]signature, len(names))}
	w.element(`{"segmentId":`)
	if s.NameSegment && segment != "" {
		w.buffer = appendString(w.buffer, segment)
	} else {
		w.text("null")
	}
	w.text(`,"columns":[`)
	for i, name := range names {
		w.next(i)
		w.buffer = appendString(w.buffer, name)
	}
	w.text(`],"events":[`)
}

// noteTypes passes over null strings, which is also what a segment without the column gives.
func (b *batch) noteTypes(rows *vector.Table, from, to int) {
	for i, name := range b.names {
		v, known := rows.Column(name), &b.columns[i]
		if v == nil || v.Type == known.seen {
			continue
		}
		for row := from; row < to; row++ {
			if v.Type != vector.String || !v.IsNull(row) {
				known.seen, known.mixed = v.Type, known.seen != vector.Null
				break
			}
		}
	}
}

func (Batches) finish(w *Writer) { w.closeBatch() }

func (w *Writer) closeBatch() {
	if w.batch == nil {
		return
	}
	w.text(`],"rowSignature":[`)
	for i, name := range w.batch.names {
		w.next(i)
		w.text(`{"name":`)
		w.buffer = appendString(w.buffer, name)
		w.text(`,"type":` + w.batch.columns[i].spelled() + "}")
	}
	w.text("]}")
	w.batch = nil
}

func (s signature) spelled() string {
	switch {
	case s.mixed:
		return "null"
	case s.seen == vector.Null:
		return `"STRING"`
	case s.seen == vector.Blob:
		return `"COMPLEX"`
	}
	return `"` + s.seen.String() + `"`
}
