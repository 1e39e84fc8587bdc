package systemtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSmallPushesAreMerged(t *testing.T) {
	t.Parallel()
	all := startCluster(t)
	l := newLedger(t, all[0].client)
	const pushes = 90
	for i := range pushes {
		l.push(all[i%len(all)], l.batch(3, 1))
	}
	// A node merges once it has eight.
	eventually(t, "the segments are merged", func() bool {
		l.check(all...)
		return all[0].overview().Segments < 8*len(all)
	})
	all.awaitHealthy()
	all[0].kill()
	l.sendAgain(all[1:])
	l.check(all[1:]...)
}

// The files of merged segments are kept for minutes, so their sweep is not seen here.
func TestHalfWrittenFilesAreSwept(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	l := newLedger(t, n.client)
	l.pushToEach(nodes{n})
	n.kill()
	whole := n.segmentFiles()
	must(t, os.WriteFile(filepath.Join(n.dir, "segments", "cut-off.tmp"), []byte("half a segment"), 0o600))
	n.start()
	l.check(n)
	expectEqual(t, "the files", n.segmentFiles(), whole)
}

func TestReplaceAndAppend(t *testing.T) {
	t.Parallel()
	all := startCluster(t)
	l := newLedger(t, all[0].client)
	l.loadFile(all[0], l.events(300, 3))
	l.pushToEach(all)

	// A task replaces the days that it has rows for, pushed rows too, and no others.
	replacement := l.events(20, 1)
	all[1].load(eventTask(inlineJSON(t, ndjson(replacement))))
	l.stored = append(slices.DeleteFunc(l.stored, func(e event) bool { return e.Time < firstDay+day }), replacement...)
	l.check(all...)

	var csv strings.Builder
	csv.WriteString("time,id,campaign,clicks\n")
	for _, e := range l.events(40, 4) {
		fmt.Fprintf(&csv, "%d,%d,%s,%d\n", e.Time, e.ID, e.Campaign, e.Clicks)
		l.stored = append(l.stored, e)
	}
	all[2].load(eventTask(`"appendToExisting": true, "inputFormat": {"type": "csv", "findColumnsFromHeader": true},
		"inputSource": {"type": "inline", "data": ` + encode(t, csv.String()) + `}`))
	l.pushToEach(all)
	l.check(all...)

	// A key outlives its rows, so a late retry does not bring them back.
	l.sendAgain(all)
	all[1].kill()
	l.check(all[0], all[2])
}

func TestPushWithoutASchema(t *testing.T) {
	t.Parallel()
	all := startCluster(t)
	all[0].ok(push("visits", "first", `[{"timestamp": "2026-03-01T10:00:00Z", "page": "/", "ms": 12}]`))
	csv := push("visits", "second", "timestamp,page,ms,country\n2026-03-02T10:00:00Z,/prices,30,FR\n")
	csv.contentType = "text/csv"
	all[1].ok(csv)

	all[2].expectJSON(get("/druid/v2/datasources"), `["visits"]`)
	all[2].expectJSON(query(`{"queryType": "groupBy", "dataSource": "visits", "intervals": ["2026/2027"], "granularity": "day",
		"dimensions": ["page", "country"], "aggregations": [{"type": "longSum", "name": "ms", "fieldName": "ms"}]}`), `[
		{"version": "v1", "timestamp": "2026-03-01T00:00:00.000Z", "event": {"page": "/", "country": null, "ms": 12}},
		{"version": "v1", "timestamp": "2026-03-02T00:00:00.000Z", "event": {"page": "/prices", "country": "FR", "ms": 30}}]`)
}
