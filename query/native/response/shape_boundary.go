package response

import "github.com/hengedb/henge/query/exec"

// Boundary is a timeBoundary query's answer. Its columns hold times, and the first stamps the row.
type Boundary struct{ Columns []string }

func (s Boundary) write(w *Writer, page *exec.Page) {
	fields := fieldsOf(page.Rows, s.Columns, true)
	for row := page.From; row < page.To; row++ {
		w.element(`{"timestamp":`)
		w.timestamp(fields[0].column.Longs[row])
		w.text(`,"result":{`)
		for _, f := range fields {
			w.buffer = append(w.buffer, f.prefix...)
			w.timestamp(f.column.Longs[row])
		}
		w.text("}}")
	}
}
