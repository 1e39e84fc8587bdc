package native

import (
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/hengedb/henge/query/native/clause"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
)

const defaultTimeout = 5 * time.Minute

// readContext reads the keys that every query type has. Those that only tune Druid are ignored.
func (r *request) readContext() {
	o := r.context
	if r.ID = o.Text("queryId"); len(r.ID) > maxIDBytes || strings.ContainsFunc(r.ID, unicode.IsControl) {
		o.Failf("queryId", problem.Invalid, "must be at most %d bytes, with no control characters", maxIDBytes)
	}
	r.Timeout = defaultTimeout
	if o.Field("timeout") != nil {
		const longest = math.MaxInt64 / int64(time.Millisecond)
		r.Timeout = time.Duration(min(clause.AtLeast(o, "timeout", 0), longest)) * time.Millisecond
	}
	r.AllowPartial = o.Bool("returnPartialResults", false)
	r.Plan.Running = plan.Running{
		Priority: int(o.Int("priority", 0)), UseCache: o.Bool("useCache", true), PopulateCache: o.Bool("populateCache", true),
	}
	r.readSubqueryLimits()
	r.format.Millis = o.Bool("serializeDateTimeAsLong", false)

	clause.RefuseFlag(o, "bySegment", true)
	clause.RefuseFlag(o, "realtimeSegmentsOnly", true)
	if strings.EqualFold(o.Text("realtimeSegmentsMode"), "exclusive") {
		o.Failf("realtimeSegmentsMode", problem.Unsupported, "the mode exclusive is not supported: every row is in a published segment")
	}
	o.Refuse("postProcessing")
}

// readSubqueryLimits lets a limit of bytes replace one of rows, as Druid does. With
// neither, or with "auto", subqueries are bounded by the query's memory.
func (r *request) readSubqueryLimits() {
	o := r.context
	switch strings.ToLower(o.Text("maxSubqueryBytes")) {
	case "auto":
		return
	case "", "disabled", "unlimited":
	default:
		r.Plan.SubqueryBytes = max(0, o.Int("maxSubqueryBytes", 0))
	}
	if r.Plan.SubqueryBytes == 0 {
		r.Plan.SubqueryRows = max(0, o.Int("maxSubqueryRows", 0))
	}
}
