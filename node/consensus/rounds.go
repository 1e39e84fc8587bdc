package consensus

import (
	"context"
	"sync"
)

// rounds lets callers share the runs of a function, one run at a time. A caller
// never gets the result of a run that began before it arrived, because that
// result might predate a write that the caller knows of.
type rounds struct {
	run func() (uint64, error)

	mu      sync.Mutex
	running bool
	next    *round
}

type round struct {
	done  chan struct{}
	value uint64
	err   error
}

func (r *rounds) join(ctx context.Context) (uint64, error) {
	r.mu.Lock()
	if r.next == nil {
		r.next = &round{done: make(chan struct{})}
	}
	mine := r.next
	if !r.running {
		r.running = true
		go r.drain()
	}
	r.mu.Unlock()
	select {
	case <-mine.done:
		return mine.value, mine.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (r *rounds) drain() {
	for {
		r.mu.Lock()
		current := r.next
		r.next, r.running = nil, current != nil
		r.mu.Unlock()
		if current == nil {
			return
		}
		current.value, current.err = r.run()
		close(current.done)
	}
}
