package native_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/native"
	"github.com/hengedb/henge/query/oracle"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/testbed"
	"github.com/hengedb/henge/segments"
)

// The scripts in testdata have these commands:
//
//	query [pretty]  answers a query over the rows of trades(); its dataSource and intervals may be left out
//	settings        shows what a query's context asks of the server
//	filter          reads a filter as a spec does
//	aggregators     reads a list of aggregators as a spec does
func TestScripts(t *testing.T) {
	cluster := trades(t)
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			output, err := run(t, cluster, d)
			if err != nil {
				return fmt.Sprintf("%s: %v", problem.KindOf(err), err)
			}
			return output
		})
	})
}

func run(t *testing.T, cluster *testbed.Cluster, d *datadriven.TestData) (string, error) {
	switch d.Cmd {
	case "query":
		answer, err := cluster.Answer(withNames(t.Context()), withDefaults(d.Input), d.HasArg("pretty"))
		if err != nil || d.HasArg("pretty") {
			return string(answer), err
		}
		return lineForEachElement(t, answer), nil
	case "settings":
		q, err := native.Parse(withDefaults(d.Input))
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("id=%q timeout=%v partial=%t", q.ID, q.Timeout, q.AllowPartial), nil
	case "filter":
		f, err := native.ParseFilter([]byte(d.Input), "transformSpec.filter")
		return fmt.Sprintf("%T", f), err
	case "aggregators":
		specs, err := native.ParseAggregators([]byte(d.Input), "metricsSpec")
		var lines []string
		for _, spec := range specs {
			lines = append(lines, fmt.Sprint(spec.Name, " ", spec.Kind, " ", spec.ResultType(), " ", spec.Reads()))
		}
		return strings.Join(lines, "\n"), err
	}
	return "", fmt.Errorf("unknown command %q", d.Cmd)
}

// withDefaults relies on the last of a repeated field winning.
func withDefaults(query string) []byte {
	if fields, ok := strings.CutPrefix(query, `{"queryType"`); ok {
		query = `{"dataSource": "trades", "intervals": "2024/2025", "queryType"` + fields
	}
	return []byte(query)
}

func lineForEachElement(t *testing.T, answer []byte) string {
	var elements []json.RawMessage
	if err := json.Unmarshal(answer, &elements); err != nil {
		t.Fatalf("%v in %s", err, answer)
	}
	var lines bytes.Buffer
	for _, element := range elements {
		fmt.Fprintf(&lines, "%s\n", element)
	}
	if len(elements) == 0 {
		return "[]"
	}
	return lines.String()
}

// trades has three segments on two days, with a day between them. The last lacks
// the columns shares and tags, and has id as text.
func trades(t testing.TB) *testbed.Cluster {
	type values = map[string]any
	at := func(time string, v values) oracle.Row {
		millis, err := chrono.ParseISO("2024-03-"+time, nil)
		if err != nil {
			t.Fatal(err)
		}
		return oracle.Row{Time: millis, Values: v}
	}
	cluster := testbed.New("trades", 3, rand.New(rand.NewPCG(1, 1)))
	for _, rows := range [][]oracle.Row{{
		at("09T09:30", values{"id": int64(1), "symbol": "ACME", "shares": int64(10), "price": 1.5, "fee": float32(0.1), "tags": []string{"block", "dark"}}),
		at("09T09:30", values{"id": int64(2), "symbol": "Bolt12", "shares": int64(9), "price": 20.0, "fee": float32(0.2), "tags": "dark"}),
		at("09T12:15", values{"id": int64(3), "symbol": "ACME", "shares": int64(0), "price": 2.25}),
	}, {
		at("09T09:30", values{"id": int64(4), "symbol": "Bolt2", "shares": int64(-4), "price": 1e7, "fee": float32(0.3), "tags": []string{"50%", "block"}}),
		at("09T12:15", values{"id": int64(5), "shares": int64(5), "price": 3.0}),
	}, {
		at("11T06:00", values{"id": "6", "symbol": "", "price": 0.5}),
		at("11T08:00", values{"id": "x\"\\\n", "symbol": "ACME", "price": 4.0}),
	}} {
		const day = 86_400_000
		start := rows[0].Time / day * day
		if err := cluster.Append(chrono.Interval{Start: start, End: start + day}, testbed.Table(rows), segments.WriteOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	addCandles(t, cluster)
	return cluster
}
