package systemtest

import (
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	day = int64(24 * time.Hour / time.Millisecond)
	// firstDay is 2026-03-01.
	firstDay = 20513 * day

	eventColumns = `"timestampSpec": {"column": "time", "format": "millis"},
		"dimensionsSpec": {"dimensions": [{"type": "long", "name": "id"}, "campaign", {"type": "long", "name": "clicks"}]},
		"granularitySpec": {"segmentGranularity": "day", "rollup": false}`
	eventSchema = `{` + eventColumns + `}`

	scanEvents = `{"queryType": "scan", "dataSource": "events", "intervals": ["2000/3000"]}`
	sumEvents  = `{"queryType": "groupBy", "dataSource": "events", "intervals": ["2000/3000"], "granularity": "all", "dimensions": ["campaign"],
		"aggregations": [{"type": "count", "name": "rows"}, {"type": "longSum", "name": "clicks", "fieldName": "clicks"}]}`
)

type event struct {
	Time     int64 `json:"__time"`
	ID       int64
	Campaign string
	Clicks   int64
}

func ndjson(events []event) string {
	var text strings.Builder
	for _, e := range events {
		fmt.Fprintf(&text, `{"time": %d, "id": %d, "campaign": %q, "clicks": %d}`+"\n", e.Time, e.ID, e.Campaign, e.Clicks)
	}
	return text.String()
}

// ledger makes the rows of the datasource "events", and knows which of them it must have.
type ledger struct {
	t      *testing.T
	random *rand.Rand
	made   int64
	stored []event
	// pushes are those that were acknowledged.
	pushes []batch
}

// batch is a push with its rows.
type batch struct {
	request
	events []event
}

func (b batch) answer() string {
	return fmt.Sprintf(`{"result": {"received": %[1]d, "sent": %[1]d, "dropped": 0, "unparseable": 0}}`, len(b.events))
}

func newLedger(t *testing.T, c client) *ledger {
	t.Helper()
	c.ok(putSchema("events", eventSchema))
	return &ledger{t: t, random: rand.New(rand.NewPCG(1, 2))}
}

// events makes rows within some days from the first.
func (l *ledger) events(count int, days int64) []event {
	events := make([]event, count)
	for i := range events {
		l.made++
		events[i] = event{firstDay + l.random.Int64N(days*day), l.made, fmt.Sprint("campaign-", l.random.IntN(7)), l.random.Int64N(100)}
	}
	return events
}

func (l *ledger) batch(count int, days int64) batch {
	events := l.events(count, days)
	return batch{push("events", fmt.Sprint("key-", l.made), ndjson(events)), events}
}

func (l *ledger) record(b batch) {
	l.stored, l.pushes = append(l.stored, b.events...), append(l.pushes, b)
}

func (l *ledger) push(n *node, b batch) {
	l.t.Helper()
	n.expectJSON(b.request, b.answer())
	l.record(b)
}

func (l *ledger) pushToEach(all nodes) {
	l.t.Helper()
	for _, n := range all {
		l.push(n, l.batch(50, 2))
	}
}

// sendAgain repeats every push, each of which must get its first answer.
func (l *ledger) sendAgain(all nodes) {
	l.t.Helper()
	for i, b := range l.pushes {
		all[(i+1)%len(all)].expectJSON(b.request, b.answer())
	}
}

// check holds the answers of each node against the ledger.
func (l *ledger) check(all ...*node) {
	l.t.Helper()
	for _, n := range all {
		expectEqual(l.t, "the sums on "+n.address, sumsIn(l.t, n.ok(query(sumEvents))), sumsOf(l.stored))
		expectEqual(l.t, "the rows on "+n.address, rowsIn(l.t, n.ok(query(scanEvents))), byID(l.stored))
	}
}

type campaignSum struct {
	Campaign     string
	Rows, Clicks int64
}

func sumsOf(events []event) []campaignSum {
	sums := map[string]campaignSum{}
	for _, e := range events {
		sum := sums[e.Campaign]
		sums[e.Campaign] = campaignSum{e.Campaign, sum.Rows + 1, sum.Clicks + e.Clicks}
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b campaignSum) int { return cmp.Compare(a.Campaign, b.Campaign) })
}

func sumsIn(t *testing.T, r response) (sums []campaignSum) {
	t.Helper()
	for _, row := range decode[[]struct{ Event campaignSum }](t, r.body) {
		sums = append(sums, row.Event)
	}
	return sums
}

func scanned[Row any](t *testing.T, r response) (rows []Row) {
	t.Helper()
	for _, page := range decode[[]struct{ Events []Row }](t, r.body) {
		rows = append(rows, page.Events...)
	}
	return rows
}

func rowsIn(t *testing.T, r response) []event {
	t.Helper()
	return byID(scanned[event](t, r))
}

func byID(events []event) []event {
	return slices.SortedFunc(slices.Values(events), func(a, b event) int { return cmp.Compare(a.ID, b.ID) })
}

// eventTask loads the datasource "events" with the fields of an ioConfig.
func eventTask(ioConfig string) string {
	return `{"type": "index_parallel", "spec": {"dataSchema": {"dataSource": "events", ` + eventColumns + `},
		"ioConfig": {"type": "index_parallel", ` + ioConfig + `}}}`
}

func localJSON(t *testing.T, path string) string {
	t.Helper()
	return `"inputFormat": {"type": "json"}, "inputSource": {"type": "local", "files": [` + encode(t, path) + `]}`
}

func inlineJSON(t *testing.T, rows string) string {
	t.Helper()
	return `"inputFormat": {"type": "json"}, "inputSource": {"type": "inline", "data": ` + encode(t, rows) + `}`
}

// loadFile appends rows from a gzipped file.
func (l *ledger) loadFile(n *node, events []event) {
	l.t.Helper()
	file, err := os.Create(filepath.Join(n.ingestRoot(), "events.json.gz"))
	must(l.t, err)
	defer file.Close()
	zipper := gzip.NewWriter(file)
	_, err = io.WriteString(zipper, ndjson(events))
	must(l.t, err)
	must(l.t, zipper.Close())
	n.load(eventTask(localJSON(l.t, "events.json.gz") + `, "appendToExisting": true`))
	l.stored = append(l.stored, events...)
}
