package oracle

import (
	"strings"
	"testing"
)

// A judge that passed everything would make every test of the engine pass.
func TestWrongAnswersAreCaught(t *testing.T) {
	d := &Dataset{Chunk: day, QueryGranularity: 1, live: []Row{
		{Time: 5, Values: map[string]any{"country": "US", "amount": 1.5}},
		{Time: 9, Values: map[string]any{"country": "DE", "amount": 2.5}},
	}}
	const (
		topN = `{"queryType": "topN", "dataSource": "events", "intervals": ["1970/1971"], "dimension": "country", "threshold": 5, "metric": {"type": "numeric", "metric": "n"},
			"aggregations": [{"type": "doubleSum", "name": "n", "fieldName": "amount"}]}`
		ranked  = `[{"timestamp":"1970-01-01T00:00:00.005Z","result":[{"country":"DE","n":2.5},{"country":"US","n":1.5}]}]`
		scan    = `{"queryType": "scan", "dataSource": "events", "intervals": ["1970/1971"], "columns": ["country"], "order": "none", "batchSize": 5}`
		scanned = `[{"columns":["country"],"events":[{"country":"DE"},{"country":"US"}]}]`
	)
	for _, c := range []struct{ query, answer, right, wrong string }{
		{topN, ranked, `2.5`, `2.50`},
		{topN, ranked, `.005Z`, `.000Z`},
		{topN, ranked, `,{"country":"US","n":1.5}`, ``},
		{topN, ranked, `"n":1.5`, `"n":1.5,"extra":null`},
		{scan, scanned, `"US"`, `"DE"`},
		{scan, scanned, `,{"country":"US"}`, ``},
	} {
		if err := d.Check([]byte(c.query), []byte(c.answer)); err != nil {
			t.Errorf("%s was refused: %v", c.answer, err)
		}
		if wrong := strings.Replace(c.answer, c.right, c.wrong, 1); d.Check([]byte(c.query), []byte(wrong)) == nil {
			t.Errorf("%s was accepted", wrong)
		}
	}
}
