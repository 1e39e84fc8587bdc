package expr

import (
	"strings"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/segments/vector"
)

var lookupFunctions = []function{{name: "lookup", least: 2, most: 3, build: buildLookup}}

// lookupName returns the name in a call of lookup.
func (e *Expr) lookupName() (string, bool) {
	if e.Kind != Call || !strings.EqualFold(e.Name, "lookup") || len(e.Args) < 2 {
		return "", false
	}
	name := e.Args[1]
	return name.Value.Text, name.Kind == Literal && name.Value.Type == vector.String
}

func buildLookup(s *site) node {
	name, ok := s.syntax.lookupName()
	if !ok {
		fail(problem.Invalid, "lookup needs the lookup's name as a string literal")
	}
	lookup := scope.Of(s.ctx).Lookup(name)
	if lookup == nil {
		fail(problem.Invalid, "there is no lookup named %.*q", maxQuoted, name)
	}
	return s.call(func(w *workspace, n int, args []*value) *value {
		out := w.allNull(vector.String, n)
		for i, key := range args[0].texts {
			if found, ok := lookup.Entries[key]; ok && !args[0].null(i) {
				out.set(i, vector.StringValue(found))
			} else if len(args) > 2 {
				out.set(i, args[2].at(i))
			}
		}
		return out
	}, asString)
}
