package join_test

import (
	"slices"
	"testing"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/join"
	"github.com/hengedb/henge/query/plan"
)

func TestConditionsOnTheLeftComeBeforeTheJoin(t *testing.T) {
	on := func(name string) filter.Filter { return filter.Column{Name: name, Test: filter.In{}} }
	alias := func(name, column string) cursor.Virtual {
		return cursor.Virtual{Name: name, Expression: &expr.Expr{Kind: expr.Identifier, Name: column}}
	}
	before, after := join.SplitFilter(&plan.Query{
		Joins:   []plan.Join{{Prefix: "r."}},
		Virtual: []cursor.Virtual{alias("ofLeft", "a"), alias("ofRight", "r.a")},
		Filter: filter.And{Filters: []filter.Filter{
			on("a"), on("ofRight"), filter.And{Filters: []filter.Filter{on("r.a"), on("ofLeft")}}, filter.Or{Filters: []filter.Filter{on("b"), on("r.b")}},
		}},
	})
	if early, late := before.Reads(nil), after.Reads(nil); !slices.Equal(early, []string{"a", "ofLeft"}) || !slices.Equal(late, []string{"ofRight", "r.a", "b", "r.b"}) {
		t.Errorf("before: %v; after: %v", early, late)
	}
}
