// Package join pairs a cursor's rows with those of a table in memory.
//
// The table is indexed once for all workers: each key's distinct values get
// codes, and the codes of several keys are paired off into one. A worker turns a
// batch into the same codes, and moves its cursor over the pairs. No column of
// either side is copied until something reads it.
package join

import (
	"math"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// The codes that no value has.
const (
	noMatch   = 0
	nullCode  = 1
	firstCode = 2
)

// Table is the right side of a join, with its index. It never changes.
type Table struct {
	// Joined has one row more than the right side, all null, for what has no match.
	cursor.Joined
	keys []*keyIndex
	// The rows with the code c are rows[starts[c]:starts[c+1]].
	starts, rows []uint32
}

type keyIndex struct {
	valueType  vector.Type
	nullsMatch bool
	texts      *vector.Dictionary // sorted, if the key is a string
	numbers    codeMap
	pairs      codeMap // of the earlier keys' code and this one's
}

// NewTable indexes a join whose right side is Inline.
func NewTable(j plan.Join) (*Table, error) {
	right := j.Right.Inline
	padded := &vector.Table{Rows: right.Rows + 1, Names: right.Names}
	for _, column := range right.Columns {
		copied := vector.New(column.Type)
		copied.Extend(column, nil)
		if copied.AppendNull(); !column.Type.Numeric() {
			copied = copied.WithSortedDictionary() // so that filters and groups work once for each entry
		}
		padded.Columns = append(padded.Columns, copied)
	}
	t := &Table{Joined: cursor.Joined{Prefix: j.Prefix, Table: padded}}
	codes, count := make([]uint32, right.Rows), nullCode+1
	for i := range codes {
		codes[i] = nullCode
	}
	for k, key := range j.Keys {
		column := padded.Column(key.Right)
		switch {
		case column == nil && right.Rows > 0:
			return nil, problem.New(problem.Invalid, "the right side of a join has no column %q", key.Right)
		case column == nil:
			column = vector.NewNulls(vector.String, 1).WithSortedDictionary()
		case column.Type == vector.Blob || hasSeveral(column):
			return nil, problem.New(problem.Unsupported, "joining on the multi-value or complex column %q is not supported", j.Prefix+key.Right)
		}
		index := &keyIndex{valueType: column.Type, nullsMatch: key.NullsMatch}
		own, ownCount := index.add(column, right.Rows)
		if t.keys = append(t.keys, index); k == 0 {
			codes, count = own, ownCount
			continue
		}
		index.pairs = newCodeMap(right.Rows)
		for i, code := range codes {
			if codes[i] = noMatch; code != noMatch && own[i] != noMatch {
				codes[i] = index.pairs.add(pair(code, own[i]))
			}
		}
		count = index.pairs.limit()
	}
	t.listRows(codes, count)
	return t, nil
}

func hasSeveral(v *vector.Vector) bool { return v.MultiValue() && len(v.IDs) > v.Len() }

func pair(a, b uint32) uint64 { return uint64(a)<<32 | uint64(b) }

// add indexes the first n rows, and returns their codes and a number above them all.
func (x *keyIndex) add(column *vector.Vector, n int) (codes []uint32, limit int) {
	codes = make([]uint32, n)
	if x.valueType == vector.String {
		x.texts, limit = column.Dict, column.Dict.Len()+nullCode
	} else {
		x.numbers = newCodeMap(n)
	}
	for i := range codes {
		switch {
		case column.IsNull(i):
			codes[i] = x.ofNull()
		case x.valueType == vector.String:
			codes[i] = column.IDs[i] + nullCode
		case x.valueType == vector.Long:
			codes[i] = x.numbers.add(uint64(column.Longs[i]))
		default:
			codes[i] = x.numbers.add(bitsOf(column.Doubles[i]))
		}
	}
	return codes, max(limit, x.numbers.limit())
}

func (x *keyIndex) ofNull() uint32 {
	if x.nullsMatch {
		return nullCode
	}
	return noMatch
}

// bitsOf is the same for both zeros, and for every NaN.
func bitsOf(x float64) uint64 {
	if math.IsNaN(x) {
		return math.MaxUint64
	}
	return math.Float64bits(x + 0)
}

// listRows is a counting sort, which keeps the rows of a code in their order.
func (t *Table) listRows(codes []uint32, count int) {
	t.starts, t.rows = make([]uint32, count+2), make([]uint32, len(codes))
	for _, code := range codes {
		if code != noMatch {
			t.starts[code+2]++
		}
	}
	for i := 1; i < len(t.starts); i++ {
		t.starts[i] += t.starts[i-1]
	}
	for row, code := range codes {
		if code != noMatch {
			t.rows[t.starts[code+1]] = uint32(row)
			t.starts[code+1]++
		}
	}
}
