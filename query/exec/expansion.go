package exec

import (
	"github.com/hengedb/henge/query/cursor"
)

// expansion repeats each row of a batch once for each combination of its keys' values.
type expansion struct {
	original cursor.Batch
	rows     []uint32 // positions in original
	codes    [][]uint32
	at       []uint32 // by key: which of the row's values is next
}

// each moves the cursor over the repeated rows, a batch at a time however many
// one row makes, and gives visit their codes. offsets[k] is empty if key k has one code for each row.
func (x *expansion) each(c *cursor.Cursor, codes, offsets [][]uint32, visit func(codes [][]uint32) error) error {
	n := c.Len()
	c.Save(&x.original)
	if x.codes == nil {
		x.codes, x.at = make([][]uint32, len(codes)), make([]uint32, len(codes))
	}
	bounds := func(k, i int) (first, end uint32) {
		if len(offsets[k]) == 0 {
			return uint32(i), uint32(i + 1)
		}
		return offsets[k][i], offsets[k][i+1]
	}
	for i := range n {
		for k := range x.at {
			x.at[k], _ = bounds(k, i)
		}
		for more := true; more; {
			x.rows = append(x.rows, uint32(i))
			more = false
			for k, at := range x.at {
				x.codes[k] = append(x.codes[k], codes[k][at])
				if first, end := bounds(k, i); !more && at+1 < end {
					x.at[k], more = at+1, true
				} else if !more {
					x.at[k] = first
				}
			}
			if len(x.rows) == cursor.BatchRows || !more && i == n-1 {
				if err := x.flush(c, visit); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (x *expansion) flush(c *cursor.Cursor, visit func(codes [][]uint32) error) error {
	c.Revisit(&x.original, x.rows)
	err := visit(x.codes)
	x.rows = x.rows[:0]
	for k := range x.codes {
		x.codes[k] = x.codes[k][:0]
	}
	return err
}
