package systemtest

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/oracle"
)

var (
	seeds     = flag.Uint64("seeds", 4, "how many datasets to query")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first dataset")
)

type object = map[string]any

// Whichever node takes the rows and the query, and with one node gone, the answer is the oracle's.
func TestRandomQueriesAgreeWithTheOracle(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			data := oracle.NewDataset(random, 2000, seed%4 == 3)
			all := startCluster(t)
			anyNode := func() *node { return all[random.IntN(len(all))] }
			for i, b := range data.Batches {
				if !b.Replaces.Empty() {
					anyNode().load(dropTask(t, b.Replaces))
				}
				anyNode().ok(putSchema(oracle.DataSource, oracleSchema(t, data, b)))
				for j, piece := range slices.Collect(slices.Chunk(b.Rows, 1+len(b.Rows)/(1+random.IntN(12)))) {
					anyNode().ok(push(oracle.DataSource, fmt.Sprint(i, "/", j), oracleText(t, piece)))
				}
			}

			const queries = 60
			for i := range queries {
				if i == queries/2 {
					victim := anyNode()
					victim.kill()
					all = all.without(victim)
				}
				q := data.NewQuery(random)
				if err := data.Check(q, []byte(anyNode().ok(query(string(q))).body)); err != nil {
					t.Errorf("%v\nquery: %s", err, q)
				}
			}
		})
	}
}

func duration(millis int64) object { return object{"type": "duration", "duration": millis} }

// dropTask replaces exactly an interval with nothing: its one row lies just outside.
func dropTask(t *testing.T, interval chrono.Interval) string {
	t.Helper()
	chunk := duration(interval.End - interval.Start)
	chunk["origin"] = chrono.FormatISO(interval.Start)
	schema := encode(t, object{
		"dataSource": oracle.DataSource, "timestampSpec": object{"column": "time", "format": "millis"},
		"granularitySpec": object{"segmentGranularity": chunk, "intervals": []string{interval.String()}},
	})
	return `{"type": "index_parallel", "spec": {"dataSchema": ` + schema + `,
		"ioConfig": {"type": "index_parallel", "dropExisting": true, ` + inlineJSON(t, encode(t, object{"time": interval.End})) + `}}}`
}

// oracleSchema gives each column the type that it has in one batch.
func oracleSchema(t *testing.T, data *oracle.Dataset, b oracle.Batch) string {
	t.Helper()
	types := map[string]string{}
	for _, row := range b.Rows {
		for name, value := range row.Values {
			types[name] = columnType(value)
		}
	}
	var dimensions, metrics []object
	for _, metric := range data.Metrics {
		delete(types, metric.Name)
		spec := object{"type": metric.Type, "name": metric.Name}
		if metric.Type != "count" {
			spec["fieldName"] = metric.Name
		}
		metrics = append(metrics, spec)
	}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		dimensions = append(dimensions, object{"type": types[name], "name": name})
	}
	return encode(t, object{
		"timestampSpec": object{"column": "time", "format": "millis"}, "dimensionsSpec": object{"dimensions": dimensions}, "metricsSpec": metrics,
		"granularitySpec": object{"segmentGranularity": duration(data.Chunk), "queryGranularity": duration(data.QueryGranularity), "rollup": len(metrics) > 0},
	})
}

func columnType(value any) string {
	switch value.(type) {
	case int64:
		return "long"
	case float32:
		return "float"
	case float64:
		return "double"
	}
	return "string"
}

func oracleText(t *testing.T, rows []oracle.Row) string {
	t.Helper()
	var text strings.Builder
	for _, row := range rows {
		fields := object{"time": row.Time}
		for name, value := range row.Values {
			// JSON has no such numbers, so they go as text, in Java's spelling.
			if number, ok := value.(float64); ok && (math.IsNaN(number) || math.IsInf(number, 0)) {
				value = strings.Replace(fmt.Sprint(number), "Inf", "Infinity", 1)
			}
			fields[name] = value
		}
		text.WriteString(encode(t, fields) + "\n")
	}
	return text.String()
}
