package aggregate_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/hengedb/henge/ingest"
	"github.com/hengedb/henge/ingest/spec"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/query/testbed"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// datasource takes pushes through ingestion, and rolls them up by minute and by symbol.
type datasource struct {
	*testbed.Cluster
	t      *testing.T
	schema *spec.Schema
}

func newDatasource(t *testing.T, random *rand.Rand, metrics string) *datasource {
	schema, err := spec.ParseSchema(fmt.Appendf(nil, `{"timestampSpec": {"column": "t", "format": "millis"},
		"dimensionsSpec": {"dimensions": ["symbol"]}, "granularitySpec": {"queryGranularity": "minute"}, "metricsSpec": [%s]}`, metrics), "d")
	must(t, err)
	return &datasource{testbed.New("d", 3, random), t, schema}
}

func (d *datasource) push(lines ...string) error {
	ctx := scope.With(d.t.Context(), scope.Scope{JavaScript: true})
	rows, err := ingest.ParsePush(ctx, d.schema, ingest.Push{Body: []byte(strings.Join(lines, "\n"))})
	if err != nil {
		return err
	}
	return ingest.WritePushes(ctx, d.schema, []*ingest.Rows{rows}, d.Sink)
}

// pushInPieces merges at random between the pieces, and after them.
func (d *datasource) pushInPieces(random *rand.Rand, lines []string) {
	for piece := range slices.Chunk(lines, 1+len(lines)/(1+random.IntN(12))) {
		if must(d.t, d.push(piece...)); random.IntN(3) == 0 {
			must(d.t, d.Merge())
		}
	}
	for range random.IntN(4) {
		must(d.t, d.Merge())
	}
}

type event = map[string]any

func (d *datasource) groupBy(granularity, rest string) (events []event) {
	answer, err := d.Answer(d.t.Context(), fmt.Appendf(nil, `{"queryType": "groupBy", "dataSource": "d", "intervals": "1970/1971",
		"granularity": %q, "dimensions": ["symbol"], %s}`, granularity, rest), false)
	must(d.t, err)
	var rows []struct {
		Event event `json:"event"`
	}
	must(d.t, json.Unmarshal(answer, &rows))
	for _, row := range rows {
		events = append(events, row.Event)
	}
	return events
}

// aggregators spells each "type name field", with any further members after a space.
func aggregators(specs ...string) string {
	for i, s := range specs {
		parts := append(strings.SplitN(s, " ", 4), "")
		specs[i] = strings.TrimSuffix(fmt.Sprintf(`{"type": %q, "name": %q, "fieldName": %q,%s`, parts[0], parts[1], parts[2], parts[3]), ",") + "}"
	}
	return strings.Join(specs, ",")
}

// Trades come in any order, and many share a millisecond.
func TestCandles(t *testing.T) {
	type trade struct{ time, symbol, price, size int }
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		d := newDatasource(t, random, aggregators("doubleFirst open price", "doubleMax high price", "doubleMin low price", "doubleLast close price", "longSum volume size"))
		var trades []trade
		var lines []string
		for i := range 2000 {
			x := trade{random.IntN(30)*20_000 + random.IntN(2), random.IntN(3), i*7919%2000 + 1, random.IntN(100)}
			trades, lines = append(trades, x), append(lines, fmt.Sprintf(`{"t": %d, "symbol": "%d", "price": %d, "size": %d}`, x.time, x.symbol, x.price, x.size))
		}
		d.pushInPieces(random, lines)
		for granularity, millis := range map[string]int{"minute": 60_000, "five_minute": 300_000, "all": math.MaxInt} {
			candle := func(x trade) int { return x.time/millis*3 + x.symbol }
			slices.SortStableFunc(trades, func(a, b trade) int { return cmp.Or(candle(a)-candle(b), a.time-b.time) })
			var want []event
			for rest := trades; len(rest) > 0; {
				first := rest[0]
				high, low, last, volume := first.price, first.price, 0, 0
				for ; len(rest) > 0 && candle(rest[0]) == candle(first); rest = rest[1:] {
					high, low, last, volume = max(high, rest[0].price), min(low, rest[0].price), rest[0].price, volume+rest[0].size
				}
				want = append(want, event{"symbol": first.symbol, "open": first.price, "high": high, "low": low, "close": last, "volume": volume})
			}
			got := d.groupBy(granularity, `"aggregations": [`+
				aggregators("doubleFirst open open", "doubleMax high high", "doubleMin low low", "doubleLast close close", "longSum volume volume")+"]")
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("seed %d by %s:\ngot  %v\nwant %v", seed, granularity, got, want)
			}
		}
	}
}

