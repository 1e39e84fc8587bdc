package convert

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hengedb/henge/ingest/format"
	"github.com/hengedb/henge/segments/vector"
)

func texts(v *vector.Vector, batch *format.Batch, cells []format.Cell, target Target) {
	v.Reset(vector.String)
	v.IDs = slices.Grow(v.IDs, len(cells))
	w := textWriter{batch: batch, dictionary: v.Dict, target: target}
	for _, cell := range cells {
		switch kind := cell.Kind(); {
		case kind == format.Text && target.MaxLength == 0:
			v.AppendID(w.dictionary.Add(batch.Text(cell)))
		case kind == format.List:
			v.AppendIDs(w.list(batch.Items(cell)))
		default:
			v.AppendID(w.scalar(cell, target.MaxLength))
		}
	}
}

type textWriter struct {
	batch      *format.Batch
	dictionary *vector.Dictionary
	target     Target
	buffer     []byte
	ids        []uint32
}

func (w *textWriter) scalar(cell format.Cell, maxLength int) uint32 {
	text := w.batch.Text(cell)
	switch cell.Kind() {
	case format.Null:
		return vector.NullID
	case format.Nested:
		if w.target.SkipNested {
			return vector.NullID
		}
		// Compact, so that the same object is the same text however the file was laid out.
		compact, err := jsontext.AppendFormat(w.buffer[:0], text, jsontext.AllowDuplicateNames(true))
		if w.buffer = compact; err == nil {
			text = vector.View(compact)
		}
	case format.Integer, format.Decimal:
		if !w.target.Verbatim {
			text = w.javaNumber(text, cell.Kind())
		}
	}
	if maxLength > 0 && len(text) > maxLength {
		text = firstCharacters(text, maxLength)
	}
	return w.dictionary.Add(text)
}

// javaNumber spells a number as Druid does once it has parsed it: 1.50 as 1.5, and 1e3 as 1000.0.
func (w *textWriter) javaNumber(text string, kind format.Kind) string {
	switch value := vector.ParseNumber(text); {
	case value.Type == vector.Long:
		w.buffer = strconv.AppendInt(w.buffer[:0], value.Long, 10)
	case value.Type == vector.Double && kind == format.Decimal:
		w.buffer = vector.AppendFloat(w.buffer[:0], value.Double, vector.Double)
	default:
		return text
	}
	return vector.View(w.buffer)
}

func firstCharacters(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i]
		}
	}
	return text
}

func (w *textWriter) list(items []format.Cell) []uint32 {
	maxLength := 0
	if len(items) == 1 {
		maxLength = w.target.MaxLength
	}
	w.ids = w.ids[:0]
	for _, item := range items {
		w.ids = append(w.ids, w.scalar(item, maxLength))
	}
	if w.target.Lists != AsGiven {
		slices.SortFunc(w.ids, w.compare)
	}
	if w.target.Lists == SortedDistinct {
		w.ids = slices.CompactFunc(w.ids, func(a, b uint32) bool { return w.compare(a, b) == 0 })
	}
	return w.ids
}

// compare puts null first.
func (w *textWriter) compare(a, b uint32) int {
	if a == vector.NullID || b == vector.NullID {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(w.dictionary.Get(a), w.dictionary.Get(b))
}
