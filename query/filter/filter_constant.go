package filter

import "github.com/hengedb/henge/query/cursor"

// Constant holds for every row or for none.
type Constant struct{ Value bool }

// Reads implements Filter.
func (Constant) Reads(names []string) []string { return names }

func (f Constant) bind(c *cursor.Cursor) (node, error) { return constantNode{c, f.Value}, nil }

type constantNode struct {
	cursor *cursor.Cursor
	value  bool
}

func (n constantNode) match(mask, _ []uint64, _ bool) { fill(mask, n.cursor.Len(), n.value) }

func (n constantNode) lookup(search *indexSearch, _ bool) *lookup { return search.constant(n.value) }
