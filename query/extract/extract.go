// Package extract holds Druid's extraction functions, each of which turns one
// value into text or null. They are plain data, and run as nodes of an
// expression, which maps them over a row's values and remembers their results
// for a segment's dictionary.
//
// The functions that the expression language has already are not repeated here.
package extract

import (
	"context"
	"encoding/gob"

	"github.com/hengedb/henge/segments/vector"
)

// Function is an extraction function. It holds no map, since a plan's encoding
// is a cache key and so must not vary.
type Function interface {
	// Bind checks the function, and prepares it for one goroutine in the scope of ctx.
	Bind(ctx context.Context) (Mapper, error)
}

// Mapper gives a String or null, whose text is valid until the next call. It may be
// given a value of any type. What it gave for one may be reused without a call.
type Mapper func(vector.Value) (vector.Value, error)

// The names are part of the wire format between nodes.
func init() {
	for name, value := range map[string]Function{
		"identity": Identity{}, "regex": Regex{}, "case": Case{}, "bucket": Bucket{}, "lookup": Lookup{},
		"timeFormat": TimeFormat{}, "time": Time{}, "javascript": JavaScript{}, "javascriptTest": JavaScriptTest{},
	} {
		gob.RegisterName("extract."+name, value)
	}
}

// Identity spells numbers, and leaves text as it is.
type Identity struct{}

// Bind implements Function.
func (Identity) Bind(context.Context) (Mapper, error) { return onText(vector.StringValue), nil }

// onText makes a Mapper that keeps null, and spells a number for apply.
func onText(apply func(string) vector.Value) Mapper {
	return func(v vector.Value) (vector.Value, error) {
		if v.IsNull() {
			return v, nil
		}
		return apply(v.String()), nil
	}
}
