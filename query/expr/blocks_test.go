package expr

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hengedb/henge/segments/vector"
)

// asTexts spells a row as strings, since a block with a multi-value row gives all its numbers so.
func asTexts(v *vector.Vector, i int) string {
	texts := vector.New(vector.String)
	texts.AppendRow(v, i)
	return spellRow(texts, 0)
}

// rowAlone copies one row, so that a column is multi-value only if that row is.
func rowAlone(t *vector.Table, i int) *vector.Table {
	alone := t.Slice(i, i+1)
	for _, column := range alone.Columns {
		if len(column.IDs) == 1 {
			column.Offsets = nil
		}
	}
	return alone
}

// checkBlocksEqualRows compares two tables of the same rows, one with sorted dictionaries.
func checkBlocksEqualRows(t *testing.T, e *Expr, sorted, unsorted *vector.Table) {
	t.Helper()
	ev, err := NewEvaluator(exampleLookups, e)
	if err != nil {
		return
	}
	var good []uint32
	var want []string
	for i := range unsorted.Rows {
		if v, err := ev.Eval(rowAlone(unsorted, i)); err == nil {
			good, want = append(good, uint32(i)), append(want, asTexts(v, 0))
		}
	}
	for _, table := range []*vector.Table{sorted, unsorted} {
		if _, err := ev.Eval(table); (err == nil) != (len(good) == table.Rows) {
			t.Fatalf("%s works for %d of %d rows, and for the block gives %v", e, len(good), table.Rows, err)
		}
		// The second half comes first, so that a memo is filled in steps.
		for _, from := range []int{len(good) / 2, 0} {
			if len(good) == 0 {
				break
			}
			v, err := ev.Eval(table.Take(good[from:]))
			if err != nil {
				t.Fatalf("rows that work alone fail together: %v", err)
			}
			checkInvariants(t, e.String(), v, len(good)-from)
			for i, row := range good[from:] {
				if got := asTexts(v, i); got != want[from+i] {
					t.Fatalf("%s gives %s for row %d in a block, and %s alone", e, got, row, want[from+i])
				}
			}
		}
	}
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomTable(seed uint64, sorted bool) *vector.Table {
	const rows = 24
	r := rand.New(rand.NewPCG(seed, 1))
	n, x := vector.New(vector.Long), vector.New(vector.Double)
	lists := make([][][]string, 4)
	for range rows {
		n.Append(oneOf(r, vector.Value{}, vector.LongValue(0), vector.LongValue(r.Int64N(9)-3), vector.LongValue(r.Int64N(9))))
		x.Append(oneOf(r, vector.Value{}, vector.DoubleValue(math.NaN()), vector.DoubleValue(0), vector.DoubleValue(r.NormFloat64()*3)))
		for k, most := range []int{1, 1, 3, 2} {
			var list []string
			for range r.IntN(most + 2) {
				list = append(list, oneOf(r, "", "a", "b,a", "é😀", "1", "2.5", "true", "2020-01-02"))
			}
			lists[k] = append(lists[k], list[:min(len(list), most)])
		}
	}
	columns := map[string]*vector.Vector{"n": n, "x": x}
	for k, name := range []string{"s", "t", "tags", "more"} {
		columns[name] = stringColumn(sorted, lists[k]...)
	}
	return tableOf(columns)
}

var functionNames = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(functions)) })

func randomExpression(r *rand.Rand, depth int, params []string) string {
	part := func() string { return randomExpression(r, depth-1-r.IntN(2), params) }
	switch choice := r.IntN(10); {
	case depth <= 0 && len(params) > 0 && choice < 5:
		return oneOf(r, params...)
	case depth <= 0 && choice < 7:
		return oneOf(r, "n", "x", "s", "s", "t", "tags", "tags", "more", "missing")
	case depth <= 0:
		return oneOf(r, "0", "1", "2", "-1.5", "null", "'a'", "','", "'P1D'", "'%s'", "[]", "[1, null, 2]", "['a', '1']")
	case choice < 3:
		return oneOf(r, "", "", "!", "-") + "(" + part() + oneOf(r, "+", "-", "*", "/", "%", "^", "<", ">=", "==", "!=", "&&", "||") + part() + ")"
	case choice < 4:
		return "cast(" + part() + ", '" + oneOf(r, "LONG", "DOUBLE", "STRING", "ARRAY<LONG>", "ARRAY<STRING>") + "')"
	case choice < 7:
		return randomCall(r, oneOf(r, slices.Concat(conditionalFunctions, applyFunctions, arrayFunctions)...), depth, params)
	}
	return randomCall(r, *functions[oneOf(r, functionNames()...)], depth, params)
}

func randomCall(r *rand.Rand, f function, depth int, params []string) string {
	args := make([]string, f.least+r.IntN(min(f.most-f.least, 2)+1))
	for i := range args {
		args[i] = randomExpression(r, depth-1-r.IntN(2), params)
	}
	if f.lambda {
		own := slices.Clone(params)
		for range args[1:] {
			own = append(own, fmt.Sprint("p", len(own)))
		}
		args[0] = "(" + strings.Join(own[len(params):], ", ") + ") -> " + randomExpression(r, depth-1, own)
	}
	return f.name + "(" + strings.Join(args, ", ") + ")"
}

func TestBlocksEqualRows(t *testing.T) {
	const seeds, expressions = 20, 200
	parsed := 0
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 2))
		sorted, unsorted := randomTable(seed, true), randomTable(seed, false)
		for range expressions {
			if e, err := Parse(randomExpression(r, 1+r.IntN(4), nil)); err == nil {
				checkBlocksEqualRows(t, e, sorted, unsorted)
				parsed++
			}
		}
	}
	if parsed < seeds*expressions*3/4 {
		t.Errorf("only %d expressions parsed", parsed)
	}
}
