package extract

import (
	"context"

	"github.com/hengedb/henge/query/script"
	"github.com/hengedb/henge/segments/vector"
)

// JavaScript gives what a function returns for the value, null included. A number is passed as a number.
type JavaScript struct{ Source string }

// Bind implements Function.
func (f JavaScript) Bind(ctx context.Context) (Mapper, error) {
	function, err := script.Compile(ctx, f.Source)
	return func(v vector.Value) (vector.Value, error) { return function.Text(v) }, err
}

// JavaScriptTest is JavaScript for a predicate: it gives "true" or "false".
type JavaScriptTest struct{ Source string }

// Bind implements Function.
func (f JavaScriptTest) Bind(ctx context.Context) (Mapper, error) {
	function, err := script.Compile(ctx, f.Source)
	return func(v vector.Value) (vector.Value, error) {
		holds, err := function.Truth(v)
		return Truth(holds), err
	}, err
}

// Truth spells a predicate's answer as text that an expression takes for it.
func Truth(holds bool) vector.Value {
	if holds {
		return vector.StringValue("true")
	}
	return vector.StringValue("false")
}
