package clause

import (
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/post"
	"github.com/hengedb/henge/segments/vector"
)

func stddevPost(o *jsonobject.Object) Post {
	return newPost(o, post.StandardDeviation.Call([]float64{flag(ofPopulation(o))}, fieldPost(o).Expression), vector.Double)
}

// statisticPost reads an operation on the post-aggregators in some fields.
func statisticPost(op post.Operation, fields ...string) func(*jsonobject.Object) Post {
	return func(o *jsonobject.Object) Post {
		var numbers []*expr.Expr
		for _, field := range fields {
			p := postAggregators.ReadRequired(o, field)
			if p.Type != vector.Null {
				p.Expression = cast(p.Expression, p.Type)
			}
			numbers = append(numbers, p.Expression)
		}
		return newPost(o, op.Call(nil, numbers...), vector.Double)
	}
}