func TestStatesSurviveRollup(t *testing.T) {
	const n = 20_000 // each symbol gets the prices 0 to n-1, and n/2 users twice
	var lines []string
	for i := range 2 * n {
		lines = append(lines, fmt.Sprintf(`{"t": %d, "symbol": "s%d", "user": "u%d", "price": %d}`, i*7%180_000, i%2, i/4, i/2*7919%n))
	}
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		d := newDatasource(t, random, aggregators("hyperUnique unique user", "HLLSketchBuild hll user", "thetaSketch theta user",
			"quantilesDoublesSketch prices price", "variance spread price", "doubleMean mean price", "stringAny any symbol")+`,
			{"type": "cardinality", "name": "pairs", "byRow": true, "fields": ["symbol", {"type": "extraction", "dimension": "user", "extractionFn": {"type": "upper"}}]},
			{"type": "expression", "name": "bits", "fields": ["price"], "initialValue": "0", "fold": "bitwiseOr(__acc, price)"},
			{"type": "javascript", "name": "script", "fieldNames": ["price"], "fnReset": "function() { return 0 }",
			 "fnAggregate": "function(sum, x) { return sum + 2 * x }", "fnCombine": "function(a, b) { return a + b }"}`)
		d.pushInPieces(random, lines)
		events := d.groupBy("all", `"aggregations": [`+aggregators("hyperUnique unique unique", "hyperUnique pairs pairs", "HLLSketchMerge hll hll",
			"thetaSketch theta theta", "quantilesDoublesSketch prices prices", `varianceFold spread spread "estimator": "population"`,
			"doubleMean mean mean", "stringAny any any", "doubleSum script script")+`,
			{"type": "expression", "name": "bits", "fields": ["bits"], "initialValue": "0", "fold": "bitwiseOr(__acc, bits)"}],
			"postAggregations": [{"type": "quantilesDoublesSketchToQuantile", "name": "p90", "fraction": 0.9, "field": {"type": "fieldAccess", "fieldName": "prices"}}]`)
		if len(events) != 2 {
			t.Fatal(events)
		}
		for _, e := range events {
			for name, want := range map[string][2]float64{
				"unique": {n / 2, 0.07}, "pairs": {n / 2, 0.07}, "hll": {n / 2, 0.05}, "theta": {n / 2}, "prices": {n}, "p90": {0.9 * n, 0.02},
				"spread": {(n*n - 1) / 12.0, 1e-12}, "mean": {(n - 1) / 2.0}, "bits": {1<<15 - 1}, "script": {n * (n - 1)},
			} {
				if got, _ := e[name].(float64); math.Abs(got-want[0]) > want[0]*want[1] {
					t.Errorf("seed %d: %s is %v, want %v", seed, name, e[name], want[0])
				}
			}
			if e["any"] != e["symbol"] {
				t.Errorf("seed %d: any of %v is %v", seed, e["symbol"], e["any"])
			}
		}
	}
}

// The sketches were made by the Java libraries: see query/sketch/testdata.
func TestSketchesBuiltElsewhere(t *testing.T) {
	d := newDatasource(t, rand.New(rand.NewPCG(1, 1)), aggregators(`thetaSketch theta theta "isInputThetaSketch": true`, "thetaSketch ownTheta id",
		"HLLSketchMerge hll hll", "HLLSketchBuild ownHLL id", "HLLSketchBuild ownText user", `hyperUnique unique unique "isInputHyperUnique": true`,
		"hyperUnique ownUnique user", "quantilesDoublesSketch prices price"))
	must(t, d.push(
		`{"t": 0, "theta": "AgMDAAAazJMCAAAAAACAPxX5fcu9hqEF5Wth7siARCA=", "hll": "AgEHCAMIBwDL18IEK/L7BoYv+Q11gWYHgbxdBntl5gj8LUIK", "unique": "AQAAAgAAAAA9QAIIEA==", "price": "AgMIGhAAAAABAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="}`,
		`{"t": 1, "hll": "AwEHDAUIAAEKAAAAQzkRBWQM4AilBNojh/AvBcW8vRM/59QKGXMGBJuDbgleUUYPH/g7GQ==", "id": 0, "user": ["üser 😀 0", "üser 😀 1"], "price": "8"}`,
		`{"t": 60000, "id": "1", "price": [2, null, 3.5], "theta": ""}`))
	field := func(name string) string { return fmt.Sprintf(`{"type": "fieldAccess", "fieldName": %q}`, name) }
	got := d.groupBy("all", `"aggregations": [`+aggregators("thetaSketch theta theta", "thetaSketch ownTheta ownTheta", `HLLSketchMerge hll hll "round": true`,
		`HLLSketchMerge ownHLL ownHLL "round": true`, `HLLSketchMerge ownText ownText "round": true`, "quantilesDoublesSketch prices prices")+`],
		"postAggregations": [
		{"type": "thetaSketchEstimate", "name": "both", "field": {"type": "thetaSketchSetOp", "func": "INTERSECT", "fields": [`+field("theta")+","+field("ownTheta")+`]}},
		{"type": "HLLSketchEstimate", "name": "either", "round": true, "field": {"type": "HLLSketchUnion", "fields": [`+field("hll")+","+field("ownHLL")+","+field("ownText")+`]}}]`)
	// Only the text "1" is new: it is not the number 1.
	if want := "[map[both:1 either:18 hll:17 ownHLL:2 ownText:2 ownTheta:2 prices:4 symbol:<nil> theta:2]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	uniques := d.groupBy("all", `"context": {"finalize": false}, "aggregations": [`+aggregators("hyperUnique a unique", "hyperUnique b ownUnique")+"]")[0]
	if uniques["a"] != "AQAAAgAAAAA9QAIIEA==" || uniques["b"] != uniques["a"] {
		t.Errorf("got %v", uniques)
	}
	answer, err := d.Answer(t.Context(), []byte(`{"queryType": "scan", "dataSource": "d", "intervals": "1970/PT1M", "columns": ["theta"]}`), false)
	if must(t, err); !strings.Contains(string(answer), `{"theta":"AgMDAAAazJMCAAAAAACAPxX5fcu9hqEF5Wth7siARCA="}`) {
		t.Errorf("a scan gave %s", answer)
	}
	for row, want := range map[string]string{
		`"theta": "AgEHCAMIBwDL18IEK/L7BoYv+Q11gWYHgbxdBntl5gj8LUIK"`: "not a valid theta sketch: its family is 7",
		`"hll": "AgEH"`: "not a valid HLL sketch: it has only 3 bytes",
		`"unique": 5`:   "expected a sketch in base64",
		`"price": "$5"`: "not a number, and not a sketch in base64",
	} {
		if err := d.push(`{"t": 0}`, `{"t": 0, `+row+"}"); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s: got %v, want %s", row, err, want)
		}
	}
}
