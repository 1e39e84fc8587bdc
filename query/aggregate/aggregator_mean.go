package aggregate

import (
	"math"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/kernels"
	"github.com/hengedb/henge/segments/vector"
)

// total is the state of Mean. It is serialised as Druid's is: two big-endian words.
type total struct {
	sum   float64
	count int64
}

func (t *total) Size() int { return 0 }

func (t *total) Append(dst []byte) []byte {
	return appendWords(dst, math.Float64bits(t.sum), uint64(t.count))
}

func (t *total) Merge(data string) error {
	if len(data) != 16 || word(data, 1) > maxStoredCount {
		return problem.New(problem.Invalid, "not the state of a mean aggregator")
	}
	t.sum += math.Float64frombits(word(data, 0))
	t.count += int64(word(data, 1))
	return nil
}

type mean struct {
	sketches[total, *total]
	numbers numberInput[float64]
}

func bindMean(s Spec, c *cursor.Cursor) Accumulator {
	a := &mean{sketches: newSketches(s, c, total{})}
	a.numbers = numberInput[float64]{column: a.inputs[0].values, as: vector.Double}
	a.addValues = func(_ int, v *vector.Vector, groups []uint32) int {
		v = vector.Cast(&a.numbers.cast, v, vector.Double)
		states, values := a.states, v.Doubles[:len(groups)]
		for i, group := range groups {
			states[group].sum += values[i]
			states[group].count++
		}
		for i, null := range v.Nulls {
			if null {
				states[groups[i]].count--
			}
		}
		return 0
	}
	return a
}

func (a *mean) AddAll(group uint32) {
	batch, stored := a.numbers.summary()
	if !stored && a.inputs[0].read().Type == vector.Blob {
		a.sketches.AddAll(group)
		return
	}
	if !stored {
		v, _ := a.numbers.read(nil)
		batch.count, batch.sum = v.Len(), kernels.SumDoubles(v.Doubles)
		for _, null := range v.Nulls {
			if null {
				batch.count--
			}
		}
	}
	a.states[group].sum += batch.sum
	a.states[group].count += int64(batch.count)
}

func (a *mean) Result() *vector.Vector {
	return a.results(vector.Double, func(t *total) vector.Value {
		if t.count == 0 {
			return vector.Value{}
		}
		return vector.DoubleValue(t.sum / float64(t.count))
	})
}
