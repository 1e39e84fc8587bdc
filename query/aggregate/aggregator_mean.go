package aggregate

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/segments/kernels"
	"github.com/hengedb/henge/segments/vector"
)

type mean struct {
	numberInput[float64]
	sums   []float64
	counts []int64
}

func bindMean(s Spec, c *cursor.Cursor) Accumulator {
	return &mean{numberInput: numberInput[float64]{column: s.input(c), as: vector.Double}}
}

func (a *mean) Grow(groups int) {
	a.sums, a.counts = grow(a.sums, groups, 0), grow(a.counts, groups, 0)
}

func (a *mean) Add(groups []uint32) {
	v, groups := a.read(groups)
	addEach(a.sums, groups, v.Doubles)
	for i, group := range groups {
		if len(v.Nulls) == 0 || !v.Nulls[i] {
			a.counts[group]++
		}
	}
}

func (a *mean) AddAll(group uint32) {
	batch, stored := a.summary()
	if !stored {
		v, _ := a.read(nil)
		batch.count, batch.sum = v.Len(), kernels.SumDoubles(v.Doubles)
		for _, null := range v.Nulls {
			if null {
				batch.count--
			}
		}
	}
	a.sums[group] += batch.sum
	a.counts[group] += int64(batch.count)
}

func (a *mean) Merge(groups []uint32, state []*vector.Vector) {
	addEach(a.sums, groups, state[0].Doubles)
	addEach(a.counts, groups, state[1].Longs)
}

func (a *mean) State() []*vector.Vector {
	return []*vector.Vector{{Type: vector.Double, Doubles: a.sums}, {Type: vector.Long, Longs: a.counts}}
}

func (a *mean) Result() *vector.Vector {
	means := vector.New(vector.Double)
	for group, count := range a.counts {
		if count == 0 {
			means.AppendNull()
		} else {
			means.AppendDouble(a.sums[group] / float64(count))
		}
	}
	return means
}

func (a *mean) Size() int { return 16 * cap(a.sums) }
