package systemtest

import (
	"archive/zip"
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hengedb/henge/node/datadir"
)

// Each testdata/formatN.zip is a real data directory, which every later build must open whole.
// Once released, neither a fixture nor the rows and schemas that it was made from may change.
var makeFixture = flag.Bool("make-fixture", false, "write testdata/formatN.zip for the current format, with this build")

const (
	fixtureColumns = `"timestampSpec": {"column": "time", "format": "millis"}, "granularitySpec": {"segmentGranularity": "day", "rollup": false},
		"dimensionsSpec": {"dimensions": [{"type": "long", "name": "id"}, {"type": "long", "name": "fixed"}, {"type": "long", "name": "wide"},
			{"type": "double", "name": "price"}, {"type": "double", "name": "ratio"}, {"type": "float", "name": "half"}, "city", "user", "tags"]}`
	rolledSchema = `{"timestampSpec": {"column": "time", "format": "millis"}, "dimensionsSpec": {"dimensions": ["city"]},
		"granularitySpec": {"segmentGranularity": "day", "queryGranularity": "day", "rollup": true},
		"metricsSpec": [{"type": "count", "name": "rows"}, {"type": "longSum", "name": "ids", "fieldName": "id"},
			{"type": "doubleMax", "name": "price", "fieldName": "price"}, {"type": "longLast", "name": "last", "fieldName": "id"}]}`

	// Rows are loaded by a task, then pushed before the Raft snapshot, and then after it.
	fixtureLoaded    = 9000
	fixturePushRows  = 20
	fixturePushes    = 20
	fixtureEarlyPush = 17
	fixtureRows      = fixtureLoaded + fixturePushes*fixturePushRows
)

// fixtureRow has a column for each way in which values are stored.
type fixtureRow struct {
	Time  int64    `json:"__time"`
	ID    int64    `json:"id"`
	Fixed int64    `json:"fixed"`
	Wide  *int64   `json:"wide"`
	Price float64  `json:"price"`
	Ratio *float64 `json:"ratio"`
	Half  float64  `json:"half"`
	City  string   `json:"city"`
	User  *string  `json:"user"`
	Tags  any      `json:"tags"` // null, a string or a list
}

func fixtureRowsFrom(from, to int64) (rows []fixtureRow) {
	for id := from; id < to; id++ {
		row := fixtureRow{
			Time: firstDay + id*9_000, ID: id, Fixed: 42, Price: float64(id*37%1000) / 100, Half: float64(id%9) - 3.5,
			City: []string{"Oslo", "São Paulo", "東京", ""}[id*id%7%4], Tags: []any{nil, "a", []any{"a", "b"}, []any{"b", "c", "d"}, "d"}[id%5],
		}
		if id%11 != 0 {
			row.Wide, row.Ratio = new((id%5-2)<<60+id%3), new(1/float64(id%13+3))
		}
		if id%3 == 0 {
			row.User = new(fmt.Sprint("user-", id%700))
		}
		rows = append(rows, row)
	}
	return rows
}

func fixtureText(t *testing.T, rows []fixtureRow) string {
	t.Helper()
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(strings.Replace(encode(t, row), "__time", "time", 1) + "\n")
	}
	return text.String()
}

// pushFixtureRows sends some of the numbered pushes to both datasources.
func pushFixtureRows(t *testing.T, n *node, from, to int64) {
	t.Helper()
	for i := from; i < to; i++ {
		first := fixtureLoaded + i*fixturePushRows
		for _, dataSource := range []string{"plain", "rolled"} {
			n.expectJSON(push(dataSource, fmt.Sprint("push-", i), fixtureText(t, fixtureRowsFrom(first, first+fixturePushRows))),
				fmt.Sprintf(`{"result": {"received": %[1]d, "sent": %[1]d, "dropped": 0, "unparseable": 0}}`, fixturePushRows))
		}
	}
}

