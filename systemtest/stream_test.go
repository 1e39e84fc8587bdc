package systemtest

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// stream pushes in the background, so that a fault meets writes in flight. It has the ledger
// to itself until it is stopped.
type stream struct {
	ledger       *ledger
	acknowledged atomic.Int64
	stopping     atomic.Bool
	writers      sync.WaitGroup

	mu sync.Mutex
	// unanswered are the pushes whose outcome was not known at the stop.
	unanswered []batch
}

// startStream has a writer start at each node, and move to the next whenever a push fails.
func (l *ledger) startStream(all nodes) *stream {
	s := &stream{ledger: l}
	var clients []client
	for _, n := range all {
		clients = append(clients, n.client)
	}
	for first := range clients {
		s.writers.Go(func() { s.write(clients, first) })
	}
	l.t.Cleanup(s.stop)
	s.awaitProgress()
	return s
}

func (s *stream) write(clients []client, at int) {
	const pause = 30 * time.Millisecond
	for ; !s.stopping.Load(); time.Sleep(pause) {
		s.mu.Lock()
		b := s.ledger.batch(5, 2)
		s.mu.Unlock()
		r := clients[at].try(b.request)
		for ; !r.settled() && !s.stopping.Load(); r = clients[at].try(b.request) {
			at = (at + 1) % len(clients)
			time.Sleep(pause)
		}
		s.note(b, r)
	}
}

func (s *stream) note(b batch, r response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.status == http.StatusOK:
		s.ledger.record(b)
		s.acknowledged.Add(1)
	case r.settled():
		s.ledger.t.Errorf("push %s got %s", b.key, r)
	default:
		s.unanswered = append(s.unanswered, b)
	}
}

func (s *stream) awaitProgress() {
	s.ledger.t.Helper()
	goal := s.acknowledged.Load() + 10
	eventually(s.ledger.t, "more pushes are acknowledged", func() bool { return s.acknowledged.Load() >= goal })
}

func (s *stream) stop() {
	s.stopping.Store(true)
	s.writers.Wait()
}

// finish stops the stream, and sees its unanswered pushes through.
func (s *stream) finish(n *node) {
	s.ledger.t.Helper()
	s.stop()
	for _, b := range s.unanswered {
		s.ledger.push(n, b)
	}
}
