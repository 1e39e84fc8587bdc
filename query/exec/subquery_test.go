package exec

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

func numbersBelow(rows int) plan.Source {
	column := vector.New(vector.Long)
	for n := range int64(rows) {
		column.AppendLong(n)
	}
	return plan.Source{Inline: &vector.Table{Rows: rows, Names: []string{"n"}, Columns: []*vector.Vector{column}}}
}

func TestSubqueriesAndJoinsObeyTheMemoryBudget(t *testing.T) {
	c := &halvingCatalog{engine: NewEngine(Config{MemoryBudget: 1 << 20})}
	c.add(t, 200_000, map[string]func(int) vector.Value{vector.TimeColumn: rowNumber})
	inner := &plan.Query{From: []plan.Source{{Table: "events"}}, Intervals: []chrono.Interval{chrono.Eternity}, Scan: new(plan.Scan)}
	for name, q := range map[string]plan.Query{
		"subquery": {From: []plan.Source{{Subquery: &plan.Subquery{Query: inner}}}},
		"join":     {Joins: []plan.Join{{Right: numbersBelow(10_000), Prefix: "a."}, {Right: numbersBelow(10_000), Prefix: "b."}}},
	} {
		q.Scan = new(plan.Scan)
		if _, err := c.ask(t.Context(), q); problem.KindOf(err) != problem.ResourceLimit {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestGroupsOfAJoinObeyTheMemoryBudgetWithinAStep(t *testing.T) {
	c := &halvingCatalog{engine: NewEngine(Config{MemoryBudget: 1 << 20})}
	c.add(t, 10_000, map[string]func(int) vector.Value{vector.TimeColumn: rowNumber})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // the whole step would take days
	defer cancel()
	_, err := c.ask(ctx, plan.Query{
		Joins: []plan.Join{{Right: numbersBelow(10_000), Prefix: "a."}, {Right: numbersBelow(200_000), Prefix: "b."}},
		Group: &plan.Group{Dimensions: []plan.Dimension{{Name: "n", Column: "b.n", Type: vector.Long}}},
	})
	if problem.KindOf(err) != problem.ResourceLimit {
		t.Errorf("got %v", err)
	}
}

func TestScanOfAJoinKeepsEveryPairAcrossPages(t *testing.T) {
	const left, right = 11, 7001 // a page ends within one row's matches
	c := &halvingCatalog{engine: NewEngine(Config{})}
	c.add(t, left, map[string]func(int) vector.Value{vector.TimeColumn: rowNumber})
	for _, order := range []plan.TimeOrder{plan.Ascending, plan.Descending} {
		rows, err := c.ask(t.Context(), plan.Query{Joins: []plan.Join{{Right: numbersBelow(right), Prefix: "r."}}, Scan: &plan.Scan{Order: order}})
		if err != nil || len(rows) != left*right {
			t.Fatal(len(rows), err)
		}
		for i, row := range rows {
			if order == plan.Descending {
				i = len(rows) - 1 - i
			}
			if want := fmt.Sprint(i/right, i%right); row != want {
				t.Fatalf("got %s, want %s", row, want)
			}
		}
	}
}
