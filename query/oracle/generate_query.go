package oracle

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
)

// The columns that queries name. "nothing" is in no row, and "vText" and "vNumber" are virtual.
var (
	allColumns    = []string{"country", "user", "code", "tags", "sparse", "clicks", "big", "ratio", "price", "amount", "noise", "serial", "mixed"}
	textColumns   = []string{"country", "user", "code", "tags", "sparse", "nothing", "vText"}
	numberColumns = []string{"clicks", "big", "ratio", "price", "amount", "noise", "serial", "vNumber"}
)

// generator makes one query.
type generator struct {
	*rand.Rand
	data           *Dataset
	query, context object
	// exact names the aggregators and post-aggregators whose numbers are not estimates.
	exact []string
}

// NewQuery makes a native query of any type that has one answer however far the rows are rolled up.
func (d *Dataset) NewQuery(r *rand.Rand) []byte {
	g := &generator{Rand: r, data: d, context: object{}}
	g.query = object{"dataSource": DataSource, "intervals": g.intervals(), "context": g.context}
	types := []string{"timeseries", "timeseries", "topN", "topN", "groupBy", "groupBy", "groupBy", "timeBoundary"}
	if !g.rollup() {
		types = append(types, "scan", "scan", "search")
	}
	g.query["queryType"] = pick(r, types...)
	if !g.rollup() && g.query["queryType"] != "timeBoundary" {
		g.query["virtualColumns"] = []object{
			{"type": "expression", "name": "vText", "expression": pick(r, textFormulas...).text},
			{"type": "expression", "name": "vNumber", "expression": pick(r, numberFormulas...).text},
		}
	}
	if !g.oneIn(3) {
		g.query["filter"] = g.filter(3)
	}
	map[any]func(){
		"timeseries": g.timeseries, "topN": g.topN, "groupBy": g.groupBy, "scan": g.scan, "search": g.search,
		"timeBoundary": func() { g.query["bound"] = pick[any](r, nil, "minTime", "maxTime") },
	}[g.query["queryType"]]()
	g.dataSource()
	g.context["useCache"] = !g.oneIn(4)
	return must(json.Marshal(g.query))
}

func (g *generator) rollup() bool { return len(g.data.Metrics) > 0 }

func (g *generator) oneIn(n int) bool { return oneIn(g.Rand, n) }

func (g *generator) pick(choices ...string) string { return pick(g.Rand, choices...) }

func (g *generator) limit() int { return pick(g.Rand, 1, 3, 10, 100, 5000) }

func (g *generator) ordering() string {
	return g.pick("lexicographic", "numeric", "strlen", "alphanumeric")
}

// some makes between least and most things.
func some[T any](g *generator, least, most int, create func(i int) T) []T {
	things := make([]T, least+g.IntN(most-least+1))
	for i := range things {
		things[i] = create(i)
	}
	return things
}

func (g *generator) intervals() []string {
	if g.oneIn(2) {
		return []string{"1000/3000"}
	}
	return some(g, 1, 3, func(int) string { return g.data.someInterval(g.Rand).String() })
}

// granularity is fine only where empty buckets are left out.
func (g *generator) granularity(mayBeFine bool) {
	zone := g.pick("America/Los_Angeles", "Asia/Kathmandu", "America/Sao_Paulo", "UTC")
	choices := []any{
		"all", "all", "all", "all", "hour", "day", "week", "fifteen_minute", "month",
		object{"type": "period", "period": g.pick("P1D", "PT2H", "PT1H", "P1W"), "timeZone": zone},
		object{"type": "duration", "duration": 7_654_321, "origin": "2012-01-01T00:30:00Z"},
	}
	if mayBeFine {
		choices = append(choices, g.pick("none", "second", "minute"))
	}
	g.query["granularity"] = pick(g.Rand, choices...)
}

func (g *generator) timeseries() {
	skipEmpty := g.oneIn(2)
	g.granularity(skipEmpty)
	g.aggregations()
	g.query["descending"], g.query["limit"] = g.oneIn(2), pick(g.Rand, 0, 0, g.limit())
	g.context["skipEmptyBuckets"], g.context["grandTotal"] = skipEmpty, g.oneIn(3)
}

