package aggregate

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/sketch"
	"github.com/hengedb/henge/query/sketch/theta"
	"github.com/hengedb/henge/segments/vector"
)

type thetaSketches struct {
	sketches[theta.Sketch, *theta.Sketch]
}

func bindTheta(s Spec, c *cursor.Cursor) Accumulator {
	a := &thetaSketches{newSketches(s, c, theta.New(s.Size))}
	t := &tokenizer[uint64]{tokensOf: theta.Tokens, seed: sketch.Seed, skipEmpty: true}
	a.addValues = func(_ int, v *vector.Vector, groups []uint32) int {
		return addTokens(t, v, groups, a.states, theta.AddEach)
	}
	return a
}

func (a *thetaSketches) Result() *vector.Vector {
	return a.results(vector.Double, func(s *theta.Sketch) vector.Value { return vector.DoubleValue(s.Estimate()) })
}
