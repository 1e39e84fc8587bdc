package exec

import (
	"slices"
	"testing"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/segments/vector"
)

var cached = plan.Running{UseCache: true, PopulateCache: true}

func TestPermutingAggregatorsWithTheCacheOnChangesNoNumber(t *testing.T) {
	c := &halvingCatalog{engine: NewEngine(Config{Workers: 3})}
	for range 2 {
		c.add(t, 3*stepRows, map[string]func(int) vector.Value{vector.TimeColumn: rowNumber, "n": long(func(row int) int { return 1 + row%3 })})
	}
	of := func(kind aggregate.Kind) aggregate.Spec {
		return aggregate.Spec{Kind: kind, Name: string(kind), Type: vector.Long, Columns: []string{"n"}}
	}
	sum, least, most := of(aggregate.Sum), of(aggregate.Min), of(aggregate.Max)
	for round := range int64(2) {
		for want, aggregators := range map[string][]aggregate.Spec{
			"786432 1 3": {sum, least, most}, "3 786432 1": {most, sum, least}, "1 3 786432": {least, most, sum},
		} {
			rows, err := c.ask(t.Context(), plan.Query{Group: &plan.Group{Aggregators: aggregators}, Running: cached})
			if err != nil || !slices.Equal(rows, []string{want}) {
				t.Errorf("got %v, want %s: %v", rows, want, err)
			}
		}
		if hits := c.engine.CacheHits(); hits != 6*round {
			t.Errorf("%d hits after round %d", hits, round)
		}
	}
}

func TestCacheObeysItsSwitchesAndItsSize(t *testing.T) {
	const size = 20_000
	c := &halvingCatalog{engine: NewEngine(Config{CacheBytes: size, MinCachedRows: 1})}
	c.add(t, 10, map[string]func(int) vector.Value{vector.TimeColumn: rowNumber})
	ask := func(name string, running plan.Running) {
		group := &plan.Group{Aggregators: []aggregate.Spec{{Kind: aggregate.Count, Name: name}}}
		if rows, err := c.ask(t.Context(), plan.Query{Group: group, Running: running}); err != nil || rows[0] != "10" {
			t.Fatal(rows, err)
		}
	}
	for i, running := range []plan.Running{{UseCache: true}, {UseCache: true}, {PopulateCache: true}, {PopulateCache: true}, {UseCache: true}} {
		if ask("n", running); c.engine.CacheHits() != int64(i/4) {
			t.Fatalf("%d hits after query %d", c.engine.CacheHits(), i)
		}
	}
	for i := range 200 {
		ask(string(rune('a'+i)), cached)
	}
	c.engine.cache.entries.CleanUp()
	if held := c.engine.cache.entries.WeightedSize(); held == 0 || held > size {
		t.Errorf("the cache holds %d bytes", held)
	}
}
