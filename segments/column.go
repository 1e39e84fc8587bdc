package segments

import (
	"sync"

	"github.com/hengedb/henge/segments/encoding"
	"github.com/hengedb/henge/segments/vector"
)

// Column is a column of an open segment, with its checksums passed.
type Column struct {
	ColumnInfo
	numbers *encoding.Numbers
	strings *encoding.Strings
	index   func() (*encoding.Index, error)
}

func (s *Segment) openColumn(stored *footerColumn) (*Column, error) {
	column := &Column{ColumnInfo: stored.ColumnInfo}
	err := s.view(stored.Values, func(data []byte) {
		if stored.Type.Numeric() {
			column.numbers = encoding.ReadNumbers(data)
		} else {
			column.strings = encoding.ReadStrings(data)
		}
	})
	if err != nil {
		return nil, err
	}
	column.index = sync.OnceValues(func() (index *encoding.Index, err error) {
		if stored.Index != (section{}) {
			err = s.view(stored.Index, func(data []byte) { index = encoding.ReadIndex(data) })
		}
		return index, err
	})
	return column, nil
}

// Dictionary returns the sorted dictionary of a String or Blob column, and nil for numbers.
func (c *Column) Dictionary() *vector.Dictionary {
	if c.strings == nil {
		return nil
	}
	return c.strings.Dictionary
}

// Blocks returns the statistics of a numeric column, and nil for strings.
func (c *Column) Blocks() []encoding.Block {
	if c.numbers == nil {
		return nil
	}
	return c.numbers.Blocks
}

// Index returns the column's index, or nil if it has none.
func (c *Column) Index() (*encoding.Index, error) { return c.index() }

// Read fills dst with rows [from, to).
func (c *Column) Read(dst *vector.Vector, from, to int, scratch *encoding.Scratch) {
	if c.numbers != nil {
		c.numbers.Read(dst, c.Type, from, to, scratch)
	} else {
		c.strings.Read(dst, c.Type, from, to)
	}
}

// Gather fills dst with the given rows, which ascend and may repeat.
func (c *Column) Gather(dst *vector.Vector, rows []uint32, scratch *encoding.Scratch) {
	if c.numbers != nil {
		c.numbers.Gather(dst, c.Type, rows, scratch)
	} else {
		c.strings.Gather(dst, c.Type, rows)
	}
}
