package clause

import (
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/segments/vector"
)

// HavingSpecs reads having specs. Unlike filters they are never unknown, so
// "not" holds for a null.
var HavingSpecs = Registry[filter.Filter]{Noun: "having spec"}

func init() {
	HavingSpecs.Readers = Readers[filter.Filter]{
		"filter":      filterHaving,
		"greaterThan": greaterThanHaving,
		"lessThan":    lessThanHaving,
		"equalTo":     equalToHaving,
		"dimSelector": dimSelectorHaving,
		"and":         func(o *jsonobject.Object) filter.Filter { return filter.And{Filters: havingList(o)} },
		"or":          func(o *jsonobject.Object) filter.Filter { return filter.Or{Filters: havingList(o)} },
		"not":         notHaving,
		"always":      constantFilter(true),
	}
}

func havingList(o *jsonobject.Object) (specs []filter.Filter) {
	for _, spec := range o.Elements("havingSpecs") {
		specs = append(specs, HavingSpecs.Read(o, spec))
	}
	return specs
}

func notHaving(o *jsonobject.Object) filter.Filter {
	return filter.Not{Filter: HavingSpecs.ReadRequired(o, "havingSpec")}
}

func filterHaving(o *jsonobject.Object) filter.Filter {
	RefuseFlag(o, "finalize", false)
	return filter.Is{Filter: Filters.ReadRequired(o, "filter"), Value: true}
}

func columnIs(column string, test filter.Test, outcome bool) filter.Filter {
	return filter.Is{Filter: filter.Column{Name: column, Test: test}, Value: outcome}
}

func comparison(o *jsonobject.Object) (column string, value vector.Value) {
	return RequiredText(o, "aggregation"), number(o, o.Field("value"))
}

// greaterThanHaving asks what is not at most the value, since Druid puts NaN above every number.
func greaterThanHaving(o *jsonobject.Object) filter.Filter {
	column, value := comparison(o)
	if value.IsNull() {
		return filter.Constant{}
	}
	return columnIs(column, filter.Range{Upper: value}, false)
}

func lessThanHaving(o *jsonobject.Object) filter.Filter {
	column, value := comparison(o)
	if value.IsNull() {
		return filter.Constant{}
	}
	return columnIs(column, filter.Range{Upper: value, UpperOpen: true}, true)
}

func equalToHaving(o *jsonobject.Object) filter.Filter {
	column, value := comparison(o)
	if value.IsNull() {
		return columnIs(column, oneOf(value), true)
	}
	return columnIs(column, filter.Range{Lower: value, Upper: value}, true)
}

// dimSelectorHaving does not tell null from the empty string, and extracts nothing from null, as in Druid.
func dimSelectorHaving(o *jsonobject.Object) filter.Filter {
	input, value := filteredDimension(o), vector.StringValue(o.Text("value"))
	column, null := o.Text("dimension"), vector.Value{}
	if value.Text == "" {
		return filter.Or{Filters: []filter.Filter{columnIs(column, oneOf(null), true), filter.On(input, oneOf(value, null))}}
	}
	matches := filter.Is{Filter: filter.On(input, oneOf(value)), Value: true}
	return filter.And{Filters: []filter.Filter{columnIs(column, oneOf(null), false), matches}}
}
