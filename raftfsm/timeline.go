package raftfsm

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/hengedb/henge/query/chrono"
)

// timeline indexes a datasource's live segments by time. Chunks of different granularities
// overlap, so they are ordered by width class first. Within a class, those that overlap an
// interval start at most one class width before it, which makes a search a range scan.
type timeline struct {
	segments tree[*Segment]
	// classes has a bit for each width class that has been used.
	classes uint64
}

func newTimeline() timeline {
	return timeline{segments: newTree(func(a, b *Segment) bool {
		if a.Chunk == b.Chunk {
			return a.Number < b.Number
		}
		return cmp.Or(cmp.Compare(widthClass(a.Chunk), widthClass(b.Chunk)), compareChunks(a.Chunk, b.Chunk)) < 0
	})}
}

// widthClass is c for a width in [2^c, 2^(c+1)).
func widthClass(chunk chrono.Interval) int { return bits.Len64(uint64(chunk.End-chunk.Start)) - 1 }

func compareChunks(a, b chrono.Interval) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
}

func (t *timeline) put(generation uint64, g *Segment) {
	t.classes |= 1 << widthClass(g.Chunk)
	t.segments.set(generation, g)
}

func (t *timeline) appendOverlapping(found []*Segment, interval chrono.Interval) []*Segment {
	for classes := t.classes; classes != 0; classes &= classes - 1 {
		class := bits.TrailingZeros64(classes)
		from := int64(math.MinInt64)
		if class < 62 && interval.Start > from+2<<class {
			from = interval.Start - 2<<class
		}
		for g := range t.segments.from(&Segment{Chunk: chrono.Interval{Start: from, End: from + 1<<class}}) {
			if widthClass(g.Chunk) != class || g.Chunk.Start >= interval.End {
				break
			}
			if g.Chunk.End > interval.Start {
				found = append(found, g)
			}
		}
	}
	return found
}

// Overlapping lists the live segments whose chunk overlaps any of the intervals, by chunk and number.
func (s *State) Overlapping(dataSource string, intervals []chrono.Interval) []*Segment {
	d, known := s.dataSource(dataSource)
	if !known {
		return nil
	}
	var found []*Segment
	for _, interval := range intervals {
		if !interval.Empty() {
			found = d.timeline.appendOverlapping(found, interval)
		}
	}
	if len(intervals) > 1 || bits.OnesCount64(d.timeline.classes) > 1 {
		slices.SortFunc(found, func(a, b *Segment) int {
			return cmp.Or(compareChunks(a.Chunk, b.Chunk), cmp.Compare(a.Number, b.Number))
		})
		found = slices.Compact(found)
	}
	return found
}

// Chunks yields the live segments of each chunk of each datasource, by number. The slice
// is reused for the next chunk.
func (s *State) Chunks() iter.Seq[[]*Segment] {
	return func(yield func([]*Segment) bool) {
		var chunk []*Segment
		for d := range s.dataSources.all() {
			for g := range d.timeline.segments.all() {
				if len(chunk) > 0 && (chunk[0].Chunk != g.Chunk || chunk[0].DataSource != g.DataSource) {
					if !yield(chunk) {
						return
					}
					chunk = chunk[:0]
				}
				chunk = append(chunk, g)
			}
		}
		if len(chunk) > 0 {
			yield(chunk)
		}
	}
}
