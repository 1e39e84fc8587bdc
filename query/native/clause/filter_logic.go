package clause

import (
	"reflect"

	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
)

func constantFilter(value bool) func(*jsonobject.Object) filter.Filter {
	return func(*jsonobject.Object) filter.Filter { return filter.Constant{Value: value} }
}

func notFilter(o *jsonobject.Object) filter.Filter {
	return filter.Not{Filter: Filters.ReadRequired(o, "field")}
}

func isFilter(value bool) func(*jsonobject.Object) filter.Filter {
	return func(o *jsonobject.Object) filter.Filter {
		return filter.Is{Filter: Filters.ReadRequired(o, "field"), Value: value}
	}
}

func andFilter(o *jsonobject.Object) filter.Filter {
	parts := junctionFields(o)
	if len(parts) == 1 {
		return parts[0]
	}
	return filter.And{Filters: parts}
}

// orFilter joins the lists of values for each column, since older clients
// spell "in" as an "or" of thousands of selectors.
func orFilter(o *jsonobject.Object) filter.Filter {
	var parts []filter.Filter
	listAt := map[string]int{}
	for _, part := range junctionFields(o) {
		if input, list, isList := asList(part); isList {
			key := input.String()
			if at, listed := listAt[key]; listed {
				// Extraction functions that differ can print alike.
				if same, earlier, _ := asList(parts[at]); reflect.DeepEqual(same, input) {
					parts[at] = filter.On(input, oneOf(append(earlier.Values, list.Values...)...))
					continue
				}
			}
			listAt[key] = len(parts)
		}
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return filter.Or{Filters: parts}
}

func asList(f filter.Filter) (input *expr.Expr, list filter.In, ok bool) {
	switch leaf := f.(type) {
	case filter.Column:
		input = &expr.Expr{Kind: expr.Identifier, Name: leaf.Name}
		list, ok = leaf.Test.(filter.In)
	case filter.Computed:
		input = leaf.Expression
		list, ok = leaf.Test.(filter.In)
	}
	return input, list, ok
}

// junctionFields skips nulls, as Druid does.
func junctionFields(o *jsonobject.Object) (parts []filter.Filter) {
	o.Require("fields")
	for _, field := range o.Elements("fields") {
		if field.Kind() != 'n' {
			parts = append(parts, Filters.Read(o, field))
		}
	}
	if len(parts) == 0 {
		o.Failf("fields", problem.Invalid, "at least one filter is required")
	}
	return parts
}
