package native_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/native"
	"github.com/hengedb/henge/query/problem"
)

// repeated joins n copies of a pattern, each with its number in place of #.
func repeated(pattern string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(pattern, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, ",")
}

func TestLimitsAreRefusedByName(t *testing.T) {
	for want, fields := range map[string]string{
		"the limit is 16777216":       `"padding": "` + strings.Repeat("x", native.MaxBodyBytes) + `"`,
		"nested more than 1000 deep":  `"filter": ` + strings.Repeat(`{"type": "not", "field": `, 2000) + "{}" + strings.Repeat("}", 2000),
		"20001 times, and the limit":  `"filter": {"type": "and", "fields": [` + repeated(`{"type": "null", "column": "c#"}`, 20_001) + "]}",
		"aggregations: the list has":  `"aggregations": [` + repeated(`{"type": "count", "name": "c#"}`, 5000) + "]",
		"queryId: must be at most 10": `"context": {"queryId": "` + strings.Repeat("x", 2000) + `"}`,
	} {
		if _, err := native.Parse(withDefaults(`{"queryType": "timeseries", ` + fields + "}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestLongListsBecomeOneTest(t *testing.T) {
	const n = 100_000
	for _, spec := range []string{
		`{"type": "in", "dimension": "id", "values": [` + repeated(`"#"`, n) + "]}",
		`{"type": "or", "fields": [` + repeated(`{"type": "selector", "dimension": "id", "value": #}`, n) + "]}",
	} {
		q, err := native.Parse(withDefaults(`{"queryType": "scan", "filter": ` + spec + "}"))
		if err != nil {
			t.Fatal(err)
		}
		if values := q.Plan.Filter.(filter.Column).Test.(filter.In).Values; len(values) != n || values[n-1].Text != "99999" {
			t.Errorf("the list has %d values, and ends with %v", len(values), values[len(values)-1])
		}
	}
}

func TestDeepestFilterRuns(t *testing.T) {
	const depth = 990
	spec := strings.Repeat(`{"type": "not", "field": `, depth) + `{"type": "selector", "dimension": "id", "value": 2}` + strings.Repeat("}", depth)
	answer, err := trades(t).Answer(t.Context(), withDefaults(`{"queryType": "scan", "columns": ["price"], "filter": `+spec+"}"), false)
	if err != nil || !strings.Contains(string(answer), `"events":[{"price":20.0}]`) {
		t.Errorf("got %s, %v", answer, err)
	}
}

// FuzzParse also runs what parses, since a plan that passed its check must not break the engine.
func FuzzParse(f *testing.F) {
	scripts, _ := filepath.Glob("testdata/*.txt")
	for _, path := range scripts {
		script, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`(?ms)^query\n(.*?)\n----`).FindAllSubmatch(script, -1) {
			f.Add(withDefaults(string(match[1])))
		}
	}
	cluster := trades(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		q, err := native.Parse(body)
		if err == nil {
			if g := q.Plan.Group; g != nil && !g.Granularity.IsAll() {
				return // it could fill millions of buckets
			}
			var answer []byte
			if answer, err = cluster.Answer(t.Context(), body, false); err == nil {
				lineForEachElement(t, answer)
			}
		}
		if err != nil && problem.KindOf(err) == problem.Internal {
			t.Fatalf("not an error for a user: %v", err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	body := withDefaults(`{"queryType": "topN", "granularity": "all", "dimension": "symbol", "metric": "shares", "threshold": 10,
		"filter": {"type": "and", "fields": [{"type": "selector", "dimension": "tags", "value": "dark"},
			{"type": "bound", "dimension": "price", "lower": "1", "ordering": "numeric"}]},
		"aggregations": [{"type": "count", "name": "rows"}, {"type": "longSum", "name": "shares", "fieldName": "shares"}],
		"postAggregations": [{"type": "arithmetic", "name": "mean", "fn": "/",
			"fields": [{"type": "fieldAccess", "fieldName": "shares"}, {"type": "fieldAccess", "fieldName": "rows"}]}]}`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := native.Parse(body); err != nil {
			b.Fatal(err)
		}
	}
}
