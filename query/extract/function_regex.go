package extract

import (
	"context"

	"github.com/hengedb/henge/query/pattern"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// Regex gives a group of the first match of a Java regular expression, which is
// null if the group took no part in it.
type Regex struct {
	Pattern string
	Group   int
	Missing Missing // for null, and for a value without a match
}

// Missing says what becomes of a value for which a function has no result.
type Missing struct {
	Retain      bool
	Replacement vector.Value // unless Retain
}

func (m Missing) of(v vector.Value) vector.Value {
	if m.Retain {
		return v
	}
	return m.Replacement
}

// Bind implements Function.
func (f Regex) Bind(context.Context) (Mapper, error) {
	regex, err := pattern.CompileRegex(f.Pattern)
	if err != nil {
		return nil, err
	}
	if f.Group < 0 || f.Group > regex.NumSubexp() {
		return nil, problem.New(problem.Invalid, "the regular expression %.*q has no group %d", maxQuoted, f.Pattern, f.Group)
	}
	return func(v vector.Value) (vector.Value, error) {
		v = v.Cast(vector.String)
		match := regex.FindStringSubmatchIndex(v.Text)
		switch {
		case v.IsNull() || match == nil:
			return f.Missing.of(v), nil
		case match[2*f.Group] < 0:
			return vector.Value{}, nil
		}
		return vector.StringValue(v.Text[match[2*f.Group]:match[2*f.Group+1]]), nil
	}, nil
}