func (g *generator) topN() {
	g.granularity(false)
	g.aggregations()
	dimension := g.dimension("key")
	metric := object{"type": "numeric", "metric": g.pick(g.exact...)}
	if g.oneIn(3) {
		metric = object{"type": "dimension", "ordering": g.ordering()}
		if g.oneIn(2) {
			metric["previousStop"] = g.pick("5", "10", "1.5")
			if dimension["outputType"] == nil {
				metric["previousStop"] = g.pick("5", "", "US", "t2", "user2")
			}
		}
	}
	if g.oneIn(3) {
		metric = object{"type": "inverted", "metric": metric}
	}
	g.query["dimension"], g.query["metric"], g.query["threshold"] = dimension, metric, g.limit()
}

func (g *generator) groupBy() {
	g.granularity(true)
	g.aggregations()
	sortable := slices.Clone(g.exact)
	var textKeys []string
	g.query["dimensions"] = some(g, 0, 3, func(i int) object {
		name := fmt.Sprint("key", i)
		dimension := g.dimension(name)
		if sortable = append(sortable, name); dimension["outputType"] == nil {
			textKeys = append(textKeys, name)
		}
		return dimension
	})
	if g.oneIn(4) {
		g.subtotals(sortable[len(g.exact):])
	}
	if g.oneIn(3) {
		g.query["having"] = g.having(textKeys, 2)
	}
	if !g.oneIn(3) {
		g.query["limitSpec"] = object{
			"type": "default", "limit": pick[any](g.Rand, nil, g.limit(), g.limit()), "offset": pick(g.Rand, 0, 0, 2, 40),
			"columns": some(g, 0, 2, func(int) object {
				return object{"dimension": g.pick(sortable...), "direction": g.pick("ascending", "descending"), "dimensionOrder": g.ordering()}
			}),
		}
	}
	g.context["sortByDimsFirst"] = g.oneIn(4)
}

func (g *generator) dimension(name string) object {
	column := g.pick(g.column(), g.pick("country", "tags", "sparse"))
	plain := object{"type": "default", "dimension": column, "outputName": name}
	if g.oneIn(4) {
		plain = g.extractionDimension(name)
	}
	switch g.IntN(12) {
	case 0:
		return object{"type": "listFiltered", "delegate": plain, "isWhitelist": g.oneIn(2), "values": some(g, 1, 3, func(int) any { return toString(g.sample(column)) })}
	case 1:
		return object{"type": "regexFiltered", "delegate": plain, "pattern": g.pick("t[12]", "US|DE", "[0-9]+", "user1[0-9]")}
	case 2:
		return object{"type": "prefixFiltered", "delegate": plain, "prefix": g.pick("t1", "50%", "user2", "", "1")}
	case 3, 4, 5:
		if plain["dimension"] != "noise" { // small negative numbers would round to -0.0, which Druid's grouping keeps apart from 0.0
			plain["outputType"] = g.pick("LONG", "FLOAT", "DOUBLE")
		}
	}
	return plain
}

func (g *generator) scan() {
	order := g.pick("none", "ascending", "descending")
	g.query["order"], g.query["resultFormat"] = order, g.pick("list", "compactedList")
	g.query["batchSize"], g.query["offset"] = pick(g.Rand, 7, 20480), pick(g.Rand, 0, 0, 5, len(g.data.live)/3)
	if g.oneIn(3) {
		g.query["limit"] = g.limit()
		return // with every column
	}
	names := some(g, 1, 3, func(int) string { return g.column() })
	slices.Sort(names)
	g.query["columns"], g.query["limit"] = append(slices.Compact(names), "__time"), pick(g.Rand, 0, g.limit())
}

func (g *generator) search() {
	g.granularity(true)
	g.query["query"], g.query["sort"], g.query["limit"] = g.searchSpec(), object{"type": g.ordering()}, pick(g.Rand, 0, g.limit())
	if !g.oneIn(6) {
		names := some(g, 1, 3, func(int) string { return g.column() })
		slices.Sort(names)
		g.query["searchDimensions"] = slices.Compact(names)
	}
}