func writeFixture(t *testing.T, path string) {
	t.Helper()
	n := startNode(t)
	task := func(id string, rows []fixtureRow) string {
		return `{"type": "index", "id": "` + id + `", "spec": {"dataSchema": {"dataSource": "plain", ` + fixtureColumns + `},
			"ioConfig": {"type": "index", ` + inlineJSON(t, fixtureText(t, rows)) + `}}}`
	}
	n.load(task("replaced", fixtureRowsFrom(0, 10)))
	n.load(task("loaded", fixtureRowsFrom(0, fixtureLoaded)))
	n.ok(putSchema("plain", `{`+fixtureColumns+`}`))
	n.ok(putSchema("rolled", rolledSchema))
	pushFixtureRows(t, n, 0, fixtureEarlyPush)
	n.awaitOverview(func(o overview) bool { return o.Segments < 16 })

	// Only a long log is snapshotted, and a small schema is the cheapest entry.
	for range 4200 {
		n.ok(putSchema("padding", `{"timestampSpec": {}}`))
	}
	eventually(t, "there is a snapshot", func() bool {
		snapshots, err := filepath.Glob(filepath.Join(n.dir, "raft", "snapshots", "*[0-9]"))
		must(t, err)
		return len(snapshots) > 0
	})
	pushFixtureRows(t, n, fixtureEarlyPush, fixturePushes)
	n.terminate()
	must(t, os.Remove(filepath.Join(n.dir, "admin-password")))

	file, err := os.Create(path)
	must(t, err)
	defer file.Close()
	archive := zip.NewWriter(file)
	must(t, archive.AddFS(os.DirFS(n.dir)))
	must(t, archive.Close())
}

func TestEveryFormatOpens(t *testing.T) {
	t.Parallel()
	for format := 1; format <= datadir.Format; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			path := fmt.Sprintf("testdata/format%d.zip", format)
			if *makeFixture && format == datadir.Format {
				writeFixture(t, path)
			}
			archive, err := zip.OpenReader(path)
			must(t, err)
			defer archive.Close()
			all := newNodes(t)
			old := all[0]
			must(t, os.CopyFS(old.dir, archive))
			old.start()
			checkFixture(t, old, fixtureRows)
			old.expect(get("/druid/indexer/v1/task/loaded/status"), 200, `"SUCCESS"`)

			// A key that is over a day old is forgotten only at the next write, so these still count.
			pushFixtureRows(t, old, 0, fixturePushes)
			checkFixture(t, old, fixtureRows)

			// New rows go by the old schemas and merge with the old segments, and new nodes take it all over.
			const more = 8
			pushFixtureRows(t, old, fixturePushes, fixturePushes+more)
			old.awaitOverview(func(o overview) bool { return o.Segments < 16 })
			all[1].start("--join", old.address)
			all[2].start("--join", old.address)
			all.awaitHealthy()
			old.kill()
			checkFixture(t, all[1], fixtureRows+more*fixturePushRows)
		})
	}
}

func checkFixture(t *testing.T, n *node, count int64) {
	t.Helper()
	rows := fixtureRowsFrom(0, count)
	scan := func(filter string) []fixtureRow {
		return scanned[fixtureRow](t, n.ok(query(`{"queryType": "scan", "dataSource": "plain", "intervals": ["2000/3000"], "order": "ascending", "filter": `+filter+`}`)))
	}
	expectEqual(t, "the rows", scan("null"), rows)
	// These read the indexes, and each block's least and greatest value.
	for filter, admits := range map[string]func(fixtureRow) bool{
		`{"type": "selector", "dimension": "user", "value": "user-21"}`: func(r fixtureRow) bool { return r.User != nil && *r.User == "user-21" },
		`{"type": "and", "fields": [{"type": "selector", "dimension": "tags", "value": "c"}, {"type": "selector", "dimension": "city", "value": "東京"}]}`: func(r fixtureRow) bool {
			return r.ID%5 == 3 && r.City == "東京"
		},
		`{"type": "range", "column": "id", "matchValueType": "LONG", "lower": 8990}`: func(r fixtureRow) bool { return r.ID >= 8990 },
	} {
		expectEqual(t, filter, scan(filter), slices.DeleteFunc(slices.Clone(rows), func(r fixtureRow) bool { return !admits(r) }))
	}

	type citySum struct {
		City            string
		Rows, IDs, Last int64
		Price           float64
	}
	sums := map[string]citySum{}
	for _, row := range rows[fixtureLoaded:] {
		sum := sums[row.City]
		sums[row.City] = citySum{row.City, sum.Rows + 1, sum.IDs + row.ID, row.ID, max(sum.Price, row.Price)}
	}
	var got []citySum
	for _, row := range decode[[]struct{ Event citySum }](t, n.ok(query(`{"queryType": "groupBy", "dataSource": "rolled", "intervals": ["2000/3000"],
		"granularity": "all", "dimensions": ["city"], "aggregations": [{"type": "longSum", "name": "rows", "fieldName": "rows"},
		{"type": "longSum", "name": "ids", "fieldName": "ids"}, {"type": "doubleMax", "name": "price", "fieldName": "price"},
		{"type": "longLast", "name": "last", "fieldName": "last"}]}`)).body) {
		got = append(got, row.Event)
	}
	expectEqual(t, "the rolled-up sums", got, slices.SortedFunc(maps.Values(sums), func(a, b citySum) int { return cmp.Compare(a.City, b.City) }))
}
