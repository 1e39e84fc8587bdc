package response

import (
	"strconv"

	"github.com/hengedb/henge/query/exec"
)

// Events is a groupBy query's answer.
type Events struct {
	Columns []string
	// AsArray gives bare arrays, which start with the time unless it is fixed.
	AsArray bool
	// FixedTime, if set, stamps every row.
	FixedTime *int64
}

func (s Events) write(w *Writer, page *exec.Page) {
	fields := fieldsOf(page.Rows, s.Columns, !s.AsArray)
	for row := page.From; row < page.To && w.err == nil; row++ {
		switch {
		case !s.AsArray:
			w.element(`{"version":"v1","timestamp":`)
			if s.FixedTime != nil {
				w.timestamp(*s.FixedTime)
			} else {
				w.timestamp(page.Times[row])
			}
			w.row(`,"event":{`, fields, row, `}}`)
		case s.FixedTime != nil:
			w.element("[")
			w.row("", fields, row, "]")
		default:
			w.element("[")
			w.buffer = strconv.AppendInt(w.buffer, page.Times[row], 10)
			if len(fields) > 0 {
				w.text(",")
			}
			w.row("", fields, row, "]")
		}
	}
}
