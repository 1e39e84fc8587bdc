package broker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/node/replica"
	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/exec"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

// part is one segment of a request.
type part struct {
	exec.Segment
	record *raftfsm.Segment
}

// gathered accounts for some parts: each is in exactly one of the partials, or is unreachable.
type gathered struct {
	partials    []*exec.Partial
	unreachable []part
	// cause is why some holder of the unreachable parts did not answer.
	cause error
	// err fails the query, and would on any replica.
	err error
}

func (g *gathered) add(other gathered) {
	g.partials = append(g.partials, other.partials...)
	g.unreachable = append(g.unreachable, other.unreachable...)
	g.cause, g.err = cmp.Or(g.cause, other.cause), cmp.Or(g.err, other.err)
}

// Fetch implements exec.Catalog.
func (s *Snapshot) Fetch(ctx context.Context, r *exec.Request) ([]*exec.Partial, error) {
	parts := make([]part, len(r.Segments))
	for i, segment := range r.Segments {
		record, live := s.state.Segment(segment.Number)
		if !live {
			return nil, fmt.Errorf("segment %d is not in the query's snapshot", segment.Number)
		}
		parts[i] = part{segment, record}
	}
	g := s.broker.gather(ctx, r, parts, nil)
	if g.err != nil || len(g.unreachable) == 0 {
		return g.partials, g.err
	}
	if g.cause != nil && problem.KindOf(g.cause) != problem.Unavailable {
		return nil, g.cause // The data was reached, so "unreachable" would mislead.
	}
	var missing []chrono.Interval
	for _, p := range g.unreachable {
		missing = append(missing, p.record.VisibleIntervals()...)
	}
	if !s.allowPartial {
		return nil, problem.New(problem.Unavailable, "no reachable node has %d of the segments of %q, in %s%s",
			len(g.unreachable), g.unreachable[0].record.DataSource, nameIntervals(chrono.Condense(missing)), because(g.cause))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.missing = chrono.Condense(append(missing, s.missing...))
	return g.partials, nil
}

func because(cause error) string {
	if cause == nil {
		return ""
	}
	return ": " + cause.Error()
}

// gather asks for the parts on holders other than those already tried.
func (b *Broker) gather(ctx context.Context, r *exec.Request, parts []part, tried []string) gathered {
	shares, unreachable := b.assign(parts, tried)
	all := gathered{unreachable: unreachable}
	if local, found := shares[b.cluster.ID()]; found && len(shares) == 1 {
		all.add(b.settle(ctx, r, b.ask(ctx, b.cluster.ID(), r, local), tried))
		return all
	}
	// Only a failure leaves shares running. Otherwise the context must live on, for the
	// merge builds on this node's partial result, which is bound to it.
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		if all.err != nil {
			cancel()
		}
	}()
	slow := make(chan struct{})
	markSlow := sync.OnceFunc(func() { close(slow) })
	if len(shares) == 1 {
		defer time.AfterFunc(slowAlone, markSlow).Stop()
	}
	start := time.Now()
	results := make(chan gathered, len(shares))
	for node, share := range shares {
		go func() { results <- b.askHedged(ctx, node, r, share, tried, slow) }()
	}
	for waiting := len(shares); waiting > 0 && all.err == nil; waiting-- {
		all.add(<-results)
		if took := time.Since(start); waiting == len(shares) && waiting > 1 {
			defer time.AfterFunc(max(minSlow, slowFactor*took)-took, markSlow).Stop()
		}
	}
	return all
}

// assign picks a holder for each part: this node, or else the one in the best standing that
// has been given the fewest rows.
func (b *Broker) assign(parts []part, tried []string) (shares map[string][]part, unreachable []part) {
	self := b.cluster.ID()
	selfUntried := !slices.Contains(tried, self)
	if selfUntried && len(parts) > 0 && !slices.ContainsFunc(parts, func(p part) bool { return !p.record.HeldBy(self) }) {
		return map[string][]part{self: parts}, nil
	}
	shares = map[string][]part{}
	standings := b.health.Standings()
	rows := map[string]int{}
	latest := b.cluster.State()
	for _, p := range parts {
		holders := p.record.Holders
		// Copies may have moved since the snapshot, which a long scan can be far behind.
		if len(tried) > 0 {
			if now, live := latest.Segment(p.Number); live {
				holders = slices.Concat(holders, now.Holders)
			}
		}
		best, bestStanding := "", replica.Standing(0)
		for _, node := range holders {
			standing, member := standings[node]
			if node == self && selfUntried {
				best = self
				break
			}
			if member && !slices.Contains(tried, node) &&
				(best == "" || cmp.Or(cmp.Compare(standing, bestStanding), cmp.Compare(rows[node], rows[best])) < 0) {
				best, bestStanding = node, standing
			}
		}
		if best == "" {
			unreachable = append(unreachable, p)
			continue
		}
		shares[best] = append(shares[best], p)
		rows[best] += p.record.Info.Rows
	}
	return shares, unreachable
}

// askHedged asks one holder, and the other replicas too if it is still working when slow
// closes. Whichever side accounts for all the parts first is used, and the other is dropped whole.
func (b *Broker) askHedged(ctx context.Context, node string, r *exec.Request, parts []part, tried []string, slow <-chan struct{}) gathered {
	if node == b.cluster.ID() {
		return b.settle(ctx, r, b.ask(ctx, node, r, parts), tried)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	first := make(chan answer, 1)
	go func() { first <- b.ask(ctx, node, r, parts) }()
	select {
	case a := <-first:
		return b.settle(ctx, r, a, tried)
	case <-slow:
	}
	backup := make(chan gathered, 1)
	go func() { backup <- b.gather(ctx, r, parts, append(slices.Clone(tried), node)) }()
	select {
	case a := <-first:
		if a.err == nil || !worthRetrying(ctx, a.err) {
			return b.settle(ctx, r, a, tried)
		}
		b.health.Failed(node)
		g := <-backup
		g.cause = cmp.Or(g.cause, a.err)
		return g
	case g := <-backup:
		if g.err != nil || len(g.unreachable) > 0 {
			return b.settle(ctx, r, <-first, tried)
		}
		b.health.Failed(node)
		return g
	}
}

// settle takes what a holder answered, and asks the others for the rest.
func (b *Broker) settle(ctx context.Context, r *exec.Request, a answer, tried []string) gathered {
	var g gathered
	switch {
	case a.err != nil && !worthRetrying(ctx, a.err):
		return gathered{err: cmp.Or(ctx.Err(), a.err)}
	case a.err != nil:
		b.health.Failed(a.node)
	case a.partial != nil:
		g.partials = append(g.partials, a.partial)
	}
	if len(a.uncovered) > 0 {
		g.add(b.gather(ctx, r, a.uncovered, append(slices.Clone(tried), a.node)))
		if len(g.unreachable) > 0 {
			g.cause = cmp.Or(g.cause, a.err)
		}
	}
	return g
}

// worthRetrying tells a holder's own trouble from a fault of the query.
func worthRetrying(ctx context.Context, err error) bool {
	switch problem.KindOf(err) {
	case problem.Unavailable, problem.Internal, problem.Overloaded, problem.Cancelled:
		return ctx.Err() == nil
	}
	return false
}
