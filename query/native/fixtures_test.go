package native_test

import (
	"context"
	"testing"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/native"
	"github.com/hengedb/henge/query/oracle"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/query/testbed"
	"github.com/hengedb/henge/segments"
)

// withNames adds the lookup "companies" to a scope.
func withNames(ctx context.Context) context.Context {
	outer := scope.Of(ctx)
	inner := outer
	inner.JavaScript = true
	inner.Lookups = func(name string) *scope.Lookup {
		if name == "companies" {
			return &scope.Lookup{Version: 1, Entries: map[string]string{"ACME": "Acme Inc", "Bolt2": "Bolt", "Bolt12": "Bolt", "9": "nine"}}
		}
		return outer.Lookup(name)
	}
	return scope.With(ctx, inner)
}

// addCandles adds the rolled-up table "candles": a day in January and two in March. The
// metric volume changes its type on the last, whose afternoon is hidden.
func addCandles(t testing.TB, cluster *testbed.Cluster) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	cluster.Use("candles")
	var start int64
	for _, day := range [][2]string{{"2024-01-01", "longSum"}, {"2024-03-08", "longSum"}, {"2024-03-09", "doubleSum"}} {
		metrics, err := native.ParseAggregators([]byte(`[{"type": "count", "name": "trades"}, {"type": "`+day[1]+`", "name": "volume", "fieldName": "n"},
			{"type": "doubleFirst", "name": "open", "fieldName": "n"}, {"type": "thetaSketch", "name": "buyers", "fieldName": "n"}]`), "metricsSpec")
		check(err)
		rollup, err := aggregate.NewRollup(metrics, true, chrono.Granularity{Duration: hour})
		check(err)
		start, err = chrono.ParseISO(day[0], nil)
		check(err)
		var keys, inputs []oracle.Row
		for i, symbol := range []string{"ACME", "ACME", "Zinc"} {
			at := start + int64(i/2*18*hour)
			keys = append(keys, oracle.Row{Time: at, Values: map[string]any{"symbol": symbol}})
			inputs = append(inputs, oracle.Row{Time: at, Values: map[string]any{"n": int64(i + 1)}})
		}
		rows, err := rollup.Apply(t.Context(), testbed.Table(keys), testbed.Table(inputs), 0)
		check(err)
		check(cluster.Append(chrono.Interval{Start: start, End: start + 24*hour}, rows, segments.WriteOptions{Rollup: rollup.Describe()}))
	}
	cluster.Hide(chrono.Interval{Start: start + 12*hour, End: start + 24*hour})
}
