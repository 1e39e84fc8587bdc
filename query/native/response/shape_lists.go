package response

import "github.com/hengedb/henge/query/exec"

// Lists is the answer of a topN or a search: a list of rows for each bucket,
// in ascending time. A bucket that the page only names has an empty one.
type Lists struct{ Columns []string }

func (s Lists) write(w *Writer, page *exec.Page) {
	fields := fieldsOf(page.Rows, s.Columns, true)
	for row, named := page.From, page.Buckets; (row < page.To || len(named) > 0) && w.err == nil; {
		var bucket int64
		if len(named) > 0 && (row == page.To || named[0] <= page.Times[row]) {
			bucket, named = named[0], named[1:]
		} else {
			bucket = page.Times[row]
		}
		w.element(`{"timestamp":`)
		w.timestamp(bucket)
		w.text(`,"result":[`)
		for first := row; row < page.To && page.Times[row] == bucket; row++ {
			w.next(row - first)
			w.row("{", fields, row, "}")
		}
		w.text("]}")
	}
}
