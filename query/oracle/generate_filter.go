package oracle

import (
	"math"
	"slices"
)

// column names a column that may be filtered or grouped by.
func (g *generator) column() string {
	if g.rollup() {
		return g.pick(rollupDimensions...)
	}
	return g.pick(g.pick(textColumns...), g.pick(textColumns...), g.pick(numberColumns...), g.pick(g.pick(numberColumns...), "mixed"))
}

// sample is mostly a value that the column has, which may be null.
func (g *generator) sample(column string) any {
	value := pick(g.Rand, each(pick(g.Rand, g.data.live...).Values[column])...)
	if x, isDouble := value.(float64); g.oneIn(5) || column == "vText" || column == "vNumber" || isDouble && (math.IsNaN(x) || math.IsInf(x, 0)) {
		return pick[any](g.Rand, "x", "", "5", "t2!", "USER1", int64(5), int64(-1), 2.5)
	}
	return value
}

func (g *generator) filter(depth int) object {
	if depth == 0 || g.oneIn(2) {
		return g.leafFilter()
	}
	if g.oneIn(3) {
		return object{"type": g.pick("not", "not", "not", "istrue", "isfalse"), "field": g.filter(depth - 1)}
	}
	return object{"type": g.pick("and", "or", "or"), "fields": some(g, 1, 3, func(int) object { return g.filter(depth - 1) })}
}

func (g *generator) leafFilter() object {
	if g.oneIn(5) {
		return g.extractionFilter()
	}
	column := g.column()
	spelled := func(int) any { return toString(g.sample(column)) }
	valueType := g.pick("STRING", "LONG", "DOUBLE")
	typed := func(int) any {
		for {
			if v := g.sample(column); valueType == "STRING" && v != nil {
				return toString(v)
			} else if toNumber(v) != nil {
				return toNumber(v)
			}
		}
	}
	switch g.IntN(14) {
	case 0, 1:
		return object{"type": "selector", "dimension": column, "value": spelled(0)}
	case 2:
		return object{"type": "in", "dimension": column, "values": some(g, 0, 6, spelled)}
	case 3:
		return object{"type": "equals", "column": column, "matchValueType": valueType, "matchValue": typed(0)}
	case 4:
		return object{"type": "inType", "column": column, "matchValueType": valueType, "values": append(some(g, 1, 4, typed), some(g, 0, 1, func(int) any { return nil })...)}
	case 5:
		return object{"type": "null", "column": column}
	case 6, 7:
		return g.bound(column, spelled)
	case 8:
		f := object{"type": "range", "column": column, "matchValueType": valueType, "lowerOpen": g.oneIn(2), "upperOpen": g.oneIn(2)}
		f[g.pick("lower", "upper")], f[g.pick("lower", "upper")] = typed(0), typed(0)
		return f
	case 9:
		return object{"type": "like", "dimension": column, "escape": "#", "pattern": g.pick("%", "U_", "user1%", "%2", "%e%1%", "50#%#_%", "t_", "", "%.5", "_")}
	case 10:
		return object{"type": "search", "dimension": column, "query": g.searchSpec()}
	case 11:
		return object{"type": "regex", "dimension": column, "pattern": g.regex()}
	case 12:
		return object{"type": "interval", "dimension": "__time", "intervals": some(g, 1, 2, func(int) string { return g.data.someInterval(g.Rand).String() })}
	}
	if g.rollup() || g.oneIn(4) {
		return object{"type": g.pick("true", "false")}
	}
	return object{"type": "expression", "expression": pick(g.Rand, conditionFormulas...).text}
}

// bound has no lower bound only where that means the same for a null and for a
// missing column: as text on a text column, and as numbers on a numeric one.
func (g *generator) bound(column string, spelled func(int) any) object {
	ordering := g.pick(g.ordering(), "numeric", "lexicographic")
	f := object{"type": "bound", "dimension": column, "ordering": ordering, "lowerStrict": g.oneIn(2), "upperStrict": g.oneIn(2)}
	f["lower"], f["upper"] = spelled(0), spelled(0)
	mayBeOpen := slices.Contains(textColumns, column) && ordering != "numeric" ||
		slices.Contains(numberColumns, column) && ordering == "numeric" && column != "vNumber"
	switch {
	case mayBeOpen && f["upper"] != nil && g.oneIn(2):
		f["lower"] = nil
	case f["lower"] == nil:
		f["lower"] = "3"
	case g.oneIn(3):
		f["upper"] = nil
	}
	return f
}

func (g *generator) regex() string {
	return g.pick("^t[12]$", "[Uu][Ss]", "1[0-9]", `\.5`, "^$", "r(2|30)")
}

func (g *generator) searchSpec() object {
	fragment := func(int) string { return g.pick("us", "US", "t1", "1", "ÔT", "er12", ".5", "本") }
	return pick(g.Rand,
		object{"type": "contains", "value": fragment(0), "caseSensitive": g.oneIn(2)},
		object{"type": "insensitive_contains", "value": fragment(0)},
		object{"type": "fragment", "values": some(g, 1, 2, fragment), "caseSensitive": g.oneIn(2)},
		object{"type": "regex", "pattern": g.regex()},
	)
}

func (g *generator) having(textKeys []string, depth int) object {
	name, value := g.pick(g.exact...), pick[any](g.Rand, 0, 1, 2, 2.5, 40, 1000, -3)
	switch kind := g.IntN(8); {
	case kind == 0 && depth > 0:
		return object{"type": "not", "havingSpec": g.having(textKeys, depth-1)}
	case kind <= 2 && depth > 0:
		return object{"type": g.pick("and", "or"), "havingSpecs": some(g, 1, 2, func(int) object { return g.having(textKeys, depth-1) })}
	case kind == 3 && len(textKeys) > 0:
		return object{"type": "dimSelector", "dimension": g.pick(textKeys...), "value": pick[any](g.Rand, nil, "", "US", "t1")}
	case kind == 4:
		return object{"type": "filter", "filter": object{"type": "not", "field": object{"type": "range", "column": name, "matchValueType": "DOUBLE", "upper": value}}}
	}
	return object{"type": g.pick("greaterThan", "lessThan", "equalTo"), "aggregation": name, "value": value}
}
