package oracle

import "encoding/json"

// extraction makes a function that suits a column. Its numbers are as a decoded query has them.
func (g *generator) extraction(column string) object {
	if column == "__time" {
		return object{
			"type": "timeFormat", "format": g.pick("EEEE", "yyyy-MM-dd HH", "mm:ss", "ss.SSS"),
			"timeZone": g.pick("UTC", "America/Los_Angeles", "Asia/Kathmandu"),
		}
	}
	number := func(choices ...string) json.Number { return json.Number(g.pick(choices...)) }
	replacement := pick[any](g.Rand, nil, "", "other")
	lookup := object{"type": "map", "map": object{"US": "America", "DE": "", "t1": "t", "t2": "t", "5": "7", "": "empty", "user1": nil}}
	switch g.IntN(12) {
	case 0:
		return object{"type": "cascade", "extractionFns": []any{g.extraction(column), g.extraction(column)}}
	case 1:
		return object{"type": "regex", "expr": g.pick(`(\d)\d`, `^([a-z]*)`), "index": number("0", "1"), "replaceMissingValue": g.oneIn(2), "replaceMissingValueWith": replacement}
	case 2:
		return object{"type": "partial", "expr": g.regex()}
	case 3:
		return object{"type": "searchQuery", "query": object{"type": "contains", "value": g.pick("us", "1", "T")}}
	case 4:
		return object{"type": "substring", "index": number("0", "1", "4"), "length": pick[any](g.Rand, nil, number("1", "2"))}
	case 5:
		return object{"type": "stringFormat", "format": g.pick("[%s]", "%s"), "nullHandling": g.pick("nullString", "emptyString", "returnNull")}
	case 6:
		return object{"type": "bucket", "size": number("1", "5", "0.5")}
	case 7:
		return object{"type": "lookup", "lookup": lookup, "retainMissingValue": true}
	case 8:
		return object{"type": "lookup", "lookup": lookup, "replaceMissingValueWith": replacement}
	}
	return object{"type": g.pick("identity", "upper", "lower", "strlen")}
}

// extractable names a column, or now and then the time, which rollup would have truncated.
func (g *generator) extractable() string {
	if !g.rollup() && g.oneIn(8) {
		return "__time"
	}
	return g.column()
}

func (g *generator) extractionDimension(name string) object {
	column := g.extractable()
	return object{"type": "extraction", "dimension": column, "outputName": name, "extractionFn": g.extraction(column)}
}

func (g *generator) extractionFilter() object {
	if g.oneIn(5) {
		return object{"type": "columnComparison", "dimensions": some(g, 2, 3, func(int) any {
			return pick[any](g.Rand, g.column(), g.pick("country", "tags", "sparse"), g.extractionDimension("compared"))
		})}
	}
	column := g.extractable()
	f := object{"dimension": column, "extractionFn": g.extraction(column)}
	extracted := func(int) any {
		if column == "__time" {
			return readExtraction(f["extractionFn"])(pick(g.Rand, g.data.live...).Time)
		}
		return readExtraction(f["extractionFn"])(g.sample(column))
	}
	switch f["type"] = g.pick("selector", "extraction", "in", "bound", "regex"); f["type"] {
	case "in":
		f["values"] = some(g, 1, 4, extracted)
	case "bound":
		f[g.pick("lower", "upper")], f["ordering"] = text(extracted(0)), g.pick("lexicographic", "strlen")
	case "regex":
		f["pattern"] = g.regex()
	default:
		f["value"] = extracted(0)
	}
	return f
}
