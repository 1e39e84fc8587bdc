package filter

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/extract"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/kernels"
	"github.com/hengedb/henge/segments/vector"
)

type countedUpper struct{ calls *int }

func (f countedUpper) Bind(context.Context) (extract.Mapper, error) {
	return func(v vector.Value) (vector.Value, error) {
		*f.calls++
		return vector.StringValue(strings.ToUpper(v.Text)), nil
	}, nil
}

func TestExtractionRunsOnceForEachEntryAndUsesTheIndex(t *testing.T) {
	values := slices.Repeat([]string{"oslo", "rome"}, 1000)
	values[7], values[1500] = "bern", "Bern"
	var file bytes.Buffer
	if _, err := segments.Write(&file, places(values...), segments.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	segment, err := segments.Open(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	calls, c, want := 0, cursor.New(t.Context(), nil), []uint32{7, 1500}
	upper := expr.Extracted("upper", countedUpper{&calls}, &expr.Expr{Kind: expr.Identifier, Name: "at"})
	matcher, err := NewMatcher(On(upper, In{Values: []vector.Value{vector.StringValue("BERN")}}), c)
	if err != nil {
		t.Fatal(err)
	}
	c.Attach(&cursor.Source{Segment: segment})
	c.SetRange(0, len(values))
	if got := matcher.Positions(); !slices.Equal(got, want) || calls != 4 {
		t.Errorf("the rows gave %v in %d calls, want %v in 4", got, calls, want)
	}
	if got := kernels.AppendPositions(nil, matcher.Search(len(values)).Mask(), 0); !slices.Equal(got, want) || calls != 5 {
		t.Errorf("the index gave %v in %d calls, want %v and one more call, for null", got, calls, want)
	}
}
