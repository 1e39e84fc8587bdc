package cursor

import (
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/vector"
)

// Origins reads the number of the segment that each row was first published
// in, which orders rows that share a millisecond.
type Origins struct {
	column   *Column
	constant []int64
}

// Origins binds the origins of the cursor's rows.
func (c *Cursor) Origins() *Origins { return &Origins{column: c.Bind(segments.OriginColumn)} }

// Read returns the batch's origins.
func (o *Origins) Read() []int64 {
	cursor := o.column.cursor
	if !o.column.Missing() {
		return o.column.Vector().Longs
	}
	o.constant = vector.Sized(o.constant, cursor.Len())
	for i := range o.constant {
		o.constant[i] = int64(cursor.source.Number)
	}
	return o.constant
}
