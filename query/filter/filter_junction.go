package filter

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/segments/vector"
)

// And holds if all its filters do.
type And struct{ Filters []Filter }

// Or holds if any of its filters does.
type Or struct{ Filters []Filter }

// Reads implements Filter.
func (f And) Reads(names []string) []string {
	for _, part := range f.Filters {
		names = part.Reads(names)
	}
	return names
}

// Reads implements Filter.
func (f Or) Reads(names []string) []string { return And(f).Reads(names) }

func (f And) bind(c *cursor.Cursor) (node, error) { return bindJunction(f.Filters, true, c) }

func (f Or) bind(c *cursor.Cursor) (node, error) { return bindJunction(f.Filters, false, c) }

type junctionNode struct {
	cursor      *cursor.Cursor
	all         bool // And, not Or
	parts       []node
	other, open []uint64
}

func bindJunction(filters []Filter, all bool, c *cursor.Cursor) (node, error) {
	junction := &junctionNode{cursor: c, all: all}
	for _, f := range filters {
		part, err := f.bind(c)
		if err != nil {
			return nil, err
		}
		junction.parts = append(junction.parts, part)
	}
	return junction, nil
}

func (n *junctionNode) match(mask, open []uint64, orUnknown bool) {
	fill(mask, n.cursor.Len(), n.all)
	n.other, n.open = vector.Sized(n.other, len(mask)), append(n.open[:0], open...)
	for _, part := range n.parts {
		part.match(n.other, n.open, orUnknown)
		if n.all {
			intersect(mask, n.other)
			intersect(n.open, n.other)
		} else {
			unite(mask, n.other)
			subtract(n.open, n.other)
		}
	}
}

func (n *junctionNode) lookup(search *indexSearch, orUnknown bool) *lookup {
	whole := search.constant(n.all)
	parts := make([]*lookup, len(n.parts))
	for i, part := range n.parts {
		if parts[i] = part.lookup(search, orUnknown); parts[i] == nil {
			return nil
		}
		whole.cost += parts[i].cost
		if n.all {
			whole.rows, whole.cost = min(whole.rows, parts[i].rows), whole.cost+search.maskCost()
		} else {
			whole.rows = min(whole.rows+parts[i].rows, search.segmentRows)
		}
	}
	whole.mark = func(mask []uint64) {
		if !n.all {
			for _, part := range parts {
				part.mark(mask)
			}
			return
		}
		search.withMask(search.constant(true), func(common []uint64) {
			for _, part := range parts {
				search.withMask(part, func(other []uint64) { intersect(common, other) })
			}
			unite(mask, common)
		})
	}
	return whole
}
