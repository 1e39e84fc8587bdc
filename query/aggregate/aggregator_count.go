package aggregate

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/segments/vector"
)

type count struct {
	cursor *cursor.Cursor
	counts []int64
}

func bindCount(_ Spec, c *cursor.Cursor) Accumulator { return &count{cursor: c} }

func (a *count) Grow(groups int) { a.counts = grow(a.counts, groups, 0) }

func (a *count) Add(groups []uint32) {
	counts := a.counts
	for _, group := range groups {
		counts[group]++
	}
}

func (a *count) AddAll(group uint32) { a.counts[group] += int64(a.cursor.Len()) }

func (a *count) Merge(groups []uint32, state []*vector.Vector) {
	addEach(a.counts, groups, state[0].Longs)
}

func (a *count) State() []*vector.Vector { return []*vector.Vector{a.Result()} }

func (a *count) Result() *vector.Vector { return &vector.Vector{Type: vector.Long, Longs: a.counts} }

func (a *count) Size() int { return 8 * cap(a.counts) }
