package filter

import "github.com/hengedb/henge/query/cursor"

// Not holds where its filter is false. Unknown stays unknown.
type Not struct{ Filter Filter }

// Reads implements Filter.
func (f Not) Reads(names []string) []string { return f.Filter.Reads(names) }

func (f Not) bind(c *cursor.Cursor) (node, error) {
	inner, err := f.Filter.bind(c)
	return &notNode{cursor: c, inner: inner}, err
}

type notNode struct {
	cursor *cursor.Cursor
	inner  node
}

func (n *notNode) match(mask, open []uint64, orUnknown bool) {
	n.inner.match(mask, open, !orUnknown)
	invert(mask, n.cursor.Len())
}

func (n *notNode) lookup(search *indexSearch, orUnknown bool) *lookup {
	inner := n.inner.lookup(search, !orUnknown)
	if inner == nil {
		return nil
	}
	return &lookup{rows: search.segmentRows, cost: inner.cost + 2*search.maskCost(), mark: func(mask []uint64) {
		search.withMask(inner, func(excluded []uint64) {
			invert(excluded, search.segmentRows)
			unite(mask, excluded)
		})
	}}
}
