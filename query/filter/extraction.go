package filter

import (
	"context"

	"github.com/hengedb/henge/query/extract"
	"github.com/hengedb/henge/segments/vector"
)

// Passing is the extraction function that keeps the values which pass a test, and makes the others null.
type Passing struct{ Test Test }

// Bind implements extract.Function.
func (f Passing) Bind(context.Context) (extract.Mapper, error) {
	p, err := f.Test.compile()
	return func(v vector.Value) (vector.Value, error) {
		if v = v.Cast(vector.String); p.passes(v) {
			return v, nil
		}
		return vector.Value{}, nil
	}, err
}

// Passes is the extraction function that says whether a value passes a test: "true" or "false".
type Passes struct{ Test Test }

// Bind implements extract.Function.
func (f Passes) Bind(context.Context) (extract.Mapper, error) {
	p, err := f.Test.compile()
	return func(v vector.Value) (vector.Value, error) { return extract.Truth(p.passes(v)), nil }, err
}

// passes tests a value as it is spelled.
func (p *predicate) passes(v vector.Value) bool {
	if v.IsNull() {
		return p.nullText == yes
	}
	return p.text(v.String())
}
