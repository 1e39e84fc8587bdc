package clause

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/post"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// Post is a post-aggregator, as an expression over the columns of the result.
type Post struct {
	cursor.Virtual
	// NumericFirst ranks infinities and NaN below every finite number.
	NumericFirst bool
	raw          bool // it is a fieldAccess
}

var postAggregators = Registry[Post]{
	Noun: "post-aggregator",
	Lacking: []string{
		"KllDoublesSketchToQuantile", "KllDoublesSketchToQuantiles", "KllDoublesSketchToHistogram",
		"KllDoublesSketchToRank", "KllDoublesSketchToCDF", "KllDoublesSketchToString",
		"KllFloatsSketchToQuantile", "KllFloatsSketchToQuantiles", "KllFloatsSketchToHistogram",
		"KllFloatsSketchToRank", "KllFloatsSketchToCDF", "KllFloatsSketchToString",
		"arrayOfDoublesSketchToEstimate", "arrayOfDoublesSketchToEstimateAndBounds", "arrayOfDoublesSketchToNumEntries",
		"arrayOfDoublesSketchToMeans", "arrayOfDoublesSketchToVariances", "arrayOfDoublesSketchToQuantilesSketch",
		"arrayOfDoublesSketchSetOp", "arrayOfDoublesSketchTTest", "arrayOfDoublesSketchToString",
		"arrayOfDoublesSketchConstant", "arrayOfDoublesSketchToBase64String", "arrayOfDoublesSketchToMetricsSumEstimate",
		"quantile", "quantiles", "equalBuckets", "buckets", "customBuckets", "min", "max",
		"quantileFromTDigestSketch", "quantilesFromTDigestSketch", "quantileFromDDSketch", "quantilesFromDDSketch",
		"momentSketchSolveQuantiles", "momentSketchMin", "momentSketchMax",
		"percentileSpectatorHistogram", "percentilesSpectatorHistogram", "countSpectatorHistogram", "bitmap64ExactCount",
	},
}

func init() {
	postAggregators.Readers = Readers[Post]{
		"fieldAccess":            rawFieldPost,
		"finalizingFieldAccess":  fieldPost,
		"hyperUniqueCardinality": fieldPost,
		"constant":               constantPost,
		"expression":             expressionPost,
		"javascript":             javaScriptPost,
		"arithmetic":             arithmeticPost,
		"longGreatest":           extremePost("greatest", vector.Long),
		"longLeast":              extremePost("least", vector.Long),
		"doubleGreatest":         extremePost("greatest", vector.Double),
		"doubleLeast":            extremePost(expr.Lowest, vector.Double),
		"stddev":                 stddevPost,
		"zscore2sample":          statisticPost(post.ZScore, "successCount1", "sample1Size", "successCount2", "sample2Size"),
		"pvalue2tailedZtest":     statisticPost(post.PValue, "zScore"),

		"thetaSketchEstimate": thetaEstimatePost,
		"sketchEstimate":      thetaEstimatePost,
		"thetaSketchSetOp":    thetaSetPost,
		"sketchSetOper":       thetaSetPost,
		"thetaSketchConstant": thetaConstantPost,
		"thetaSketchToString": summaryPost(post.ThetaSummary),

		"HLLSketchEstimate":           hllEstimatePost,
		"HLLSketchEstimateWithBounds": hllBoundsPost,
		"HLLSketchUnion":              hllUnionPost,
		"HLLSketchToString":           summaryPost(post.HLLSummary),

		"quantilesDoublesSketchToQuantile":  quantilePost,
		"quantilesDoublesSketchToQuantiles": quantilesPost,
		"quantilesDoublesSketchToHistogram": histogramPost,
		"quantilesDoublesSketchToRank":      rankPost,
		"quantilesDoublesSketchToCDF":       cdfPost,
		"quantilesDoublesSketchToString":    summaryPost(post.QuantilesSummary),
	}
}

// PostAggregator reads an element of a list of post-aggregators.
func PostAggregator(parent *jsonobject.Object, v *jsonobject.Value) Post {
	post := postAggregators.Read(parent, v)
	requireName(parent, v, post.Name)
	return post
}

func newPost(o *jsonobject.Object, e *expr.Expr, t vector.Type) Post {
	return Post{Virtual: cursor.Virtual{Name: o.Text("name"), Expression: e, Type: t}}
}

// fieldPost reads an aggregator's result. An operation on sketches finds the sketch behind it.
func fieldPost(o *jsonobject.Object) Post {
	return newPost(o, &expr.Expr{Kind: expr.Identifier, Name: RequiredText(o, "fieldName")}, vector.Null)
}

func constantPost(o *jsonobject.Object) Post {
	o.Require("value")
	return newPost(o, &expr.Expr{Value: number(o, o.Field("value"))}, vector.Null)
}

func expressionPost(o *jsonobject.Object) Post {
	post := newPost(o, expression(o), columnType(o, "outputType", vector.Null))
	post.NumericFirst = numericFirst(o)
	return post
}

func extremePost(function string, t vector.Type) func(*jsonobject.Object) Post {
	return func(o *jsonobject.Object) Post {
		return newPost(o, &expr.Expr{Kind: expr.Call, Name: function, Args: operands(o, t, 1)}, t)
	}
}

var postOrderings = map[string]bool{"numericFirst": true}

func numericFirst(o *jsonobject.Object) bool { return Choice(o, "ordering", postOrderings, false) }

// operands reads the post-aggregators in "fields", of which there must be so many, as numbers of type t.
func operands(o *jsonobject.Object, t vector.Type, least int) (args []*expr.Expr) {
	o.Require("fields")
	for _, field := range o.Elements("fields") {
		post := postAggregators.Read(o, field)
		arg := post.Expression
		if post.Type != vector.Null && post.Type != t {
			arg = cast(arg, post.Type)
		}
		args = append(args, cast(arg, t))
	}
	if len(args) < least {
		o.Failf("fields", problem.Invalid, "needs at least %d post-aggregators, but has %d", least, len(args))
	}
	return args
}

func cast(e *expr.Expr, t vector.Type) *expr.Expr {
	return &expr.Expr{Kind: expr.Call, Name: "cast", Args: []*expr.Expr{e, {Value: vector.StringValue(t.String())}}}
}
