package exec

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/segments/vector"
)

// dimensionReader reads a dimension's column, less the values that it drops.
type dimensionReader struct {
	column        *cursor.Column
	keep          *filter.Tester
	drop          bool
	spelled, kept vector.Vector
	ids           []uint32
}

func (r *dimensionReader) read() *vector.Vector {
	v := r.column.Vector()
	if r.keep == nil {
		return v
	}
	v = vector.Cast(&r.spelled, v, vector.String)
	passed, value := r.keep.Values(v), 0
	r.kept.Reset(vector.String)
	r.kept.Dict = v.Dict
	for row := range v.Len() {
		r.ids = r.ids[:0]
		for _, id := range v.Row(row) {
			if passes := passed[value/64]>>(value%64)&1 != 0; passes != r.drop {
				r.ids = append(r.ids, id)
			}
			value++
		}
		r.kept.AppendIDs(r.ids)
	}
	return &r.kept
}
