package oracle

import (
	"cmp"
	"slices"
)

// subtotals groups once for each set. A dimension that a set leaves out is null,
// but still counts a row once for each of its values.
func (e *evaluation) subtotals(dimensions []dimension, summary []int64) (all []*group) {
	if e.query["subtotalsSpec"] == nil {
		return e.groups(dimensions, summary)
	}
	for number, set := range list(e.query["subtotalsSpec"]) {
		blanked := slices.Clone(dimensions)
		for i, d := range dimensions {
			if !slices.Contains(list(set), any(d.name)) {
				blanked[i].values = func(c columns) []any { return make([]any, len(d.values(c))) }
			}
		}
		for _, g := range e.groups(blanked, summary) {
			g.set, all = number, append(all, g)
			for _, spec := range list(e.query["aggregations"]) {
				if child(spec)["type"] == "grouping" {
					g.values[text(child(spec)["name"])] = leftOut(list(child(spec)["groupings"]), list(set))
				}
			}
		}
	}
	return all
}

func leftOut(names, set []any) (bits int64) {
	for _, name := range names {
		if bits *= 2; !slices.Contains(set, name) {
			bits++
		}
	}
	return bits
}

func bySet(a, b *group) int { return cmp.Compare(a.set, b.set) }
