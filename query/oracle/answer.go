package oracle

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/hengedb/henge/query/chrono"
)

// answer is for the query types whose whole answer is fixed, which is all but scan.
func (e *evaluation) answer() []any {
	return map[any]func() []any{
		"timeseries": e.timeseries, "topN": e.topN, "groupBy": e.groupBy, "search": e.search, "timeBoundary": e.timeBoundary,
	}[e.query["queryType"]]()
}

type order func(a, b *group) int

func byTime(a, b *group) int { return cmp.Compare(a.bucket, b.bucket) }

func byColumn(name, ordering string) order {
	return func(a, b *group) int { return compare(ordering, a.values[name], b.values[name]) }
}

func reversed(o order) order { return func(a, b *group) int { return o(b, a) } }

func byNullness(name string) order {
	return func(a, b *group) int { return compareFlags(a.values[name] != nil, b.values[name] != nil) }
}

func sortGroups(groups []*group, orders ...order) {
	slices.SortFunc(groups, func(a, b *group) int {
		for _, o := range orders {
			if result := o(a, b); result != 0 {
				return result
			}
		}
		return 0
	})
}

// byMetric follows a post-aggregator's own ordering.
func (e *evaluation) byMetric(name string) order {
	if !slices.ContainsFunc(list(e.query["postAggregations"]), func(p any) bool {
		return child(p)["name"] == name && child(p)["ordering"] == "numericFirst"
	}) {
		return byColumn(name, "")
	}
	finite := func(g *group) bool {
		x, isNumber := g.values[name].(float64)
		return isNumber && !math.IsNaN(x) && !math.IsInf(x, 0)
	}
	return func(a, b *group) int { return cmp.Or(compareFlags(finite(a), finite(b)), byColumn(name, "")(a, b)) }
}

func (e *evaluation) timeseries() (answer []any) {
	var filled []int64
	if e.context["skipEmptyBuckets"] != true {
		if filled = e.coveredBuckets(); e.all {
			filled = []int64{0}
		}
	}
	groups := e.groups(nil, filled)
	if sortGroups(groups, byTime); e.query["descending"] == true {
		slices.Reverse(groups)
	}
	total := &group{values: object{}}
	for _, g := range window(groups, nil, e.query["limit"]) {
		answer = append(answer, object{"timestamp": e.timestamp(g.bucket), "result": g.values})
		total.records = append(total.records, g.records...)
	}
	if e.context["grandTotal"] == true {
		e.aggregate(total)
		answer = append(answer, object{"timestamp": nil, "result": total.values})
	}
	return answer
}

func (e *evaluation) topN() []any {
	d := readDimension(e.query["dimension"])
	groups, metric := e.groups([]dimension{d}, nil), child(e.query["metric"])
	inverted := metric["type"] == "inverted"
	if inverted {
		metric = child(metric["metric"])
	}
	var nulls, rank order
	if name := text(metric["metric"]); metric["type"] == "numeric" {
		nulls, rank = reversed(byNullness(name)), reversed(e.byMetric(name))
	} else {
		nulls, rank = byNullness(d.name), byColumn(d.name, text(metric["ordering"]))
	}
	if inverted {
		rank = reversed(rank)
	}
	if stop := metric["previousStop"]; stop != nil {
		groups = slices.DeleteFunc(groups, func(g *group) bool {
			return g.values[d.name] == nil || rank(g, &group{values: object{d.name: stop}}) <= 0
		})
	}
	sortGroups(groups, nulls, rank, byColumn(d.name, ""))
	return e.lists(groups, e.coveredBuckets(), integer(e.query["threshold"]))
}

// lists gives the first groups of each bucket that has any, or that is listed.
func (e *evaluation) lists(groups []*group, listed []int64, limit int) (answer []any) {
	results := map[int64][]any{}
	for _, bucket := range listed {
		results[bucket] = nil
	}
	for _, g := range groups {
		if len(results[g.bucket]) < limit {
			results[g.bucket] = append(results[g.bucket], g.values)
		}
	}
	for _, bucket := range slices.Sorted(maps.Keys(results)) {
		answer = append(answer, object{"timestamp": e.timestamp(bucket), "result": results[bucket]})
	}
	return answer
}

