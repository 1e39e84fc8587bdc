package oracle

import (
	"fmt"
	"slices"
	"strings"
)

func (g *generator) aggregations() {
	g.query["aggregations"] = some(g, 1, 5, func(i int) object {
		spec, exact := g.aggregator()
		for i == 0 && !exact { // something to sort by
			spec, exact = g.aggregator()
		}
		if spec["type"] == "expression" {
			spec["name"], spec["combine"] = fmt.Sprint("a", i), fmt.Sprint("__acc + a", i)
		}
		if g.oneIn(4) {
			spec = object{"type": "filtered", "aggregator": spec, "filter": g.filter(1)}
		}
		if spec["name"] = fmt.Sprint("a", i); exact {
			g.exact = append(g.exact, text(spec["name"]))
		}
		return spec
	})
	g.query["postAggregations"] = some(g, 0, 2, func(i int) object {
		spec := g.postAggregator(2)
		spec["name"] = fmt.Sprint("p", i)
		g.exact = append(g.exact, text(spec["name"]))
		return spec
	})
}

// aggregator also reports whether the result is an exact number.
func (g *generator) aggregator() (spec object, exact bool) {
	kind := g.IntN(15)
	if kind == 0 {
		fields := some(g, 1, 2, func(int) string { return g.pick(g.pick(textColumns...), "country", "tags", "clicks") })
		if g.rollup() {
			fields = []string{g.column(), g.column()}
		}
		return object{"type": "cardinality", "fields": fields, "byRow": g.oneIn(2), "round": g.oneIn(2)}, false
	}
	if g.rollup() {
		metric := pick(g.Rand, g.data.Metrics...)
		return object{"type": strings.Replace(metric.Type, "count", "longSum", 1), "fieldName": metric.Name}, metric.Type != "stringLast"
	}
	valueType, column := g.pick("long", "float", "double"), g.pick(g.pick(numberColumns...), g.pick(numberColumns...), g.column())
	switch kind {
	case 12:
		sketch := g.pick("hyperUnique", "HLLSketchBuild", "thetaSketch")
		return object{"type": sketch, "fieldName": g.pick("country", "tags", "user", "serial")}, false
	case 13:
		if g.oneIn(2) {
			return object{"type": "quantilesDoublesSketch", "fieldName": g.pick("clicks", "amount", "tags")}, false // a fieldAccess gives the sketch
		}
		return object{"type": "variance", "fieldName": g.pick("clicks", "amount", "tags"), "estimator": g.pick("population", "sample")}, false
	case 14:
		field := g.pick("country", "tags", "clicks")
		return object{
			"type": "expression", "fields": []string{field}, "initialValue": "0", "isNullUnlessAggregated": false,
			"fold": "__acc + notnull(" + field + ")",
		}, true
	case 1, 2:
		return object{"type": "count"}, true
	case 3:
		return object{"type": "string" + g.pick("First", "Last", "Any"), "fieldName": g.column()}, false
	case 4, 5:
		return object{"type": valueType + g.pick("First", "Last", "Any"), "fieldName": column}, true
	case 6:
		return object{"type": valueType + g.pick("Sum", "Min", "Max"), "expression": pick(g.Rand, numberFormulas...).text}, true
	case 7, 8:
		return object{"type": valueType + g.pick("Min", "Max"), "fieldName": column}, true
	}
	addsExactly := !slices.Contains([]string{"big", "price", "noise", "code", "vText"}, column)
	if kind == 9 {
		return object{"type": "doubleMean", "fieldName": column}, addsExactly
	}
	return object{"type": valueType + "Sum", "fieldName": column}, addsExactly || valueType == "long"
}

func (g *generator) postAggregator(depth int) object {
	operand := func(int) object { return g.postAggregator(depth - 1) }
	switch kind := g.IntN(6); {
	case depth > 0 && kind < 3:
		return object{
			"type": "arithmetic", "fn": g.pick("+", "-", "*", "/", "/", "quotient"), "fields": some(g, 2, 3, operand),
			"ordering": pick[any](g.Rand, nil, "numericFirst"),
		}
	case depth > 0 && kind == 3:
		return object{"type": g.pick("long", "double") + g.pick("Greatest", "Least"), "fields": some(g, 1, 3, operand)}
	case g.oneIn(4):
		return object{"type": "constant", "value": pick[any](g.Rand, 0, 100, 0.5, -2)}
	}
	return object{"type": "fieldAccess", "fieldName": g.pick(g.exact...)}
}
