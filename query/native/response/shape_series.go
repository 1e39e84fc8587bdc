package response

import "github.com/hengedb/henge/query/exec"

// Series is a timeseries query's answer: a timestamp and a result for each row.
type Series struct {
	Columns      []string
	TotalColumns []string // of the grand total, which has no time
}

func (s Series) write(w *Writer, page *exec.Page) {
	if page.Total {
		w.element(`{"timestamp":null`)
		w.row(`,"result":{`, fieldsOf(page.Rows, s.TotalColumns, true), page.From, `}}`)
		return
	}
	fields := fieldsOf(page.Rows, s.Columns, true)
	for row := page.From; row < page.To && w.err == nil; row++ {
		w.element(`{"timestamp":`)
		w.timestamp(page.Times[row])
		w.row(`,"result":{`, fields, row, `}}`)
	}
}
