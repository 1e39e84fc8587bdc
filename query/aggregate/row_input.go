package aggregate

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/segments/vector"
)

// rowInput reads columns a row at a time, for the aggregators that run a user's code.
type rowInput struct {
	cursor   *cursor.Cursor
	columns  []*cursor.Column
	mixed    bool
	row      []expr.Datum // by column
	repeated []uint32
}

func newRowInput(s Spec, c *cursor.Cursor) rowInput {
	in := rowInput{cursor: c, mixed: s.Mixed, row: make([]expr.Datum, len(s.Columns))}
	for _, name := range s.Columns {
		in.columns = append(in.columns, c.Bind(name))
	}
	return in
}

// all returns one group for each row of the batch.
func (in *rowInput) all(group uint32) []uint32 {
	in.repeated = repeat(in.repeated, group, in.cursor.Len())
	return in.repeated
}

// each sets in.row to one row after another, until visit fails.
func (in *rowInput) each(groups []uint32, visit func(group uint32) error) error {
	for row, group := range groups {
		for i, column := range in.columns {
			if err := in.read(&in.row[i], column.Vector(), row); err != nil {
				return err
			}
		}
		if err := visit(group); err != nil {
			return err
		}
	}
	return nil
}

func (in *rowInput) read(d *expr.Datum, v *vector.Vector, row int) error {
	if in.mixed {
		return d.Read(v.Value(row).Text)
	}
	if *d = (expr.Datum{Elements: d.Elements[:0], IsArray: v.MultiValue() && len(v.Row(row)) > 1}); !d.IsArray {
		d.Scalar = v.Value(row)
		return nil
	}
	for _, id := range v.Row(row) {
		d.Elements = append(d.Elements, v.Entry(id))
	}
	return nil
}
