package peer

import (
	"context"
	"sync"
)

// gate counts running requests, and admits no more once it is shut.
type gate struct {
	mu      sync.RWMutex
	closed  bool
	running sync.WaitGroup
}

// enter reports whether the request may run. If so, leave must follow.
func (g *gate) enter() bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if !g.closed {
		g.running.Add(1)
	}
	return !g.closed
}

func (g *gate) leave() { g.running.Done() }

// shut waits until the running requests have left, or ctx ends.
func (g *gate) shut(ctx context.Context) {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	empty := make(chan struct{})
	go func() {
		g.running.Wait()
		close(empty)
	}()
	select {
	case <-empty:
	case <-ctx.Done():
	}
}
