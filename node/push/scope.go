package push

import (
	"cmp"
	"context"
	"sync"

	"github.com/hengedb/henge/ingest"
	"github.com/hengedb/henge/ingest/spec"
	"github.com/hengedb/henge/query/scope"
)

// parse reads a push with every lookup that was stored before it came. That takes a read index,
// which only a schema that uses a lookup pays for.
func (s *Service) parse(ctx context.Context, schema *spec.Schema, input ingest.Push) (*ingest.Rows, error) {
	var readErr error
	current := sync.OnceValue(func() scope.Scope {
		state, err := s.cluster.Current(ctx)
		if readErr = err; err != nil {
			return scope.Scope{}
		}
		return state.Scope(s.javaScript)
	})
	scoped := scope.With(ctx, scope.Scope{JavaScript: s.javaScript, Lookups: func(name string) *scope.Lookup { return current().Lookup(name) }})
	if err := schema.CheckScope(scoped); err != nil {
		return nil, cmp.Or(readErr, err)
	}
	return ingest.ParsePush(scoped, schema, input)
}
