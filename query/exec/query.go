package exec

import (
	"context"

	"github.com/hengedb/henge/query/plan"
)

// Query answers a plan in the scope of ctx, and gives emit the result a page at a time.
func (e *Engine) Query(ctx context.Context, q *plan.Query, catalog Catalog, emit func(*Page) error) error {
	lookups, err := checkPlan(ctx, q)
	if err != nil {
		return err
	}
	found, err := catalog.Segments(q.DataSource, q.Intervals)
	if err != nil {
		return err
	}
	request := &Request{Query: q, Segments: found, Lookups: lookups}
	if q.Scan != nil {
		return mergeScan(ctx, request, catalog, emit)
	}
	var partials []*Partial
	if len(found) > 0 {
		if partials, err = catalog.Fetch(ctx, request); err != nil {
			return err
		}
	}
	return e.finishGroups(ctx, q, partials, emit)
}
