package clause

import (
	"strings"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/jsonobject"
)

// DataSources reads the name of the table to query.
var DataSources = Registry[string]{
	Noun:      "data source",
	Default:   "table",
	Shorthand: func(name string) string { return name },
	Readers: Readers[string]{
		"table": func(o *jsonobject.Object) string { return RequiredText(o, "name") },
	},
	Lacking: []string{"query", "union", "join", "lookup", "inline", "globalTable", "unnest", "filter", "restrict"},
}

var segmentSpecs = Registry[[]chrono.Interval]{
	Noun:    "intervals",
	Default: "intervals",
	Readers: Readers[[]chrono.Interval]{"intervals": intervalList},
	Lacking: []string{"segments"},
}

// Intervals reads a query's intervals, as they were given, in any of Druid's forms.
func Intervals(o *jsonobject.Object) []chrono.Interval {
	if spec := o.Field("intervals"); spec.Kind() == '{' {
		return segmentSpecs.Read(o, spec)
	}
	return intervalList(o)
}

// intervalList reads a list of intervals, or one string with commas between them.
func intervalList(o *jsonobject.Object) (intervals []chrono.Interval) {
	add := func(v *jsonobject.Value, spelled string) {
		if o.Err() == nil {
			interval, err := chrono.ParseInterval(strings.TrimSpace(spelled))
			o.Fail(v.Wrap(err))
			intervals = append(intervals, interval)
		}
	}
	o.Require("intervals")
	if v := o.Field("intervals"); v.Kind() == '"' {
		for spelled := range strings.SplitSeq(text(o, v), ",") {
			add(v, spelled)
		}
		return intervals
	}
	for _, element := range o.Elements("intervals") {
		add(element, text(o, element))
	}
	return intervals
}
