package plan

import (
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/segments/vector"
)

// Dimension is a column to group by.
type Dimension struct {
	Name   string // in the result
	Column string
	Type   vector.Type // what the values are cast to before they are compared
	// Keep, if set, drops the values that fail it, or with Drop those that pass.
	// A row left with none is null.
	Keep filter.Test
	Drop bool
}

// Search groups by each of several columns on its own, over the values that pass a test.
type Search struct {
	Columns []Dimension // none means every dimension that a segment has
	Test    filter.Test
}
