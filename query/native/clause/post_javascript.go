package clause

import (
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/query/script"
	"github.com/hengedb/henge/segments/vector"
)

func javaScriptPost(o *jsonobject.Object) Post {
	source := RequiredText(o, "function")
	_, err := script.Compile(scope.Checking(), source)
	o.Fail(o.Field("function").Wrap(err))
	call := &expr.Expr{Kind: expr.Call, Name: expr.JavaScript, Args: []*expr.Expr{{Value: vector.StringValue(source)}}}
	o.Require("fieldNames")
	for _, name := range Texts(o, Columns(o, "fieldNames")) {
		call.Args = append(call.Args, &expr.Expr{Kind: expr.Identifier, Name: name})
	}
	return newPost(o, call, vector.Double)
}
