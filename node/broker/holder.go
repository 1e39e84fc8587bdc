package broker

import (
	"context"
	"errors"
	"slices"

	"github.com/hengedb/henge/query/exec"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/store"
)

// answer is what one holder made of its parts.
type answer struct {
	node      string
	partial   *exec.Partial // nil if it covers nothing
	uncovered []part
	err       error
}

func (b *Broker) ask(ctx context.Context, node string, r *exec.Request, parts []part) answer {
	listed, files := make([]exec.Segment, len(parts)), make([]store.FileID, len(parts))
	for i, p := range parts {
		listed[i], files[i] = p.Segment, p.record.File
	}
	a := answer{node: node}
	var covered []uint64
	if node == b.cluster.ID() {
		a.partial, covered, a.err = b.run(ctx, r.With(listed), files)
	} else {
		a.partial, covered, a.err = b.call(ctx, node, r.With(listed), files)
	}
	if len(covered) < len(parts) {
		slices.Sort(covered)
		a.uncovered = slices.DeleteFunc(slices.Clone(parts), func(p part) bool {
			_, found := slices.BinarySearch(covered, p.Number)
			return found
		})
	}
	return a
}

// run runs a request on those of its files that this node has undamaged, and returns the
// numbers of the segments that the result covers.
func (b *Broker) run(ctx context.Context, r *exec.Request, files []store.FileID) (*exec.Partial, []uint64, error) {
	present := make([]exec.Segment, 0, len(files))
	handles := make([]*store.Handle, 0, len(files))
	open := make([]*segments.Segment, 0, len(files))
	defer func() {
		for _, handle := range handles {
			handle.Release()
		}
	}()
	for i, file := range files {
		handle, err := b.store.Acquire(file)
		if errors.Is(err, store.ErrMissing) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		present, handles, open = append(present, r.Segments[i]), append(handles, handle), append(open, handle.Segment)
	}
	for len(present) > 0 {
		partial, err := b.Engine.Run(ctx, r.With(present), open)
		if err == nil {
			covered := make([]uint64, len(present))
			for i, segment := range present {
				covered[i] = segment.Number
			}
			return partial, covered, nil
		}
		i := store.SetAsideDamaged(err, handles)
		if i < 0 {
			return nil, nil, err
		}
		handles[i].Release()
		present, handles, open = slices.Delete(present, i, i+1), slices.Delete(handles, i, i+1), slices.Delete(open, i, i+1)
	}
	return nil, nil, nil
}
