package native

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/native/clause"
	"github.com/hengedb/henge/query/native/response"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/vector"
)

var selectDimensions = clause.Registry[response.Renamed]{
	Noun:      "select dimension",
	Default:   "default",
	Shorthand: func(name string) response.Renamed { return response.Renamed{Name: name, Column: name} },
	Readers: clause.Readers[response.Renamed]{
		"default": func(o *jsonobject.Object) response.Renamed {
			column := clause.RequiredText(o, "dimension")
			return response.Renamed{Name: cmp.Or(o.Text("outputName"), column), Column: column}
		},
	},
	Lacking: []string{"extraction", "lookup", "listFiltered", "regexFiltered", "prefixFiltered"},
}

func readSelect(r *request) {
	o := r.body
	r.readRows()
	scan := &plan.Scan{Order: plan.Ascending, Paged: true}
	if o.Bool("descending", false) {
		scan.Order = plan.Descending
	}
	readPagingSpec(o, scan)
	shape := response.Selection{Descending: scan.Order == plan.Descending, After: scan.After}
	for _, spec := range clause.Columns(o, "dimensions") {
		shape.Dimensions = append(shape.Dimensions, selectDimensions.Read(o, spec))
	}
	for _, name := range clause.Texts(o, clause.Columns(o, "metrics")) {
		shape.Metrics = append(shape.Metrics, response.Renamed{Name: name, Column: name})
	}
	for _, virtual := range r.Plan.Virtual {
		shape.Virtual = append(shape.Virtual, virtual.Name)
	}
	if len(shape.Dimensions) > 0 && len(shape.Metrics) > 0 { // an empty list means all
		scan.Columns = []string{vector.TimeColumn}
		for _, column := range slices.Concat(shape.Dimensions, shape.Metrics) {
			scan.Columns = append(scan.Columns, column.Column)
		}
		slices.Sort(scan.Columns)
		scan.Columns = slices.Compact(scan.Columns)
	}
	var granularity chrono.Granularity
	o.Read("granularity", &granularity)
	if bucketer, err := granularity.Bucketer(); err != nil {
		o.Fail(o.Field("granularity").Wrap(err))
	} else if r.format.Zone = bucketer.Zone(); !granularity.IsAll() {
		shape.Bucketer = bucketer
	}
	if len(r.Plan.Intervals) > 0 {
		shape.Start = r.Plan.Intervals[0].Start
	}
	r.Plan.Scan, r.format.Shape = scan, shape
}

// readPagingSpec reads offsets that count from 0, or down from -1 if the scan descends.
func readPagingSpec(parent *jsonobject.Object, scan *plan.Scan) {
	parent.Require("pagingSpec")
	o := parent.Field("pagingSpec").Object()
	o.Require("threshold")
	scan.Limit = clause.AtLeast(o, "threshold", 1)
	fromNext, identifiers := o.Bool("fromNext", true), o.Field("pagingIdentifiers").Object()
	for segment, value := range identifiers.Members() {
		passed, err := value.Int()
		if o.Fail(err); scan.Order == plan.Descending {
			passed = -1 - passed
		}
		if passed < 0 || passed > segments.MaxRows {
			o.Fail(value.Errorf(problem.Invalid, "is no offset of a segment in this order: they count up from 0, or down from -1 if descending"))
		}
		if fromNext {
			passed++
		}
		scan.After = append(scan.After, plan.Place{Segment: segment, Passed: int(passed)})
	}
	o.Fail(identifiers.Finish())
	parent.Fail(o.Finish())
}
