// Package response spells the pages of a result as Druid's native JSON. Every
// answer is one array, whose elements a Shape makes.
package response

import (
	"io"
	"strconv"
	"time"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/exec"
)

// flushBytes is how much is gathered for one write. A smaller answer is sent
// only once it is whole, so a failure can still be a proper error.
const flushBytes = 64 << 10

// Shape is the form of one query type's answer.
type Shape interface {
	write(w *Writer, page *exec.Page)
}

// Format says how an answer is spelled.
type Format struct {
	Shape  Shape
	Zone   *time.Location // of the timestamps; nil is UTC
	Millis bool           // timestamps are numbers
}

// Writer streams one answer. It belongs to one goroutine.
type Writer struct {
	format   Format
	out      io.Writer
	err      error
	buffer   []byte
	elements int
	batch    *batch // of a scan, while it is open
	selected *selected

	lastTime    int64
	lastSpelled []byte
}

// NewWriter returns a Writer that has written nothing yet.
func NewWriter(out io.Writer, format Format, pretty bool) *Writer {
	if pretty {
		out = &indenter{out: out}
	}
	return &Writer{format: format, out: out, buffer: append(make([]byte, 0, 1024), '[')}
}

// Write adds a page. Its error is the first that the destination gave.
func (w *Writer) Write(page *exec.Page) error {
	if w.err == nil {
		w.format.Shape.write(w, page)
	}
	return w.err
}

// Close ends the answer. Do not call it after a query has failed, or the rows
// so far will look complete.
func (w *Writer) Close() error {
	if shape, ok := w.format.Shape.(interface{ finish(w *Writer) }); ok {
		shape.finish(w)
	}
	w.text("]")
	w.flush()
	return w.err
}

func (w *Writer) flush() {
	if w.err == nil {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}

func (w *Writer) text(s string) { w.buffer = append(w.buffer, s...) }

// next starts an element of an array that has so many already.
func (w *Writer) next(earlier int) {
	if len(w.buffer) >= flushBytes {
		w.flush()
	}
	if earlier > 0 {
		w.text(",")
	}
}

// element starts an element of the answer.
func (w *Writer) element(opening string) {
	w.next(w.elements)
	w.elements++
	w.text(opening)
}

func (w *Writer) timestamp(t int64) {
	if w.format.Millis {
		w.buffer = strconv.AppendInt(w.buffer, t, 10)
		return
	}
	if t != w.lastTime || w.lastSpelled == nil {
		w.lastTime = t
		w.lastSpelled = append(chrono.AppendISO(append(w.lastSpelled[:0], '"'), t, w.format.Zone), '"')
	}
	w.buffer = append(w.buffer, w.lastSpelled...)
}
