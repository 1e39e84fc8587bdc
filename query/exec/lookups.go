package exec

import (
	"context"
	"slices"

	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
)

// LookupVersion names a lookup that a plan reads, as the node that was asked has it.
type LookupVersion struct {
	Name    string
	Version uint64
}

// checkPlan checks a plan, and returns the lookups that binding it asked for.
func checkPlan(ctx context.Context, q *plan.Query) ([]LookupVersion, error) {
	var used []LookupVersion
	given := scope.Of(ctx)
	noting := given
	noting.Lookups = func(name string) *scope.Lookup {
		lookup := given.Lookup(name)
		if lookup != nil && !slices.Contains(used, LookupVersion{name, lookup.Version}) {
			used = append(used, LookupVersion{name, lookup.Version})
		}
		return lookup
	}
	err := q.Check(scope.With(ctx, noting))
	return used, err
}

// withLookups narrows the scope to a request's lookups, so that no node answers
// from another version and no cached result depends on one that its key lacks.
func withLookups(ctx context.Context, wanted []LookupVersion) (context.Context, error) {
	narrowed, held := scope.Of(ctx), make(map[string]*scope.Lookup, len(wanted))
	for _, want := range wanted {
		lookup := narrowed.Lookup(want.Name)
		if lookup == nil || lookup.Version != want.Version {
			return nil, problem.New(problem.Unavailable, "this node lacks version %d of the lookup %q", want.Version, want.Name)
		}
		held[want.Name] = lookup
	}
	narrowed.Lookups = func(name string) *scope.Lookup { return held[name] }
	return scope.With(ctx, narrowed), nil
}
