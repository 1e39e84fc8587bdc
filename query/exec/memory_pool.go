package exec

import (
	"context"
	"sync"

	"github.com/hengedb/henge/query/problem"
)

// MemoryPool bounds what all of a node's queries hold together. When it overflows, the query
// that holds the most is stopped, so a small one never pays for large ones.
type MemoryPool struct {
	limit int

	mu       sync.Mutex
	used     int
	accounts map[*account]bool
}

// account is one query's share of a pool, guarded by the pool's lock.
type account struct {
	pool    *MemoryPool
	held    int
	stop    context.CancelCauseFunc
	stopped error
}

type accountKey struct{}

// NewMemoryPool returns a pool of that many bytes.
func NewMemoryPool(limit int) *MemoryPool {
	return &MemoryPool{limit: limit, accounts: map[*account]bool{}}
}

// Open returns the context for one query's work. If the pool stops the query, the context's
// cause says why. release gives back all that the query holds.
func (p *MemoryPool) Open(ctx context.Context) (work context.Context, release func()) {
	a := &account{pool: p}
	ctx, a.stop = context.WithCancelCause(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.accounts[a] = true
	return context.WithValue(ctx, accountKey{}, a), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.close(a, context.Canceled)
	}
}

func (p *MemoryPool) close(a *account, cause error) {
	if a.stopped == nil {
		p.used, a.stopped = p.used-a.held, cause
		delete(p.accounts, a)
		a.stop(cause)
	}
}

// Charge adds bytes, which may be negative, to what the query of ctx holds in its pool, if it has one.
func Charge(ctx context.Context, bytes int) error {
	a, pooled := ctx.Value(accountKey{}).(*account)
	if !pooled || bytes == 0 {
		return nil
	}
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if a.stopped == nil {
		a.held, p.used = a.held+bytes, p.used+bytes
	}
	for p.used > p.limit {
		largest := a
		for other := range p.accounts {
			if largest.stopped != nil || other.held > largest.held {
				largest = other
			}
		}
		if largest.held > p.limit {
			p.close(largest, problem.New(problem.ResourceLimit, "the query needs more than the %d MiB of memory that a node has for all its queries", p.limit>>20))
		} else {
			p.close(largest, problem.New(problem.Overloaded, "a node's queries need more than their %d MiB of memory, and this was the largest; try it again shortly", p.limit>>20))
		}
	}
	return a.stopped
}
