package clause

import (
	"maps"
	"slices"

	"github.com/hengedb/henge/query/extract"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
)

var inlineLookups = Registry[extract.Lookup]{Noun: "lookup", Readers: Readers[extract.Lookup]{"map": mapLookup}}

// mapLookup leaves out a key whose value is null, which means the same.
func mapLookup(o *jsonobject.Object) (lookup extract.Lookup) {
	o.Accept("isOneToOne")
	o.Require("map")
	table, entries := o.Field("map").Object(), map[string]string{}
	for key, value := range table.Members() {
		if entries[key] = text(table, value); value.Kind() == 'n' {
			delete(entries, key)
		}
	}
	o.Fail(table.Err())
	lookup.Keys = slices.Sorted(maps.Keys(entries))
	for _, key := range lookup.Keys {
		lookup.Values = append(lookup.Values, entries[key])
	}
	return lookup
}

func inlineLookupExtraction(o *jsonobject.Object) extraction {
	return lookingUp(o, inlineLookups.ReadRequired(o, "lookup"))
}

func registeredLookupExtraction(o *jsonobject.Object) extraction {
	name := RequiredText(o, "lookup")
	if name == "" {
		o.Failf("lookup", problem.Invalid, "must name a lookup")
	}
	return lookingUp(o, extract.Lookup{Name: name})
}

func lookupDimension(o *jsonobject.Object) plan.Dimension {
	dimension, lookup := plainDimension(RequiredText(o, "dimension")), inlineLookups.Read(o, o.Field("lookup"))
	o.Read("outputName", &dimension.Name)
	if lookup.Name = o.Text("name"); (lookup.Name == "") == (o.Field("lookup") == nil) {
		o.Failf("lookup", problem.Invalid, "exactly one of lookup and name is required")
	}
	dimension.Expression = lookingUp(o, lookup).of(dimension.Column)
	return dimension
}

func lookingUp(o *jsonobject.Object, lookup extract.Lookup) extraction {
	o.Accept("injective", "optimize")
	lookup.Missing = extract.Missing{Retain: o.Bool("retainMissingValue", false), Replacement: spelledValue(o, o.Field("replaceMissingValueWith"))}
	if lookup.Missing.Retain && lookup.Missing.Replacement.Text != "" {
		o.Failf("replaceMissingValueWith", problem.Invalid, "cannot be set together with retainMissingValue")
	}
	return extracting(o, lookup)
}
