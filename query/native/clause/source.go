package clause

import (
	"strings"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/jsonobject"
)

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
