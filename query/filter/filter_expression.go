package filter

import (
	"slices"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/segments/vector"
)

// Expression holds where an expression is true, and is unknown where it is null.
type Expression struct{ Expression *expr.Expr }

// Reads implements Filter.
func (f Expression) Reads(names []string) []string { return append(names, f.Expression.Columns()...) }

func (f Expression) bind(c *cursor.Cursor) (node, error) {
	return &expressionNode{column: c.Compute(f.Expression, vector.Null)}, nil
}

type expressionNode struct {
	column *cursor.Column
	truths []bool
}

func (n *expressionNode) match(mask []uint64, orUnknown bool) {
	values := n.column.Vector()
	n.truths = expr.Truth(n.truths[:0], values)
	clear(mask)
	for i, holds := range n.truths {
		var bit uint64
		if holds {
			bit = 1
		}
		mask[i/64] |= bit << (i % 64)
	}
	if orUnknown {
		for i := range n.truths {
			if values.IsNull(i) || values.MultiValue() && slices.Contains(values.Row(i), vector.NullID) {
				setBit(mask, i)
			}
		}
	}
}

func (*expressionNode) lookup(*indexSearch, bool) *lookup { return nil }
