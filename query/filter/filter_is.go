package filter

import "github.com/hengedb/henge/query/cursor"

// Is holds where its filter has the given value, and is false, never unknown, elsewhere.
type Is struct {
	Filter Filter
	Value  bool
}

// Reads implements Filter.
func (f Is) Reads(names []string) []string { return f.Filter.Reads(names) }

func (f Is) bind(c *cursor.Cursor) (node, error) {
	if !f.Value {
		f.Filter = Not{f.Filter}
	}
	inner, err := f.Filter.bind(c)
	return isNode{inner}, err
}

type isNode struct{ inner node }

func (n isNode) match(mask, open []uint64, _ bool) { n.inner.match(mask, open, false) }

func (n isNode) lookup(search *indexSearch, _ bool) *lookup { return n.inner.lookup(search, false) }