func (e *evaluation) groupBy() (answer []any) {
	var dimensions []dimension
	for _, spec := range list(e.query["dimensions"]) {
		dimensions = append(dimensions, readDimension(spec))
	}
	var summary []int64
	if e.all && len(dimensions) == 0 {
		summary = []int64{0}
	}
	having, limits := readHaving(e.query["having"]), child(e.query["limitSpec"])
	groups := slices.DeleteFunc(e.subtotals(dimensions, summary), func(g *group) bool {
		return having(func(name string) any { return g.values[name] }) != yes
	})
	orders := e.groupOrders(dimensions, list(limits["columns"]))
	if len(list(limits["columns"]))+integer(limits["offset"])+integer(limits["limit"]) == 0 {
		orders = append([]order{bySet}, orders...)
	}
	sortGroups(groups, orders...)
	for _, g := range window(groups, limits["offset"], limits["limit"]) {
		answer = append(answer, object{"version": "v1", "timestamp": e.timestamp(g.bucket), "event": g.values})
	}
	return answer
}

func (e *evaluation) groupOrders(dimensions []dimension, sortColumns []any) []order {
	var asked []order
	natural := []order{bySet}
	for _, spec := range sortColumns {
		name := text(child(spec)["dimension"])
		o := e.byMetric(name)
		if slices.ContainsFunc(dimensions, func(d dimension) bool { return d.name == name }) {
			o = byColumn(name, cmp.Or(text(child(spec)["dimensionOrder"]), "lexicographic"))
		}
		if child(spec)["direction"] == "descending" {
			o = reversed(o)
		}
		asked = append(asked, o)
	}
	for _, d := range dimensions {
		natural = append(natural, byColumn(d.name, ""))
	}
	switch {
	case e.context["sortByDimsFirst"] != true:
		return slices.Concat([]order{byTime}, asked, natural)
	case len(asked) == 0:
		return append(natural, byTime)
	}
	return slices.Concat(asked, []order{byTime}, natural)
}

func (e *evaluation) search() []any {
	names := allColumns
	if asked := list(e.query["searchDimensions"]); len(asked) > 0 {
		names = nil
		for _, name := range asked {
			names = append(names, text(name))
		}
	}
	matches := readPattern(child(e.query["query"]))
	var hits []*group
	for _, name := range names {
		for _, g := range e.groups([]dimension{readDimension(name)}, nil) {
			if v := g.values[name]; v != nil && matches(text(v)) {
				hits = append(hits, &group{bucket: g.bucket, values: object{"dimension": name, "value": v, "count": int64(len(g.records))}})
			}
		}
	}
	sortGroups(hits, byColumn("value", text(child(e.query["sort"])["type"])), byColumn("dimension", ""), byColumn("value", ""))
	var listed []int64
	if e.all {
		listed = e.coveredBuckets()
	}
	return e.lists(hits, listed, cmp.Or(integer(e.query["limit"]), 1000))
}

func (e *evaluation) timeBoundary() []any {
	if len(e.records) == 0 {
		return nil
	}
	earlier := func(a, b record) int { return cmp.Compare(a.time, b.time) }
	first, last := chrono.FormatISO(slices.MinFunc(e.records, earlier).time), chrono.FormatISO(slices.MaxFunc(e.records, earlier).time)
	switch e.query["bound"] {
	case "minTime":
		return []any{object{"timestamp": first, "result": object{"minTime": first}}}
	case "maxTime":
		return []any{object{"timestamp": last, "result": object{"maxTime": last}}}
	}
	return []any{object{"timestamp": first, "result": object{"minTime": first, "maxTime": last}}}
}
