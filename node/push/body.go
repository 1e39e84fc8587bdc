package push

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/semaphore"

	"github.com/hengedb/henge/query/problem"
)

var (
	errTooLarge = problem.New(problem.TooLarge, "the body is larger than the %d MiB that one push may be; split it, or load it with a task", MaxBodyBytes>>20)
	errNoMemory = problem.New(problem.Overloaded, "this node is holding as many pushes as it can; try again shortly")
)

// body is a request's bytes, and their share of the node's memory for pushes.
type body struct {
	data   []byte
	budget *semaphore.Weighted
	held   int64
}

// readBody takes a length of -1 to be unknown. The caller releases the body.
func readBody(ctx context.Context, budget *semaphore.Weighted, r io.Reader, length int64) (*body, error) {
	if length > MaxBodyBytes {
		return nil, errTooLarge
	}
	b := &body{budget: budget, held: max(length, minHeldBytes)}
	if !budget.TryAcquire(b.held) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if budget.Acquire(ctx, b.held) != nil {
			return nil, errNoMemory
		}
	}
	var err error
	if length >= 0 {
		b.data = make([]byte, length)
		_, err = io.ReadFull(r, b.data)
	} else {
		err = b.readToEnd(r)
	}
	if err == nil {
		return b, nil
	}
	b.release()
	if _, explained := errors.AsType[*problem.Error](err); !explained {
		err = problem.New(problem.Invalid, "the body could not be read: %w", err)
	}
	return nil, err
}

func (b *body) readToEnd(r io.Reader) error {
	b.data = make([]byte, 0, b.held)
	for {
		n, err := r.Read(b.data[len(b.data):cap(b.data)])
		b.data = b.data[:len(b.data)+n]
		switch {
		case len(b.data) > MaxBodyBytes:
			return errTooLarge
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case len(b.data) == cap(b.data):
			// Waiting here, while holding memory, could deadlock with other growing bodies.
			more := min(b.held, MaxBodyBytes+1-b.held)
			if !b.budget.TryAcquire(more) {
				return errNoMemory
			}
			b.held += more
			b.data = append(make([]byte, 0, b.held), b.data...)
		}
	}
}

func (b *body) release() { b.budget.Release(b.held) }
