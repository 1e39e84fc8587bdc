package ingest

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/hengedb/henge/segments/vector"
)

// spillFile holds the rows that a task has no memory for. Only the process that wrote it reads it.
type spillFile struct {
	dir  string
	file *os.File // made when first needed
	size int64
}

// spillExtent is where one rowSet is in the file, and all of it but its values.
type spillExtent struct {
	offset, size int64
	rows         int
	names        [2][]string
}

// spilledColumn is a vector as gob can take it.
type spilledColumn struct {
	Type                       vector.Type
	Longs                      []int64
	Doubles                    []float64
	Nulls                      []bool
	IDs, Offsets, EntryOffsets []uint32
	Text                       []byte
}

func (s *spillFile) write(rows rowSet) (extent spillExtent, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("spilling rows to disk: %w", err)
		}
	}()
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "spill"); err != nil {
			return extent, err
		}
	}
	extent = spillExtent{offset: s.size, rows: rows.keys.Rows, names: [2][]string{rows.keys.Names, rows.inputs.Names}}
	out := bufio.NewWriterSize(s.file, 32<<10)
	encoder := gob.NewEncoder(out)
	for _, v := range slices.Concat(rows.keys.Columns, rows.inputs.Columns) {
		column := spilledColumn{Type: v.Type, Longs: v.Longs, Doubles: v.Doubles, Nulls: v.Nulls, IDs: v.IDs, Offsets: v.Offsets}
		if v.Dict != nil {
			column.EntryOffsets, column.Text = v.Dict.Raw()
		}
		if err := encoder.Encode(&column); err != nil {
			return extent, err
		}
	}
	if err := out.Flush(); err != nil {
		return extent, err
	}
	s.size, err = s.file.Seek(0, io.SeekCurrent)
	extent.size = s.size - extent.offset
	return extent, err
}

func (s *spillFile) read(extent spillExtent) (rowSet, error) {
	decoder := gob.NewDecoder(io.NewSectionReader(s.file, extent.offset, extent.size))
	var tables [2]*vector.Table
	for i, names := range extent.names {
		tables[i] = &vector.Table{Rows: extent.rows}
		for _, name := range names {
			var column spilledColumn
			if err := decoder.Decode(&column); err != nil {
				return rowSet{}, fmt.Errorf("reading spilled rows: %w", err)
			}
			v := &vector.Vector{Type: column.Type, Longs: column.Longs, Doubles: column.Doubles, Nulls: column.Nulls, IDs: column.IDs, Offsets: column.Offsets}
			if !v.Type.Numeric() {
				v.Dict = vector.DictionaryOf(column.EntryOffsets, column.Text, false)
			}
			tables[i].Add(name, v)
		}
	}
	return rowSet{tables[0], tables[1]}, nil
}

func (s *spillFile) remove() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}
