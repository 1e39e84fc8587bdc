package clause

import (
	"encoding/base64"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/post"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/sketch/theta"
	"github.com/hengedb/henge/segments/vector"
)

const (
	defaultBins = 10
	// maxListLength bounds the fractions, split points or bins of a post-aggregator, which every row of the answer repeats.
	maxListLength = 1 << 16
)

// Over returns p as it is among these aggregators: a fieldAccess of a sketch gives the
// sketch, as in Druid, and tells its aggregator to keep it.
func (p Post) Over(aggregators []aggregate.Spec) Post {
	for i := range aggregators {
		if a := &aggregators[i]; p.raw && a.Name == p.Expression.Name && a.IsSketch() {
			a.KeepState, p.Expression = true, post.State.Call(nil, p.Expression)
			break
		}
	}
	return p
}

func rawFieldPost(o *jsonobject.Object) Post {
	p := fieldPost(o)
	p.raw = true
	return p
}

// ofField applies an operation to the post-aggregator in "field".
func ofField(o *jsonobject.Object, op post.Operation, t vector.Type, parameters ...float64) Post {
	return newPost(o, op.Call(parameters, postAggregators.ReadRequired(o, "field").Expression), t)
}

// ofFields applies an operation to the post-aggregators in "fields".
func ofFields(o *jsonobject.Object, op post.Operation, parameters ...float64) Post {
	o.Require("fields")
	var sketches []*expr.Expr
	for _, field := range Columns(o, "fields") {
		sketches = append(sketches, postAggregators.Read(o, field).Expression)
	}
	if len(sketches) == 0 {
		o.Failf("fields", problem.Invalid, "needs at least 1 post-aggregator")
	}
	return newPost(o, op.Call(parameters, sketches...), vector.Null)
}

func summaryPost(op post.Operation) func(*jsonobject.Object) Post {
	return func(o *jsonobject.Object) Post { return ofField(o, op, vector.String) }
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func thetaEstimatePost(o *jsonobject.Object) Post {
	if n := deviations(o, "errorBoundsStdDev", 0); n > 0 {
		return ofField(o, post.ThetaBounds, vector.Double, float64(n))
	}
	return ofField(o, post.ThetaEstimate, vector.Double)
}

var setOperations = map[string]post.Operation{"UNION": post.ThetaUnion, "INTERSECT": post.ThetaIntersect, "NOT": post.ThetaWithout}

func thetaSetPost(o *jsonobject.Object) Post {
	o.Require("func")
	return ofFields(o, Choice(o, "func", setOperations, post.ThetaUnion), float64(thetaSize(o)))
}

func thetaConstantPost(o *jsonobject.Object) Post {
	data, err := base64.StdEncoding.DecodeString(RequiredText(o, "value"))
	if err == nil {
		_, err = theta.Read(string(data))
	}
	if err != nil {
		o.Failf("value", problem.Invalid, "%v", err)
	}
	constant := &expr.Expr{Value: vector.Value{Type: vector.Blob, Text: string(data)}}
	return newPost(o, post.ThetaWithout.Call(nil, constant), vector.Null)
}

func hllEstimatePost(o *jsonobject.Object) Post {
	return ofField(o, post.HLLEstimate, vector.Double, flag(o.Bool("round", false)))
}

func hllBoundsPost(o *jsonobject.Object) Post {
	return ofField(o, post.HLLBounds, vector.Null, float64(deviations(o, "numStdDev", 1)))
}

func hllUnionPost(o *jsonobject.Object) Post {
	return ofFields(o, post.HLLUnion, float64(hllLgK(o)), float64(hllWidth(o)))
}

func quantilePost(o *jsonobject.Object) Post {
	o.Require("fraction")
	return ofField(o, post.Quantile, vector.Double, fraction(o, o.Field("fraction")))
}

func quantilesPost(o *jsonobject.Object) Post {
	return ofField(o, post.Quantiles, vector.Null, doubles(o, "fractions", fraction)...)
}

func rankPost(o *jsonobject.Object) Post {
	o.Require("value")
	return ofField(o, post.Rank, vector.Double, double(o, o.Field("value")))
}

func cdfPost(o *jsonobject.Object) Post { return ofField(o, post.CDF, vector.Null, splitPoints(o)...) }

func histogramPost(o *jsonobject.Object) Post {
	if o.Field("splitPoints") == nil {
		return ofField(o, post.EvenHistogram, vector.Null, float64(within(o, "numBins", 2, maxListLength, defaultBins)))
	}
	if o.Field("numBins") != nil {
		o.Failf("numBins", problem.Invalid, `give "splitPoints" or "numBins", not both`)
	}
	return ofField(o, post.Histogram, vector.Null, splitPoints(o)...)
}

func splitPoints(o *jsonobject.Object) []float64 {
	points := doubles(o, "splitPoints", double)
	for i := 1; i < len(points); i++ {
		if !(points[i-1] < points[i]) {
			o.Failf("splitPoints", problem.Invalid, "must ascend, but %v is followed by %v", points[i-1], points[i])
			break
		}
	}
	return points
}

func doubles(o *jsonobject.Object, name string, read func(*jsonobject.Object, *jsonobject.Value) float64) (list []float64) {
	o.Require(name)
	elements := o.Elements(name)
	if len(elements) > maxListLength {
		o.Failf(name, problem.Invalid, "the list has %d entries, and the limit is %d", len(elements), maxListLength)
		return nil
	}
	for _, element := range elements {
		if element.Kind() == 'n' {
			o.Fail(element.Expected("a number"))
		}
		list = append(list, read(o, element))
	}
	return list
}

func double(o *jsonobject.Object, v *jsonobject.Value) float64 {
	x, err := v.Float()
	o.Fail(err)
	return x
}

func fraction(o *jsonobject.Object, v *jsonobject.Value) float64 {
	x := double(o, v)
	if !(0 <= x && x <= 1) {
		o.Fail(v.Errorf(problem.Invalid, "must be from 0 to 1, but is %v", x))
	}
	return x
}
