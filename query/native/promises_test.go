package native_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/oracle"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/testbed"
	"github.com/hengedb/henge/segments"
)

const hour = 3_600_000

func newCluster() *testbed.Cluster { return testbed.New("trades", 3, rand.New(rand.NewPCG(2, 2))) }

// load appends a segment for each time chunk of the given length.
func load(t *testing.T, cluster *testbed.Cluster, length int64, rows []oracle.Row) {
	t.Helper()
	byStart := map[int64][]oracle.Row{}
	for _, row := range rows {
		byStart[row.Time/length*length] = append(byStart[row.Time/length*length], row)
	}
	for _, start := range slices.Sorted(maps.Keys(byStart)) {
		if err := cluster.Append(chrono.Interval{Start: start, End: start + length}, testbed.Table(byStart[start]), segments.WriteOptions{}); err != nil {
			t.Fatal(err)
		}
	}
}

func ask(t *testing.T, cluster *testbed.Cluster, query string, answer any) {
	t.Helper()
	text, err := cluster.Answer(t.Context(), withDefaults(query), false)
	if err == nil {
		err = json.Unmarshal(text, answer)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestTopNFindsTheValueThatIsLastInEachSegment(t *testing.T) {
	cluster := newCluster()
	for segment := range int64(2) {
		rows := []oracle.Row{{Time: segment * hour, Values: map[string]any{"v": "winner", "n": int64(9)}}}
		for i := range 1999 {
			rows = append(rows, oracle.Row{Time: segment * hour, Values: map[string]any{"v": fmt.Sprint(segment, "-", i), "n": int64(10)}})
		}
		load(t, cluster, hour, rows)
	}
	var answer []struct{ Result json.RawMessage }
	ask(t, cluster, `{"queryType": "topN", "intervals": "1970/1971", "dimension": "v", "metric": "n", "threshold": 1,
		"aggregations": [{"type": "longSum", "name": "n", "fieldName": "n"}]}`, &answer)
	if len(answer) != 1 || string(answer[0].Result) != `[{"v":"winner","n":18}]` {
		t.Errorf("got %s", answer)
	}
}

func TestZonedBucketsAreTheSameForAnySegmentGranularity(t *testing.T) {
	for _, c := range []struct {
		zone, period, around, bucket string
		hours                        int64
	}{
		{"America/Los_Angeles", "P1D", "2019-03-10", "2019-03-10T00:00:00.000-08:00", 23},
		{"America/Sao_Paulo", "P1D", "2017-10-15", "2017-10-15T01:00:00.000-02:00", 23},
		{"Asia/Kathmandu", "PT2H", "2019-03-10", "2019-03-10T00:00:00.000+05:45", 2},
	} {
		t.Run(c.zone, func(t *testing.T) {
			middle, _ := chrono.ParseISO(c.around, nil)
			var rows []oracle.Row
			for at := middle - 48*hour; at < middle+72*hour; at += hour / 4 {
				rows = append(rows, oracle.Row{Time: at})
			}
			type bucket struct {
				Timestamp string
				Result    struct{ Rows, First int64 }
			}
			var first []bucket
			for _, length := range []int64{hour, 6 * hour, 24 * hour, 365 * 24 * hour} {
				var buckets []bucket
				cluster := newCluster()
				load(t, cluster, length, rows)
				ask(t, cluster, fmt.Sprintf(`{"queryType": "timeseries", "intervals": "1000/3000", "granularity": {"type": "period", "period": %q, "timeZone": %q},
					"aggregations": [{"type": "count", "name": "rows"}, {"type": "longMin", "name": "first", "fieldName": "__time"}]}`, c.period, c.zone), &buckets)
				if first == nil {
					first = buckets
				}
				if !slices.Equal(buckets, first) {
					t.Errorf("chunks of %d ms give %v, and hours give %v", length, buckets, first)
				}
			}
			counts, total := map[string]int64{}, int64(0)
			for _, b := range first {
				if start, err := time.Parse(time.RFC3339, b.Timestamp); err != nil || start.UnixMilli() > b.Result.First {
					t.Errorf("the bucket %v starts after its first row: %v", b, err)
				}
				counts[b.Timestamp], total = b.Result.Rows, total+b.Result.Rows
			}
			if counts[c.bucket] != 4*c.hours || total != int64(len(rows)) {
				t.Errorf("want %d hours at %s, and every row once: got %v", c.hours, c.bucket, first)
			}
		})
	}
}

// pageThrough reads a select query to its end, and calls between after each page.
func pageThrough(t *testing.T, cluster *testbed.Cluster, descending bool, between func()) (ids []int, err error) {
	for identifiers := json.RawMessage("{}"); ; between() {
		text, err := cluster.Answer(t.Context(), withDefaults(fmt.Sprintf(`{"queryType": "select", "intervals": "1970/1971", "descending": %t,
			"filter": {"type": "expression", "expression": "id %% 5"}, "pagingSpec": {"threshold": 17, "pagingIdentifiers": %s}}`, descending, identifiers)), false)
		if err != nil {
			return ids, err
		}
		var answer []struct {
			Result struct {
				PagingIdentifiers json.RawMessage
				Events            []struct{ Event struct{ ID int } }
			}
		}
		if err := json.Unmarshal(text, &answer); err != nil || len(answer[0].Result.Events) == 0 {
			return ids, err
		}
		for _, event := range answer[0].Result.Events {
			ids = append(ids, event.Event.ID)
		}
		identifiers = answer[0].Result.PagingIdentifiers
	}
}

func TestSelectNeitherSkipsNorRepeats(t *testing.T) {
	finished, stopped := 0, 0
	for seed := range uint64(40) {
		r, cluster, descending := rand.New(rand.NewPCG(seed, 0)), newCluster(), seed%2 == 1
		var all []oracle.Row
		for range 4 {
			for range 50 {
				all = append(all, oracle.Row{Time: r.Int64N(24) * hour / 2, Values: map[string]any{"id": int64(len(all))}})
			}
			load(t, cluster, hour<<r.IntN(3), all[len(all)-50:])
		}
		var want []int
		for id := range all {
			if id%5 != 0 {
				want = append(want, id)
			}
		}
		if slices.SortStableFunc(want, func(a, b int) int { return int(all[a].Time - all[b].Time) }); descending {
			slices.Reverse(want)
		}
		merging := seed >= 10
		got, err := pageThrough(t, cluster, descending, func() {
			if merging && cluster.Merge() != nil {
				t.Fatal("the merge failed")
			}
		})
		if merging && problem.KindOf(err) == problem.Conflict {
			want, err, stopped = want[:len(got)], nil, stopped+1
		} else if merging {
			finished++
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("seed %d: got %v, want %v: %v", seed, got, want, err)
		}
	}
	if finished == 0 || stopped == 0 {
		t.Errorf("among merges, %d runs finished and %d were stopped", finished, stopped)
	}
}

func TestSubqueriesNestToTheStatedDepth(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(strings.Repeat(`{"queryType": "scan", "intervals": "2024/2025", "columns": ["__time", "price"], "limit": 1, "dataSource": {"type": "query", "query": `, depth) +
			`{"queryType": "scan", "intervals": "2024/2025", "dataSource": "trades"}` + strings.Repeat("}}", depth))
	}
	if answer, err := trades(t).Answer(t.Context(), nested(64), false); err != nil || !strings.Contains(string(answer), `"price":1.5`) {
		t.Errorf("got %s, %v", answer, err)
	}
	if _, err := trades(t).Answer(t.Context(), nested(65), false); problem.KindOf(err) != problem.Invalid {
		t.Errorf("got %v", err)
	}
}
