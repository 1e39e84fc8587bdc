package ingest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hengedb/henge/query/chrono"
)

// scatteredRows holds parcels that span many chunks, until each chunk has enough
// rows to be worth an append. A few rows cost nearly as much as a hundred.
type scatteredRows struct {
	buffer
	byChunk map[chrono.Interval][]uint32
}

func (w *writer) addScattered(p *parcel) error {
	s, limit := &w.scattered, w.budget/8
	if s.size > limit || !s.accepts(p.rowSet, limit) {
		if err := w.sortScattered(); err != nil {
			return err
		}
	}
	if s.byChunk == nil {
		s.byChunk = map[chrono.Interval][]uint32{}
	}
	for _, r := range p.runs {
		rows := s.byChunk[r.chunk]
		for row := r.from; row < r.to; row++ {
			rows = append(rows, uint32(s.len()+row))
		}
		s.byChunk[r.chunk] = rows
	}
	s.append(p.rowSet)
	return nil
}

// sortScattered deals the scattered rows out to their chunks.
func (w *writer) sortScattered() error {
	s := w.scattered
	if s.len() == 0 {
		return nil
	}
	w.scattered = scatteredRows{}
	all := s.rows()
	for _, interval := range slices.SortedFunc(maps.Keys(s.byChunk), func(a, b chrono.Interval) int { return cmp.Compare(a.Start, b.Start) }) {
		rows := s.byChunk[interval]
		if err := w.addToChunk(w.chunks[interval], rowSet{all.keys.Take(rows), all.inputs.Take(rows)}); err != nil {
			return err
		}
	}
	return nil
}
