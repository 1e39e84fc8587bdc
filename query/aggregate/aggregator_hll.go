package aggregate

import (
	"math"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/sketch"
	"github.com/hengedb/henge/query/sketch/hll"
	"github.com/hengedb/henge/segments/vector"
)

type hllSketches struct {
	sketches[hll.Sketch, *hll.Sketch]
	spec Spec
}

func bindHLL(s Spec, c *cursor.Cursor) Accumulator {
	a := &hllSketches{newSketches(s, c, hll.New(s.Size, s.Width)), s}
	t := &tokenizer[uint32]{tokensOf: hll.Tokens, seed: sketch.Seed, skipEmpty: true, utf16: !s.UTF8}
	a.addValues = func(_ int, v *vector.Vector, groups []uint32) int {
		if !s.Serialised {
			return addTokens(t, v, groups, a.states, hll.AddEach)
		}
		for row := range groups {
			if !v.IsNull(row) {
				a.fail(problem.New(problem.Invalid, "it merges sketches, but its input holds %s values; HLLSketchBuild counts those", v.Type))
				break
			}
		}
		return 0
	}
	return a
}

func (a *hllSketches) Result() *vector.Vector {
	return a.results(a.spec.ResultType(), func(s *hll.Sketch) vector.Value {
		if n, few := s.Coupons(); few && a.spec.Kind == Cardinality {
			return vector.LongValue(int64(n))
		}
		estimate, err := s.Estimate()
		if err != nil {
			a.fail(err)
		}
		return a.spec.rounded(estimate)
	})
}

func (s Spec) rounded(estimate float64) vector.Value {
	if s.Round {
		estimate = math.Round(estimate)
	}
	return vector.DoubleValue(estimate)
}
