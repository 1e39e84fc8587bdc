package systemtest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
)

const namesPath = "/druid/coordinator/v1/lookups/config/__default/names"

// putNames maps each key from 0 to count-1 to the version.
func putNames(version string, count int) request {
	var body strings.Builder
	fmt.Fprintf(&body, `{"version": %q, "lookupExtractorFactory": {"type": "map", "map": {"0": %[1]q`, version)
	for key := 1; key < count; key++ {
		fmt.Fprintf(&body, `,"%d":"%s"`, key, version)
	}
	return request{method: http.MethodPost, path: namesPath, body: body.String() + "}}}"}
}

// pushKeys gives the datasource "keys" one segment, which one node of three lacks.
func pushKeys(n *node, day, count int) {
	var rows strings.Builder
	for key := range count {
		fmt.Fprintf(&rows, `{"timestamp": "2026-01-%02d", "key": "%d"}`+"\n", day, key)
	}
	n.ok(push("keys", fmt.Sprint("day ", day), rows.String()))
}

var countByName = query(`{"queryType": "groupBy", "dataSource": "keys", "intervals": "2026/2027", "granularity": "all",
	"virtualColumns": [{"type": "expression", "name": "name", "expression": "lookup(key, 'names')", "outputType": "STRING"}],
	"dimensions": ["name"], "aggregations": [{"type": "count", "name": "n"}]}`)

func namedCount(name string, n int) string {
	return fmt.Sprintf(`[{"version": "v1", "timestamp": "2026-01-01T00:00:00.000Z", "event": {"name": %q, "n": %d}}]`, name, n)
}

func TestALookupIsTheSameOnEveryNode(t *testing.T) {
	t.Parallel()
	all := startCluster(t)
	for i, n := range all {
		pushKeys(n, i+1, 10)
	}
	all[0].expect(countByName, http.StatusBadRequest, "names")
	all[0].expect(putNames("v100", 10), http.StatusAccepted)

	// Queries that run while it is replaced see one version each.
	done, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop()
	for _, n := range all {
		readers.Go(func() {
			for done.Err() == nil {
				if r := n.try(countByName); r.settled() && (strings.Count(r.body, `"event"`) != 1 || !strings.Contains(r.body, `"n":30`)) {
					t.Errorf("during a replacement: %s", r)
					return
				}
			}
		})
	}
	for i := 101; i < 115; i++ {
		version := fmt.Sprint("v", i)
		all[i%3].expect(putNames(version, 10), http.StatusAccepted)
		all[(i+1)%3].expectJSON(countByName, namedCount(version, 30))
	}
	stop()
	readers.Wait()

	// A node that was away catches up on a lookup of many parts, and all keep it through a crash.
	all[2].kill()
	all[0].awaitOverview(func(o overview) bool { return o.UnderReplicated > 0 })
	all[0].expect(putNames("w", 100_000), http.StatusAccepted)
	all[2].start()
	all[2].expectJSON(countByName, namedCount("w", 30))
	for _, n := range all {
		n.kill()
	}
	for _, n := range all {
		n.start()
	}
	for _, n := range all {
		n.expectJSON(countByName, namedCount("w", 30))
	}
}

func TestAScanKeepsItsLookupWhenThatIsDeleted(t *testing.T) {
	t.Parallel()
	const rows = 100_000 // several pages, each far more than sockets hold
	all := startCluster(t)
	pushKeys(all[0], 1, rows)
	value := strings.Repeat("v", 250)
	all[0].expect(putNames(value, 1), http.StatusAccepted)
	var scans []unread
	for _, n := range all {
		scans = append(scans, n.open(t.Context(), `{"queryType": "scan", "dataSource": "keys", "intervals": "2026/2027", "resultFormat": "compactedList",
			"virtualColumns": [{"type": "expression", "name": "name", "expression": "lookup(substring(concat('0', key), 0, 1), 'names')"}], "columns": ["name"]}`))
	}
	all[1].expect(request{method: http.MethodDelete, path: namesPath}, http.StatusAccepted)
	for _, scan := range scans {
		body, err := io.ReadAll(scan.Body)
		must(t, err)
		expectEqual(t, "the rows that have the value", bytes.Count(body, []byte(value)), rows)
	}
}

func TestWritesReadTheLatestLookup(t *testing.T) {
	t.Parallel()
	all := startCluster(t)
	const schema = `{"dataSource": "named", "timestampSpec": {}, "dimensionsSpec": {"dimensions": ["name"]}, "granularitySpec": {"rollup": false},
		"transformSpec": {"transforms": [{"type": "expression", "name": "name", "expression": "lookup(key, 'names')"}]}}`
	const row = `{"timestamp": "2026-01-01", "key": "0"}`
	task := fmt.Sprintf(`{"type": "index", "spec": {"dataSchema": %s,
		"ioConfig": {"appendToExisting": true, "inputSource": {"type": "inline", "data": %q}, "inputFormat": {"type": "json"}}}}`, schema, row)
	all[0].ok(putSchema("named", schema))
	all[1].expect(push("named", "early", row), http.StatusBadRequest, "names")
	expectWords(t, all[1].runTask(task).ErrorMsg, "names")

	for i, n := range all {
		n.expect(putNames(fmt.Sprint("v", i), 1), http.StatusAccepted)
		all[(i+1)%3].ok(push("named", fmt.Sprint(i), row))
	}
	all[0].load(task)
	all[0].expect(query(`{"queryType": "topN", "dataSource": "named", "intervals": "2026/2027", "granularity": "all", "dimension": "name",
		"metric": {"type": "dimension"}, "threshold": 9, "aggregations": [{"type": "count", "name": "n"}]}`),
		http.StatusOK, `[{"name":"v0","n":1},{"name":"v1","n":1},{"name":"v2","n":2}]`)
}
