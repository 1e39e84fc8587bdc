package exec

import (
	"container/heap"
	"context"
	"maps"
	"slices"

	"github.com/hengedb/henge/query/plan"
)

// scanMerge merges the pages of a scan as they are needed, so that it holds a
// few at a time. Every request says where to resume in each segment, so any
// replica can answer it.
type scanMerge struct {
	request      *Request
	catalog      Catalog
	segments     map[uint64]*Segment // with Resume past the rows that were taken
	runs         map[*scanRun]bool
	heads        scanHeads
	skip, wanted int64
}

// scanRun is one partial result. The rows that follow it come after all of its
// own, but may come before any other run's.
type scanRun struct {
	unfinished []uint64
	pieces     int // not yet drained
}

// scanHead is what is left of a piece.
type scanHead struct {
	*scanPiece
	run  *scanRun
	next int
}

func (h *scanHead) key() scanKey { return h.Keys[h.next] }

type scanHeads []*scanHead

func (h scanHeads) Len() int           { return len(h) }
func (h scanHeads) Less(i, j int) bool { return h[i].key().compare(h[j].key()) < 0 }
func (h scanHeads) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *scanHeads) Push(head any)     { *h = append(*h, head.(*scanHead)) }

func (h *scanHeads) Pop() any {
	head := (*h)[len(*h)-1]
	*h = slices.Delete(*h, len(*h)-1, len(*h))
	return head
}

func mergeScan(ctx context.Context, r *Request, catalog Catalog, emit func(*Page) error) error {
	const unlimited = 1 << 61
	scan := r.Query.Scan
	m := &scanMerge{
		request: r, catalog: catalog, segments: make(map[uint64]*Segment, len(r.Segments)), runs: map[*scanRun]bool{},
		skip: min(scan.Offset, unlimited), wanted: unlimited,
	}
	if scan.Limit > 0 {
		m.wanted = min(scan.Limit, unlimited)
	}
	for _, segment := range r.Segments {
		m.segments[segment.Number] = &segment
	}
	err := m.fetch(ctx, slices.Collect(maps.Keys(m.segments)))
	for err == nil && len(m.heads) > 0 && m.wanted > 0 {
		head := heap.Pop(&m.heads).(*scanHead)
		if err := m.take(head, emit); err != nil {
			return err
		}
		if head.next < len(head.Keys) {
			heap.Push(&m.heads, head)
		} else if head.run.pieces--; head.run.pieces == 0 && m.wanted > 0 {
			delete(m.runs, head.run)
			err = m.fetch(ctx, head.run.unfinished)
		}
	}
	return err
}

// take emits a head's rows up to the next row of any other.
func (m *scanMerge) take(head *scanHead, emit func(*Page) error) error {
	from, count := head.next, len(head.Keys)-head.next
	if len(m.heads) > 0 {
		count, _ = slices.BinarySearchFunc(head.Keys[from:], m.heads[0].key(), scanKey.compare)
	}
	head.next += count
	segment, lastRow := m.segments[head.Segment], int(head.Keys[head.next-1].Row)
	if segment.Resume = lastRow + 1; m.request.Query.Scan.Order == plan.Descending {
		segment.Resume = head.SegmentRows + lastRow
	}
	skipped := min(m.skip, int64(count))
	kept := min(m.wanted, int64(count)-skipped)
	m.skip, m.wanted = m.skip-skipped, m.wanted-kept
	if kept == 0 {
		return nil
	}
	return emit(&Page{Rows: head.Rows, From: from + int(skipped), To: from + int(skipped+kept), Segment: segment.Name})
}

func (m *scanMerge) fetch(ctx context.Context, numbers []uint64) error {
	if len(numbers) == 0 {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(m.runs) >= maxScanRuns {
		// Requests split among replicas again and again: start over from where each segment is.
		for run := range m.runs {
			numbers = append(numbers, run.unfinished...)
		}
		for _, head := range m.heads {
			numbers = append(numbers, head.Segment)
		}
		m.runs, m.heads = map[*scanRun]bool{}, nil
	}
	slices.Sort(numbers)
	request := m.request.With(nil)
	request.MaxRows = int(min(scanPageRows, m.skip+m.wanted))
	for _, number := range slices.Compact(numbers) {
		request.Segments = append(request.Segments, *m.segments[number])
	}
	partials, err := m.catalog.Fetch(ctx, request)
	if err != nil {
		return err
	}
	for _, partial := range partials {
		run := &scanRun{unfinished: partial.content.Unfinished, pieces: len(partial.content.Pieces)}
		for _, piece := range partial.content.Pieces {
			m.runs[run] = true
			heap.Push(&m.heads, &scanHead{scanPiece: piece, run: run})
		}
	}
	return nil
}
