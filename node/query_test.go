package node

import (
	"context"
	"maps"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hengedb/henge/query/problem"
)

// spread leaves the first day on the last two nodes, and the second on the first node and another.
func spread(t *testing.T) []*testNode {
	nodes := startCluster(t, 3, 0)
	nodes[1].tap.call.Store(new(callHook(func(_ context.Context, node, _, _ string) error {
		if node == nodes[0].cluster.ID() {
			return problem.New(problem.Unavailable, "not there")
		}
		return nil
	})))
	for range 6 {
		nodes[1].push("", rowsAt("remote", 0))
	}
	nodes[0].push("", rowsAt("local", 24))
	return nodes
}

func TestEachHolderIsAskedOnceAndASlowOrFailingOneIsReplaced(t *testing.T) {
	nodes := spread(t)
	troubles := []func(context.Context) error{
		func(context.Context) error { return nil },
		func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
		func(context.Context) error { return problem.New(problem.Internal, "out of order") },
	}
	for i, trouble := range troubles {
		var calls atomic.Int32
		nodes[0].tap.call.Store(new(callHook(func(ctx context.Context, _, _, _ string) error {
			if calls.Add(1) == 1 {
				return trouble(ctx)
			}
			return nil
		})))
		wantTotals(t, totals{"remote": 6, "local": 1}, nodes[0])
		// One for each of the two holders, and at most one more for each if it is slow.
		if calls.Load() > 4 {
			t.Errorf("case %d took %d requests", i, calls.Load())
		}
	}
}

func TestUnreachableSegmentsAreNamed(t *testing.T) {
	nodes := spread(t)
	const firstDay = "1970-01-01T00:00:00.000Z/1970-01-02T00:00:00.000Z"
	failWith := func(kind problem.Kind) {
		nodes[0].tap.call.Store(new(callHook(func(context.Context, string, string, string) error { return problem.New(kind, "no") })))
	}
	failWith(problem.Unavailable)
	if _, _, err := nodes[0].query(false); problem.KindOf(err) != problem.Unavailable || !strings.Contains(err.Error(), firstDay) {
		t.Errorf("the query gave %v", err)
	}
	if got, missing, err := nodes[0].query(true); err != nil || missing != firstDay || !maps.Equal(got, totals{"local": 1}) {
		t.Errorf("the partial query gave %v without %q, %v", got, missing, err)
	}
	failWith(problem.ResourceLimit)
	if _, _, err := nodes[0].query(true); problem.KindOf(err) != problem.ResourceLimit {
		t.Errorf("a query that is too large for its holders gave %v", err)
	}
}
