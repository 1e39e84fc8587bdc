package ingest

import (
	"slices"

	"github.com/hengedb/henge/segments"
)

// buffer collects rows. The zero buffer is empty.
type buffer struct {
	keys, inputs *segments.Builder
	size         int // the memory held, in bytes
}

func (b *buffer) len() int {
	if b.keys == nil {
		return 0
	}
	return b.keys.Rows()
}

func (b *buffer) rows() rowSet { return rowSet{b.keys.Table(), b.inputs.Table()} }

// accepts reports whether rows can be appended: their types must agree, and the
// nulls that new columns need for the earlier rows must fit in budget.
func (b *buffer) accepts(rows rowSet, budget int) bool {
	if b.keys == nil {
		return true
	}
	return b.keys.Accepts(rows.keys) && 8*b.len()*newColumns(b.keys.Table().Names, rows.keys.Names) <= budget
}

func newColumns(known, names []string) (count int) {
	if slices.Equal(known, names) {
		return 0
	}
	isKnown := make(map[string]bool, len(known))
	for _, name := range known {
		isKnown[name] = true
	}
	for _, name := range names {
		if !isKnown[name] {
			count++
		}
	}
	return count
}

// append copies rows in, and returns by how much the buffer grew.
func (b *buffer) append(rows rowSet) int {
	if b.keys == nil {
		b.keys, b.inputs = segments.NewBuilder(), segments.NewBuilder()
	}
	b.keys.Append(rows.keys)
	b.inputs.Append(rows.inputs)
	before := b.size
	b.size = b.keys.Size() + b.inputs.Size()
	return b.size - before
}
