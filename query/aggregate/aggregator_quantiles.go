package aggregate

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/sketch/quantiles"
	"github.com/hengedb/henge/segments/vector"
)

type quantileSketches struct {
	sketches[quantiles.Sketch, *quantiles.Sketch]
	cast vector.Vector
}

func bindQuantiles(s Spec, c *cursor.Cursor) Accumulator {
	a := &quantileSketches{sketches: newSketches(s, c, quantiles.New(s.Size))}
	a.addValues = func(_ int, v *vector.Vector, groups []uint32) int {
		v = vector.Cast(&a.cast, v, vector.Double)
		return quantiles.AddEach(a.states, groups, v.Doubles, v.Nulls)
	}
	return a
}

func (a *quantileSketches) Result() *vector.Vector {
	return a.results(vector.Long, func(s *quantiles.Sketch) vector.Value { return vector.LongValue(s.Count()) })
}
