package extract

import (
	"context"
	"slices"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/segments/vector"
)

// Lookup translates values by the scope's lookup of some name or, without a
// name, by a table of its own. Null is in no table.
type Lookup struct {
	Name         string
	Keys, Values []string // in the order of the keys
	Missing      Missing
}

// Bind implements Function.
func (f Lookup) Bind(ctx context.Context) (Mapper, error) {
	find := f.search
	if f.Name != "" {
		lookup := scope.Of(ctx).Lookup(f.Name)
		if lookup == nil {
			return nil, problem.New(problem.Invalid, "there is no lookup named %.*q", maxQuoted, f.Name)
		}
		find = func(key string) (string, bool) {
			value, found := lookup.Entries[key]
			return value, found
		}
	}
	return func(v vector.Value) (vector.Value, error) {
		v = v.Cast(vector.String)
		if value, found := find(v.Text); found && !v.IsNull() {
			return vector.StringValue(value), nil
		}
		return f.Missing.of(v), nil
	}, nil
}

func (f Lookup) search(key string) (string, bool) {
	if i, found := slices.BinarySearch(f.Keys, key); found {
		return f.Values[i], true
	}
	return "", false
}
