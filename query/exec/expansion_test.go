package exec

import (
	"bytes"
	"slices"
	"testing"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/vector"
)

// A batch whose values fill more than one batch moves the cursor while it is
// being expanded, and an aggregator of the same column then reads other rows.
func TestAggregatingTheMultiValueColumnThatIsGrouped(t *testing.T) {
	const rows = 2 * cursor.BatchRows
	times, tags := vector.New(vector.Long), vector.New(vector.String)
	ids := []uint32{tags.Dict.Add("1"), tags.Dict.Add("2"), tags.Dict.Add("4")}
	for row := range rows {
		times.AppendLong(0)
		tags.AppendIDs(ids[:1+row%2*2])
	}
	var file bytes.Buffer
	table := &vector.Table{Rows: rows, Names: []string{vector.TimeColumn, "tags"}, Columns: []*vector.Vector{times, tags}}
	if _, err := segments.Write(&file, table, segments.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	segment, err := segments.Open(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	catalog := &halvingCatalog{engine: NewEngine(Config{}), open: []*segments.Segment{segment}}
	got, err := catalog.ask(t.Context(), plan.Query{Group: &plan.Group{
		Dimensions:  []plan.Dimension{{Name: "tag", Column: "tags", Type: vector.String}},
		Aggregators: []aggregate.Spec{{Kind: aggregate.Sum, Name: "sum", Type: vector.Long, Columns: []string{"tags"}}},
		Order:       []plan.OrderKey{{Column: "tag"}},
	}})
	if want := []string{"1 16384", "2 14336", "4 14336"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
