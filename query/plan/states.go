package plan

import (
	"slices"

	"github.com/hengedb/henge/query/aggregate"
)

// ShareStates lets a Group's aggregators merge the sketches of its subqueries,
// where they would otherwise count the subqueries' estimates.
func (q *Query) ShareStates() {
	for _, source := range q.From {
		sub := source.Subquery
		if sub == nil || sub.Query.Group == nil {
			continue
		}
		for i := range sub.Query.Group.Aggregators {
			inner := &sub.Query.Group.Aggregators[i]
			merges := func(outer aggregate.Spec) bool { return outer.Merges(*inner) }
			if slices.ContainsFunc(q.Group.Aggregators, merges) {
				inner.KeepState, sub.Columns = true, append(slices.Clip(sub.Columns), aggregate.StateColumn(inner.Name))
			}
		}
	}
}
