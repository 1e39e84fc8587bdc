package native

import (
	"strings"

	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/native/clause"
	"github.com/hengedb/henge/query/native/response"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
)

// defaultHistory is how far back a segmentMetadata query without intervals looks: a week.
const defaultHistory = 7 * 24 * 60 * 60 * 1000

var (
	columnChoices = clause.Registry[plan.Describe]{
		Noun: "toInclude",
		Readers: clause.Readers[plan.Describe]{
			"all":  func(*jsonobject.Object) plan.Describe { return plan.Describe{AllColumns: true} },
			"none": func(*jsonobject.Object) plan.Describe { return plan.Describe{} },
			"list": func(o *jsonobject.Object) plan.Describe {
				o.Require("columns")
				return plan.Describe{Columns: clause.Texts(o, clause.Columns(o, "columns"))}
			},
		},
	}
	mergeStrategies = map[string]response.MergeStrategy{
		"strict": response.Strict, "lenient": response.Lenient, "earliest": response.Earliest, "latest": response.Latest,
	}
)

func readSegmentMetadata(r *request) {
	o, describe := r.body, plan.Describe{AllColumns: true}
	if spec := o.Field("toInclude"); spec != nil {
		describe = columnChoices.Read(o, spec)
	}
	if r.readOptionalIntervals(); o.Field("intervals") == nil {
		describe.Recent = defaultHistory
	}
	shape := readAnalysisTypes(o)
	shape.Merge, shape.Strategy = o.Bool("merge", false), clause.Choice(o, "aggregatorMergeStrategy", mergeStrategies, response.Strict)
	if o.Field("lenientAggregatorMerge") != nil && o.Field("aggregatorMergeStrategy") != nil {
		o.Failf("lenientAggregatorMerge", problem.Invalid, "cannot be given with aggregatorMergeStrategy, which replaces it")
	} else if o.Bool("lenientAggregatorMerge", false) {
		shape.Strategy = response.Lenient
	}
	if len(r.Plan.From) > 0 {
		shape.DataSource = r.Plan.From[0].Table
	}
	describe.Sizes = shape.Size
	r.Plan.Describe, r.Plan.Filter, r.format.Shape = &describe, nil, shape
}

func readAnalysisTypes(o *jsonobject.Object) (shape response.Analyses) {
	if o.Field("analysisTypes") == nil {
		return response.Analyses{Cardinality: true, Interval: true, MinMax: true}
	}
	switches := map[string]*bool{
		"cardinality": &shape.Cardinality, "minmax": &shape.MinMax, "size": &shape.Size, "interval": &shape.Interval,
		"aggregators": &shape.Aggregators, "querygranularity": &shape.Granularity, "rollup": &shape.Rollup,
		"timestampspec": new(bool), "projections": new(bool), // segments record neither, so they are null
	}
	elements := o.Elements("analysisTypes")
	for i, name := range clause.Texts(o, elements) {
		if wanted := switches[strings.ToLower(name)]; wanted != nil {
			*wanted = true
		} else {
			o.Fail(elements[i].Errorf(problem.Malformed, "unknown analysis type %s", jsonobject.Quote(name)))
		}
	}
	return shape
}
