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
	a := &answering{engine: e, catalog: catalog, lookups: lookups, running: q.Running}
	return a.query(ctx, q, emit)
}

// answering is what a query shares with its subqueries, on the node that was asked.
type answering struct {
	engine  *Engine
	catalog Catalog
	lookups []LookupVersion
	running plan.Running

	held                      int // bytes of all subqueries' rows
	countedRows, countedBytes int64
}

// input is some of a query's rows: segments, none twice, and who can read them.
type input struct {
	fetcher Fetcher
	request *Request
}

func (a *answering) query(ctx context.Context, q *plan.Query, emit func(*Page) error) error {
	inputs, err := a.inputs(ctx, q)
	if err != nil {
		return err
	}
	if q.Scan != nil && q.Scan.Paged {
		return pageScan(ctx, q, inputs, emit)
	} else if q.Scan != nil {
		return mergeScan(ctx, q.Scan, inputs, emit)
	}
	if q.Describe != nil {
		keepRecent(inputs, q.Describe.Recent)
	}
	var partials []*Partial
	for _, in := range inputs {
		if len(in.request.Segments) == 0 {
			continue
		}
		fetched, err := in.fetcher.Fetch(ctx, in.request)
		if err != nil {
			return err
		}
		partials = append(partials, fetched...)
	}
	if q.Describe != nil {
		return emit(descriptionPage(partials))
	}
	return a.engine.finishGroups(ctx, q, partials, emit)
}

// inputs works out all that is not a table, so that a holder needs only its segments and the request.
func (a *answering) inputs(ctx context.Context, q *plan.Query) ([]input, error) {
	sent := *q
	sent.From, sent.Joins, sent.Running = nil, nil, a.running
	for _, join := range q.Joins {
		rows, err := a.rowsOf(ctx, join.Right)
		if err != nil {
			return nil, err
		}
		join.Right = plan.Source{Inline: rows}
		sent.Joins = append(sent.Joins, join)
	}
	request := &Request{Query: &sent, Lookups: a.lookups}
	var stored, inMemory []input
	mentions := map[string]int{}
	for _, source := range q.From {
		if !source.IsTable() {
			rows, err := a.rowsOf(ctx, source)
			if err != nil {
				return nil, err
			}
			in, err := a.memoryInput(ctx, request, rows, uint64(len(inMemory)))
			if err != nil {
				return nil, err
			}
			inMemory = append(inMemory, in)
			continue
		}
		found, err := a.catalog.Segments(source.Table, q.Intervals)
		if err != nil {
			return nil, err
		}
		round := mentions[source.Table] // a table that is named again is read again
		if mentions[source.Table]++; round == len(stored) {
			stored = append(stored, input{a.catalog, request.With(found)})
		} else {
			stored[round].request.Segments = append(stored[round].request.Segments, found...)
		}
	}
	return append(stored, inMemory...), nil
}
