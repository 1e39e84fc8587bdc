package ingest

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/hengedb/henge/ingest/format"
	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/segments/vector"
)

func (s *shaper) fillMetric(v *vector.Vector, input metricInput, cells []format.Cell) {
	if input.mixed == nil {
		s.fill(v, input.label, cells, input.target)
		return
	}
	v.Reset(vector.Blob)
	reader := datumReader{batch: &s.batch, metric: input.mixed}
	var encoded []byte
	for i, cell := range cells {
		datum, err := reader.read(cell)
		if err != nil {
			s.blame(s.live[i], s.badValueFate, input.label, err)
		}
		if err != nil || datum.IsNull() {
			v.AppendNull()
			continue
		}
		encoded = datum.Append(encoded[:0])
		v.AppendString(vector.View(encoded))
	}
}

// datumReader reads cells with the types that they were written in. A sketch hashes
// the number 5 and the text "5" differently, and so must any sketch that it merges with.
type datumReader struct {
	batch              *format.Batch
	metric             *aggregate.Spec
	elements           []vector.Value
	decoded, rewritten []byte
}

// read returns a datum that is valid until the next call.
func (r *datumReader) read(cell format.Cell) (expr.Datum, error) {
	switch kind := cell.Kind(); {
	case kind == format.Null:
		return expr.Datum{}, nil
	case r.metric.Serialised && kind != format.Text:
		return expr.Datum{}, errors.New("expected a sketch in base64")
	case r.metric.Serialised:
		return r.sketch(r.batch.Text(cell))
	case r.metric.Kind == aggregate.Quantiles:
		return r.numbersOrSketch(cell)
	case kind != format.List:
		return expr.Datum{Scalar: r.scalar(cell)}, nil
	}
	// Druid hashes the items of a list as text, and an array has one type.
	asText := r.metric.IsSketch()
	r.elements = r.elements[:0]
	for _, item := range r.batch.Items(cell) {
		r.elements = append(r.elements, r.scalar(item))
		asText = asText || r.elements[len(r.elements)-1].Type == vector.String
	}
	if asText {
		for i, element := range r.elements {
			r.elements[i] = element.Cast(vector.String)
		}
	}
	return expr.Datum{IsArray: true, Elements: r.elements}, nil
}

func (r *datumReader) scalar(cell format.Cell) vector.Value {
	switch text := r.batch.Text(cell); cell.Kind() {
	case format.Null:
		return vector.Value{}
	case format.Integer:
		if n := vector.ParseNumber(text); n.Type == vector.Long {
			return n
		}
		return vector.StringValue(text) // as a double it would equal its neighbours
	case format.Decimal:
		return vector.ParseNumber(text).Cast(vector.Double)
	case format.Boolean:
		if !r.metric.IsSketch() {
			return vector.LongValue(int64(strings.Count(text, "true")))
		}
		fallthrough
	default:
		return vector.StringValue(text)
	}
}

func (r *datumReader) numbersOrSketch(cell format.Cell) (expr.Datum, error) {
	if cell.Kind() != format.List {
		text := strings.TrimSpace(r.batch.Text(cell))
		if n := vector.ParseNumber(text); !n.IsNull() || text == "" {
			return expr.Datum{Scalar: n}, nil
		}
		datum, err := r.sketch(text)
		if err != nil {
			err = fmt.Errorf("not a number, and %w", err)
		}
		return datum, err
	}
	r.elements = r.elements[:0]
	for _, item := range r.batch.Items(cell) {
		n := vector.ParseNumber(r.batch.Text(item))
		if n.IsNull() && item.Kind() != format.Null {
			return expr.Datum{}, errors.New("an item of the list is not a number")
		}
		r.elements = append(r.elements, n)
	}
	return expr.Datum{IsArray: true, Elements: r.elements}, nil
}

func (r *datumReader) sketch(text string) (datum expr.Datum, err error) {
	if text == "" {
		return datum, nil
	}
	if r.decoded, err = base64.RawStdEncoding.AppendDecode(r.decoded[:0], []byte(strings.TrimRight(text, "="))); err != nil {
		return datum, fmt.Errorf("not a sketch in base64: %w", err)
	}
	r.rewritten, err = r.metric.Rewrite(r.rewritten[:0], vector.View(r.decoded))
	return expr.Datum{Scalar: vector.Value{Type: vector.Blob, Text: vector.View(r.rewritten)}}, err
}
