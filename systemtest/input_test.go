package systemtest

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestBadRequestsStoreNothing(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	l := newLedger(t, n.client)
	l.pushToEach(nodes{n})
	files, schema := n.segmentFiles(), n.ok(get("/v1/datasources/events")).body
	good := ndjson(l.events(2, 1))

	outside := filepath.Join(t.TempDir(), "outside.json")
	must(t, os.WriteFile(outside, []byte(good), 0o600))
	climbing, err := filepath.Rel(n.ingestRoot(), outside)
	must(t, err)
	must(t, os.Symlink(outside, filepath.Join(n.ingestRoot(), "link.json")))

	for _, c := range []struct {
		request request
		status  int
		words   []string
	}{
		{query(`{"queryType": "timeseries",`), 400, []string{"JSON"}},
		{query(`{"queryType": "timeserious", "dataSource": "events", "intervals": ["2000/3000"]}`), 400, []string{"timeserious"}},
		{push("events", "refused", good+`{"time": 1772323200000, "id": `), 400, []string{"line 3"}},
		{push("events", "refused", good+`{"time": "soon", "id": 1}`), 400, []string{"line 3", "soon"}},
		{push("events", "refused", good+`{"id": 1}`), 400, []string{"line 3", "time"}},
		{push("timeless", "", `{"page": "/"}`), 400, []string{"time"}},
		{push("broken", "", `{"timestamp": "2026-03-01"}`+"\n{"), 400, []string{"line 2"}},
		{putSchema("events", `{"timestampSpec": `), 400, []string{"JSON"}},
		{putSchema("events", `{`+eventColumns+`, "metricSpec": []}`), 400, []string{"metricSpec", "metricsSpec"}},
		{submit(`{"type": "index_parallel", "spec": {`), 400, []string{"JSON"}},
		{submit(eventTask(localJSON(t, outside))), 400, []string{"outside", "ingest"}},
		{submit(eventTask(localJSON(t, climbing))), 400, []string{"outside", "ingest"}},
		{submit(eventTask(localJSON(t, "link.json"))), 400, []string{"link.json"}},
		{get("/v1/nothing"), 404, []string{"/v1/nothing"}},
	} {
		r := n.expect(c.request, c.status)
		expectWords(t, decode[struct{ ErrorMessage string }](t, r.body).ErrorMessage, c.words...)
	}

	failed := n.runTask(eventTask(inlineJSON(t, `{"time": "soon", "id": 1}`)))
	expectEqual(t, "a task with no usable row", failed.Status, "FAILED")
	expectWords(t, failed.ErrorMsg, "soon")

	for path, limit := range map[string]int{"/v1/datasources/events/rows": 64, "/druid/v2": 16} {
		for _, declared := range []bool{true, false} {
			r := n.postTooMuch(path, int64(limit)<<20+1, declared)
			expectEqual(t, path+": "+r.String(), r.status, http.StatusRequestEntityTooLarge)
			expectWords(t, r.body, strconv.Itoa(limit)+" MiB")
		}
	}

	l.check(n)
	expectEqual(t, "the files", n.segmentFiles(), files)
	n.expectJSON(get("/druid/v2/datasources"), `["events"]`)
	n.expectJSON(get("/v1/datasources/events"), schema)
	n.expect(get("/v1/datasources/timeless"), http.StatusNotFound)
	n.expect(get("/v1/datasources/broken"), http.StatusNotFound)

	// A push that was refused has not used its key up.
	mended := l.batch(3, 1)
	mended.key = "refused"
	l.push(n, mended)
	l.check(n)
	n.terminate()
}

// postTooMuch asks before it sends the body, as curl does with a large one.
func (c client) postTooMuch(path string, size int64, declared bool) response {
	c.t.Helper()
	call, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, "http://"+c.address+path, io.LimitReader(blankLines{}, size))
	must(c.t, err)
	call.Header.Set("Expect", "100-continue")
	if declared {
		call.ContentLength = size
	}
	return exchange(call)
}

type blankLines struct{}

var someBlankLines = strings.Repeat("\n", 32<<10)

func (blankLines) Read(p []byte) (int, error) { return copy(p, someBlankLines), nil }

func TestDataDirectoryOrPortInUse(t *testing.T) {
	t.Parallel()
	all := newNodes(t)
	n := all[0]
	n.start()
	l := newLedger(t, n.client)
	l.pushToEach(nodes{n})
	startProcess(t, nil, "serve", "--data", n.dir, "--listen", all[1].address).expectExit(1, n.dir, "in use")
	startProcess(t, nil, "serve", "--data", all[1].dir, "--listen", n.address).expectExit(1, n.address, "in use")
	l.pushToEach(nodes{n})
	l.check(n)
}

func TestBeyondLoopbackNeedsASecret(t *testing.T) {
	t.Parallel()
	// With the port taken, a node that tried to listen would fail in another way, and none is ever exposed.
	port := reservePorts(t)
	taken, err := net.Listen("tcp", loopback(port))
	must(t, err)
	defer taken.Close()

	dir := filepath.Join(t.TempDir(), "data")
	for _, host := range []string{"0.0.0.0", ""} {
		address := net.JoinHostPort(host, strconv.Itoa(port))
		startProcess(t, nil, "serve", "--data", dir, "--listen", address).expectExit(2, address, "--secret-file", "--insecure")
		startProcess(t, []string{"HENGE_LISTEN=" + address}, "serve", "--data", dir).expectExit(2, address, "--secret-file", "--insecure")
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the data directory was created")
	}
}

func TestVariablesStandForFlags(t *testing.T) {
	t.Parallel()
	all := newNodes(t)
	first, second := all[0], all[1]
	first.process = startProcess(t, []string{"HENGE_DATA=" + first.dir, "HENGE_LISTEN=" + first.address}, "serve")
	// A flag wins over its variable.
	second.process = startProcess(t, []string{
		"HENGE_DATA=" + second.dir, "HENGE_LISTEN=" + all[2].address, "HENGE_JOIN=" + first.address + "," + second.address,
		"HENGE_INGEST_ROOT=" + second.ingestRoot(), "HENGE_DEAD_AFTER=1m",
	}, "serve", "--listen", second.address)

	l := newLedger(t, second.client)
	l.loadFile(second, l.events(10, 1))
	l.check(first, second)
	for _, n := range all[:2] {
		expectEqual(t, "the files in HENGE_DATA", len(n.segmentFiles()), 1)
	}
	startProcess(t, []string{"HENGE_DEAD_AFTER=soon"}, "serve", "--listen", all[2].address).expectExit(2, "soon")
}
