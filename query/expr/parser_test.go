package expr

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

func throughGob(t *testing.T, e *Expr) *Expr {
	t.Helper()
	var wire bytes.Buffer
	decoded := new(Expr)
	if err := gob.NewEncoder(&wire).Encode(e); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&wire).Decode(decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestTreesSurviveGobAndPrinting(t *testing.T) {
	for _, example := range examples(t) {
		e, err := Parse(example.text)
		if err != nil {
			continue
		}
		if got := throughGob(t, e).String(); got != e.String() {
			t.Errorf("%s came through gob as %s", e, got)
		}
		again, err := Parse(e.String())
		if err != nil || !strings.Contains(example.text, "NaN") && !reflect.DeepEqual(e, again) {
			t.Errorf("%s prints as %s, which parses as %s, %v", example.text, e, again, err)
		}
	}
}

func TestAChainBuiltByHandKeepsItsOrder(t *testing.T) {
	e := &Expr{Kind: Chain, Operators: []Operator{"+", "*", "^", "^"}}
	for _, n := range []int64{1, 1, 3, 2, 3} {
		e.Args = append(e.Args, &Expr{Value: vector.LongValue(n)})
	}
	if got := e.String(); got != "(((1 + 1) * 3) ^ 2) ^ 3" {
		t.Errorf("printed as %s", got)
	}
	ev, err := NewEvaluator(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	if got := spellRow(mustEval(t, ev, exampleTable(true)), 0); got != "46656" {
		t.Errorf("got %s", got)
	}
}

func TestColumns(t *testing.T) {
	e, err := Parse(`"a b" + array_length(map(x -> x + y, x)) + fold((k, sum) -> k, z, 0) + y`)
	if err != nil {
		t.Fatal(err)
	}
	if got := e.Columns(); !slices.Equal(got, []string{"a b", "y", "x", "z"}) {
		t.Errorf("got %q", got)
	}
}

func TestNowIsFixedByParse(t *testing.T) {
	before := time.Now().UnixMilli()
	e, err := Parse("now()")
	if err != nil || e.Kind != Literal || e.Value.Long < before || e.Value.Long > time.Now().UnixMilli() {
		t.Errorf("got %v, %v", e, err)
	}
}

func TestALongChainIsShallow(t *testing.T) {
	e, err := Parse("n" + strings.Repeat(" + n", 19_999))
	if err != nil {
		t.Fatal(err)
	}
	ev, err := NewEvaluator(t.Context(), throughGob(t, e))
	if err != nil {
		t.Fatal(err)
	}
	if got := spellRow(mustEval(t, ev, numberedTable(1000)), 999); got != "19980000" {
		t.Errorf("got %s", got)
	}
}

func TestLimits(t *testing.T) {
	nest := func(before, after string, depth int) string {
		return strings.Repeat(before, depth) + "n" + strings.Repeat(after, depth)
	}
	if _, err := evaluate(nest("abs(", ")", maxDepth-1), exampleTable(true)); err != nil {
		t.Error(err)
	}
	for text, want := range map[string]string{
		nest("(", ")", 100_000):                        "nested more than",
		nest("-", "", 100_000):                         "nested more than",
		nest("2^", "", 100_000):                        "nested more than",
		nest("abs(", ")", 100_000):                     "nested more than",
		nest("(1+2*", ")", maxDepth-1):                 "nested more than",
		nest("any(k -> ", ", [1])", maxParams+1):       "lambda parameters",
		nest("n+", "", maxTerms):                       "columns, operators and calls",
		nest("regexp_like(s, 'a')+", "", maxRegexes+1): "regular expressions",
		nest(" ", "", maxTextBytes):                    "at most",
	} {
		_, err := Parse(text)
		if problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), want) || len(err.Error()) > 400 {
			t.Errorf("%.20s... gave %v", text, err)
		}
	}
}

// FuzzParse holds that whatever parses prints as text that parses alike, and
// gives the same rows by blocks as one at a time.
func FuzzParse(f *testing.F) {
	for _, example := range examples(f) {
		f.Add(example.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := Parse(text)
		if err != nil {
			if problem.KindOf(err) == problem.Internal {
				t.Fatal(err)
			}
			return
		}
		if again, err := Parse(e.String()); err != nil || again.String() != e.String() {
			t.Fatalf("%s parses as %v, %v", e, again, err)
		}
		checkBlocksEqualRows(t, e, exampleTable(true), exampleTable(false))
	})
}
