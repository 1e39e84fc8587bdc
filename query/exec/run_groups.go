package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/segments"
)

// stepQueue hands out the steps of parts. A worker stays on one segment for as
// long as it can, since it has translated that segment's dictionaries, and joins
// another worker's only when no segment is untouched.
type stepQueue struct {
	mu        sync.Mutex
	untouched []*queuedPart // largest first
	started   []*queuedPart
}

type queuedPart struct {
	*part
	taken, finished int // steps
}

func newStepQueue(parts []*part) (queue *stepQueue, steps int) {
	queue = new(stepQueue)
	for _, p := range parts {
		queue.untouched, steps = append(queue.untouched, &queuedPart{part: p}), steps+len(p.steps)
	}
	slices.SortStableFunc(queue.untouched, func(a, b *queuedPart) int { return cmp.Compare(b.rows, a.rows) })
	return queue, steps
}

// next notes that a step of last, unless nil, is finished, and returns another or nil.
func (q *stepQueue) next(last *queuedPart) (*queuedPart, segments.RowRange) {
	q.mu.Lock()
	defer q.mu.Unlock()
	left := func(p *queuedPart) int { return len(p.steps) - p.taken }
	if last != nil {
		if last.finished++; last.finished == len(last.steps) && last.candidates != nil {
			last.candidates.Release()
		}
	}
	p := last
	if p == nil || left(p) == 0 {
		q.started = slices.DeleteFunc(q.started, func(p *queuedPart) bool { return left(p) == 0 })
		switch {
		case len(q.untouched) > 0:
			p, q.untouched = q.untouched[0], q.untouched[1:]
			q.started = append(q.started, p)
		case len(q.started) > 0:
			p = slices.MaxFunc(q.started, func(a, b *queuedPart) int { return cmp.Compare(left(a), left(b)) })
		default:
			return nil, segments.RowRange{}
		}
	}
	p.taken++
	return p, p.steps[p.taken-1]
}

// runGroups groups the matching rows of the segments, on every core.
func (e *Engine) runGroups(ctx context.Context, r *Request, open []*segments.Segment, b *budget) (*groups, error) {
	parts, err := newParts(r, open)
	if err != nil {
		return nil, err
	}
	queue, steps := newStepQueue(parts)
	var mu sync.Mutex
	var tables []*groups
	queryCtx := ctx // the tables outlive the workers
	err = e.parallel(ctx, steps, func(ctx context.Context) error {
		p, step := queue.next(nil)
		if p == nil {
			return nil
		}
		walker, err := newWalker(queryCtx, r.Query)
		if err != nil {
			return err
		}
		feed, err := newGroupFeed(r.Query.Group, walker.cursor, b)
		if err != nil {
			return err
		}
		add := func() error { return feed.add(ctx) }
		for ; p != nil; p, step = queue.next(p) {
			if err := e.step(ctx, p.source.Segment, func() error { return walker.walk(p.part, step, add) }); err != nil {
				return err
			}
			if err := feed.charge(); err != nil {
				return err
			}
		}
		mu.Lock()
		defer mu.Unlock()
		tables = append(tables, feed.groups)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(tables) == 0 {
		return newGroups(r.Query.Group, cursor.New(ctx, nil), b)
	}
	return e.mergeTables(ctx, tables)
}

// mergeTables merges the tables in pairs, the smaller into the larger, until one is left.
func (e *Engine) mergeTables(ctx context.Context, tables []*groups) (*groups, error) {
	for len(tables) > 1 {
		slices.SortFunc(tables, func(a, b *groups) int { return cmp.Compare(b.index.groups, a.index.groups) })
		kept := (len(tables) + 1) / 2
		pairs := make(chan int, kept)
		for i := range tables[kept:] {
			pairs <- i
		}
		close(pairs)
		err := e.parallel(ctx, len(pairs), func(ctx context.Context) error {
			for i := range pairs {
				tables[kept+i].release()
				if err := tables[i].merge(ctx, tables[kept+i].state()); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		tables = slices.Delete(tables, kept, len(tables))
	}
	return tables[0], nil
}
