package clause

import (
	"slices"

	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/segments/vector"
)

// arithmeticFunctions apply from the left, to doubles.
var arithmeticFunctions = map[string]func(args []*expr.Expr) *expr.Expr{
	"+": chain("+"), "-": chain("-"), "*": chain("*"), "quotient": chain("/"), "pow": chain("^"),
	"/": func(args []*expr.Expr) *expr.Expr {
		return &expr.Expr{Kind: expr.Call, Name: expr.DivideOrZero, Args: args}
	},
}

func chain(operator expr.Operator) func([]*expr.Expr) *expr.Expr {
	return func(args []*expr.Expr) *expr.Expr {
		return &expr.Expr{Kind: expr.Chain, Args: args, Operators: slices.Repeat([]expr.Operator{operator}, len(args)-1)}
	}
}

func arithmeticPost(o *jsonobject.Object) Post {
	o.Require("fn")
	apply, args := Choice(o, "fn", arithmeticFunctions, nil), operands(o, vector.Double, 2)
	if o.Err() != nil {
		return Post{}
	}
	post := newPost(o, apply(args), vector.Double)
	post.NumericFirst = numericFirst(o)
	return post
}
