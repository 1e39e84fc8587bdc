package clause

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/segments/vector"
)

const defaultMaxSizeBytes = 8192

func javaScriptAggregator(o *jsonobject.Object) aggregate.Spec {
	o.Require("fieldNames")
	return aggregate.Spec{
		Kind: aggregate.Script, Name: o.Text("name"), Type: vector.Double, Columns: Texts(o, Columns(o, "fieldNames")),
		Functions: &aggregate.Functions{
			Reset: RequiredText(o, "fnReset"), Aggregate: RequiredText(o, "fnAggregate"), Combine: RequiredText(o, "fnCombine"),
		},
	}
}

func expressionAggregator(o *jsonobject.Object) aggregate.Spec {
	o.Require("initialValue", "fold")
	f := &aggregate.Folding{
		Accumulator:      cmp.Or(o.Text("accumulatorIdentifier"), "__acc"),
		Fields:           Texts(o, Columns(o, "fields")),
		NullUnlessFolded: o.Bool("isNullUnlessAggregated", true),
		SkipNullFields:   !o.Bool("shouldAggregateNullInputs", true),
	}
	f.SkipNullStates = !o.Bool("shouldCombineAggregateNullInputs", !f.SkipNullFields)
	spec := aggregate.Spec{
		Kind: aggregate.Fold, Name: o.Text("name"), Folding: f,
		MaxBytes: int(cmp.Or(AtLeast(o, "maxSizeBytes", 1), defaultMaxSizeBytes)),
	}
	initial, fold := optionalExpression(o, "initialValue", &f.Initial), optionalExpression(o, "fold", &f.Fold)
	optionalExpression(o, "initialCombineValue", &f.InitialCombined)
	optionalExpression(o, "combine", &f.Combine)
	optionalExpression(o, "compare", &f.Compare)
	optionalExpression(o, "finalize", &f.Finalize)
	if o.Err() != nil {
		return spec
	}
	for _, name := range fold.Columns() {
		if name != f.Accumulator && !slices.Contains(f.Fields, name) {
			f.Fields = append(f.Fields, name)
		}
	}
	switch {
	case f.Combine != "":
		f.Operand = spec.Name
	case len(f.Fields) == 1:
		f.Combine, f.Operand = f.Fold, f.Fields[0]
	default:
		o.Failf("combine", problem.Invalid, "is required unless there is exactly one field")
	}
	if f.InitialCombined == f.Initial { // it is in every state already
		f.InitialCombined = ""
	}
	spec.Columns, spec.Type = f.Fields, constantType(initial)
	return spec
}

// optionalExpression parses a field, if it is there, and keeps its text.
func optionalExpression(o *jsonobject.Object, name string, text *string) *expr.Expr {
	if o.Field(name) == nil {
		return nil
	}
	*text = o.Text(name)
	parsed, err := expr.Parse(*text)
	o.Fail(o.Field(name).Wrap(err))
	return parsed
}

// constantType is the type of a scalar constant, and else Null.
func constantType(e *expr.Expr) vector.Type {
	if function, err := expr.NewRowFunction(scope.Checking(), e); err == nil {
		value, _ := function.Call() // a failure is reported when the aggregator is bound
		return value.Scalar.Type
	}
	return vector.Null
}
