package running

import (
	"context"
	"slices"
	"sync"

	"github.com/hengedb/henge/query/problem"
)

// gate lets some work run, and queues more by priority and then by arrival.
type gate struct {
	places, queueLength int

	mu      sync.Mutex
	running int
	waiting []*waiter
}

type waiter struct {
	priority int
	admitted chan struct{}
}

// enter waits for a place. Unless it fails, leave must follow.
func (g *gate) enter(ctx context.Context, priority int) error {
	w, err := g.join(priority)
	if w == nil {
		return err
	}
	select {
	case <-w.admitted:
		return nil
	case <-ctx.Done():
	}
	if !g.withdraw(w) {
		g.leave()
	}
	return ctx.Err()
}

// join returns no waiter if there is nothing to wait for.
func (g *gate) join(priority int) (*waiter, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.running < g.places {
		g.running++
		return nil, nil
	}
	if len(g.waiting) >= g.queueLength {
		return nil, problem.New(problem.Overloaded, "a node is running %d queries, and %d more are waiting; try again shortly", g.places, g.queueLength)
	}
	at := len(g.waiting)
	for at > 0 && g.waiting[at-1].priority < priority {
		at--
	}
	w := &waiter{priority: priority, admitted: make(chan struct{})}
	g.waiting = slices.Insert(g.waiting, at, w)
	return w, nil
}

// withdraw reports whether w was still waiting.
func (g *gate) withdraw(w *waiter) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	at := slices.Index(g.waiting, w)
	if at >= 0 {
		g.waiting = slices.Delete(g.waiting, at, at+1)
	}
	return at >= 0
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.waiting) == 0 {
		g.running--
		return
	}
	close(g.waiting[0].admitted)
	g.waiting = slices.Delete(g.waiting, 0, 1)
}
