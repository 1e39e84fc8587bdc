package ingest

import (
	"fmt"
	"strings"

	"github.com/hengedb/henge/ingest/convert"
	"github.com/hengedb/henge/ingest/spec"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/segments/encoding"
	"github.com/hengedb/henge/segments/vector"
)

// fillPoints makes a spatial dimension: the row's own field of that name, as text
// or a list, or else its coordinate fields joined by commas. It is null if one is missing.
func (s *shaper) fillPoints(points *vector.Vector, d spec.Dimension) {
	fields := make([]vector.Vector, 1+len(d.Coordinates))
	for i, name := range append([]string{d.Name}, d.Coordinates...) {
		s.fill(&fields[i], name, s.liveCells(s.cells(name)), convert.Target{Type: vector.String, Lists: convert.AsGiven})
	}
	points.Reset(vector.String)
	var parts []string
	var point []float32
	for row := range s.live {
		sources, complete := fields[1:], len(fields) > 1
		if !fields[0].IsNull(row) {
			sources, complete = fields[:1], true
		}
		parts = parts[:0]
		for i := range sources {
			for _, id := range sources[i].Row(row) {
				parts, complete = append(parts, sources[i].Dict.Get(id)), complete && id != vector.NullID
			}
		}
		text, valid := strings.Join(parts, ","), false
		if point, valid = encoding.ParsePoint(point[:0], text); complete && valid {
			points.AppendString(text)
			continue
		}
		if points.AppendNull(); complete {
			s.blame(s.live[row], s.badValueFate, d.Name, fmt.Errorf("%s is not a list of coordinates", jsonobject.Quote(text)))
		}
	}
}
