package filter

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/segments/kernels"
	"github.com/hengedb/henge/segments/vector"
)

// guarded shows a node that computes, and so may fail, only the rows that are still open.
type guarded struct {
	node   // for whole batches, on the cursor whose virtual columns others share
	cursor *cursor.Cursor
	bind   func(*cursor.Cursor) node

	fork      *cursor.Cursor // made when first needed
	partial   node
	positions []uint32
	matched   []uint64
}

// guard takes a way to bind a node that ignores which rows are open.
func guard(c *cursor.Cursor, bind func(*cursor.Cursor) node) node {
	return &guarded{node: bind(c), cursor: c, bind: bind}
}

func (g *guarded) match(mask, open []uint64, orUnknown bool) {
	count := kernels.Count(open)
	if count == g.cursor.Len() {
		g.node.match(mask, open, orUnknown)
		return
	}
	if clear(mask); count == 0 {
		return
	}
	if g.fork == nil {
		g.fork = g.cursor.Fork()
		g.partial = g.bind(g.fork)
	}
	g.positions = kernels.AppendPositions(g.positions[:0], open, 0)
	g.fork.Follow(g.cursor, g.positions)
	g.matched = vector.Sized(g.matched, kernels.MaskWords(count))
	g.partial.match(g.matched, nil, orUnknown)
	for i, position := range g.positions {
		mask[position/64] |= g.matched[i/64] >> (i % 64) & 1 << (position % 64)
	}
}
