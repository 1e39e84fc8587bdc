package filter

import (
	"slices"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/segments/vector"
)

// Comparison holds where every two operands have a value in common, as text.
// Null equals null, so it is never unknown.
type Comparison struct{ Operands []*expr.Expr }

// Reads implements Filter.
func (f Comparison) Reads(names []string) []string {
	for _, operand := range f.Operands {
		names = append(names, operand.Columns()...)
	}
	return names
}

func (f Comparison) bind(c *cursor.Cursor) (node, error) {
	return guard(c, func(c *cursor.Cursor) node {
		n := &comparisonNode{cursor: c, spelled: make([]vector.Vector, len(f.Operands)), values: make([]*vector.Vector, len(f.Operands))}
		for _, operand := range f.Operands {
			if operand.Kind == expr.Identifier {
				n.columns = append(n.columns, c.Bind(operand.Name))
			} else {
				n.columns = append(n.columns, c.Compute(operand, vector.Null))
			}
		}
		return n
	}), nil
}

type comparisonNode struct {
	cursor  *cursor.Cursor
	columns []*cursor.Column
	values  []*vector.Vector
	spelled []vector.Vector
	sorted  []string
}

func (n *comparisonNode) match(mask, _ []uint64, _ bool) {
	allLongs := true // which are equal if their texts are
	for i, column := range n.columns {
		n.values[i] = column.Vector()
		allLongs = allLongs && n.values[i].Type == vector.Long
	}
	fill(mask, n.cursor.Len(), true)
	for i := range n.values {
		if !allLongs {
			n.values[i] = vector.Cast(&n.spelled[i], n.values[i], vector.String)
		}
		for _, earlier := range n.values[:i] {
			n.keepShared(mask, earlier, n.values[i])
			if !n.values[0].MultiValue() {
				break // all that hold the first one's only value have that in common
			}
		}
	}
}

func (n *comparisonNode) keepShared(mask []uint64, a, b *vector.Vector) {
	several := a.MultiValue() || b.MultiValue()
	for row := range n.cursor.Len() {
		var shared bool
		switch {
		case !hasBit(mask, row):
		case several:
			shared = n.overlap(a, b, row)
		case a.IsNull(row) != b.IsNull(row):
		case a.Type == vector.Long:
			shared = a.Longs[row] == b.Longs[row]
		default:
			shared = a.Dict.Get(a.IDs[row]) == b.Dict.Get(b.IDs[row])
		}
		if !shared {
			mask[row/64] &^= 1 << (row % 64)
		}
	}
}

func (n *comparisonNode) overlap(a, b *vector.Vector, row int) bool {
	n.sorted = n.sorted[:0]
	for _, id := range a.Row(row) {
		if id != vector.NullID {
			n.sorted = append(n.sorted, a.Dict.Get(id))
		}
	}
	slices.Sort(n.sorted)
	for _, id := range b.Row(row) {
		found := len(n.sorted) < len(a.Row(row))
		if id != vector.NullID {
			_, found = slices.BinarySearch(n.sorted, b.Dict.Get(id))
		}
		if found {
			return true
		}
	}
	return false
}

func (*comparisonNode) lookup(*indexSearch, bool) *lookup { return nil }
