package native

import (
	"cmp"

	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/native/clause"
	"github.com/hengedb/henge/query/native/response"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

const defaultBatchSize = 20480

var (
	timeOrders     = map[string]plan.TimeOrder{"none": plan.Unordered, "ascending": plan.Ascending, "descending": plan.Descending}
	compactFormats = map[string]bool{"list": false, "compactedList": true}
)

func readScan(r *request) {
	o := r.body
	clause.RefuseFlag(o, "legacy", true)
	if o.Text("resultFormat") == "valueVector" {
		o.Failf("resultFormat", problem.Unsupported, "the format valueVector is not supported")
	}
	r.readRows()
	scan := &plan.Scan{Order: readScanOrder(o)}
	scan.Offset, scan.Limit = clause.AtLeast(o, "offset", 0), clause.AtLeast(o, "limit", 0)

	asked, listed := clause.Texts(o, clause.Columns(o, "columns")), map[string]bool{}
	for _, name := range asked {
		if !listed[name] {
			scan.Columns, listed[name] = append(scan.Columns, name), true
		}
	}
	if scan.Order != plan.Unordered && len(asked) > 0 && !listed[vector.TimeColumn] {
		o.Failf("columns", problem.Invalid, "must include %s if the rows are in time order", vector.TimeColumn)
	}
	r.Plan.Scan, r.nested = scan, &plan.Subquery{Query: r.Plan}
	r.format.Shape = response.Batches{
		Columns:     asked,
		Size:        cmp.Or(clause.AtLeast(o, "batchSize", 0), defaultBatchSize),
		Compact:     clause.Choice(o, "resultFormat", compactFormats, false),
		NameSegment: scan.Order == plan.Unordered,
	}
}

// readScanOrder reads order and orderBy, which must agree.
func readScanOrder(o *jsonobject.Object) plan.TimeOrder {
	order := clause.Choice(o, "order", timeOrders, plan.Unordered)
	for i, spec := range o.Elements("orderBy") {
		key := spec.Object()
		key.Require("columnName", "order")
		keyOrder := clause.Choice(key, "order", timeOrders, plan.Unordered)
		switch {
		case i > 0 || key.Text("columnName") != vector.TimeColumn:
			key.Failf("columnName", problem.Unsupported, "ordering a scan by anything but %s alone is not supported", vector.TimeColumn)
		case keyOrder == plan.Unordered:
			key.Failf("order", problem.Invalid, "must be ascending or descending")
		case order != plan.Unordered && order != keyOrder:
			key.Failf("order", problem.Invalid, "contradicts the query's order")
		}
		o.Fail(key.Finish())
		order = keyOrder
	}
	return order
}
