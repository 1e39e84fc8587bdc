package expr

import (
	"testing"

	"github.com/hengedb/henge/segments/vector"
)

func TestDivideOrZero(t *testing.T) {
	n := vector.LongValue
	rows := &vector.Table{Rows: 4}
	rows.Add("a", vector.Of(vector.Long, n(9), n(9), vector.Value{}, n(9)))
	rows.Add("b", vector.Of(vector.Long, n(2), n(0), n(0), vector.Value{}))
	evaluator, err := NewEvaluator(t.Context(), &Expr{Kind: Call, Name: DivideOrZero, Args: []*Expr{
		{Kind: Identifier, Name: "a"}, {Kind: Identifier, Name: "b"}, {Value: n(3)},
	}})
	if err != nil {
		t.Fatal(err)
	}
	got, err := evaluator.Eval(rows)
	if err != nil {
		t.Fatal(err)
	}
	for row, want := range []string{"1.5", "0.0", "null", "null"} {
		if got.Value(row).String() != want {
			t.Errorf("row %d is %v, want %s", row, got.Value(row), want)
		}
	}
}
