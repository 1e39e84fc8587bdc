package response

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/exec"
	"github.com/hengedb/henge/segments"
)

// Analyses is a segmentMetadata query's answer.
type Analyses struct {
	DataSource string
	// The analyses that were asked for.
	Cardinality, MinMax, Size, Interval, Aggregators, Granularity, Rollup bool

	Merge    bool
	Strategy MergeStrategy
}

// MergeStrategy says what becomes of a metric that segments disagree about.
type MergeStrategy uint8

// The strategies.
const (
	Strict  MergeStrategy = iota // no aggregators are given at all
	Lenient                      // that one is null
	Earliest
	Latest
)

type analysis struct {
	ID            string                       `json:"id"`
	Intervals     []string                     `json:"intervals"`
	Columns       columnAnalyses               `json:"columns"`
	Size          int64                        `json:"size"`
	Rows          int64                        `json:"numRows"`
	Aggregators   map[string]*metricAggregator `json:"aggregators"`
	Projections   *struct{}                    `json:"projections"`
	TimestampSpec *struct{}                    `json:"timestampSpec"`
	Granularity   *chrono.Granularity          `json:"queryGranularity"`
	Rollup        *bool                        `json:"rollup"`
}

func (s Analyses) write(w *Writer, page *exec.Page) {
	size := 1
	if s.Merge {
		size = max(1, len(page.Descriptions))
	}
	for descriptions := range slices.Chunk(page.Descriptions, size) {
		var text []byte
		a, err := s.analyse(descriptions)
		if err == nil {
			text, err = json.Marshal(a, json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true), jsontext.AllowInvalidUTF8(true))
		}
		if w.err = cmp.Or(w.err, err); w.err != nil {
			return
		}
		w.element(string(text))
	}
}

// analyse merges some segments, which are oldest first.
func (s Analyses) analyse(descriptions []exec.Description) (*analysis, error) {
	newest := descriptions[len(descriptions)-1]
	a := &analysis{ID: newest.Name, Columns: columnAnalyses{byName: map[string]*columnAnalysis{}}}
	if len(descriptions) > 1 {
		a.ID = fmt.Sprintf("%s_%s_%s_merged", s.DataSource, chrono.FormatISO(newest.Chunk.Start), chrono.FormatISO(newest.Chunk.End))
	}
	var intervals []chrono.Interval
	rollups := make([]aggregate.Stored, len(descriptions))
	for i, d := range slices.Backward(descriptions) { // so that the columns are in the newest segment's order
		var err error
		if rollups[i], err = aggregate.ReadStored(segments.Layout{Rollup: d.Rollup}); err != nil {
			return nil, err
		}
		if intervals = append(intervals, d.Visible...); d.Visible == nil {
			intervals = append(intervals, d.Chunk)
		}
		a.Rows += int64(d.Rows)
		for _, column := range d.Columns {
			analysed := s.analyseColumn(column, d.Rows, rollups[i].Metrics)
			a.Size += analysed.Size
			a.Columns.add(column.Name, analysed)
		}
	}
	if s.Interval {
		for _, interval := range chrono.Condense(intervals) {
			a.Intervals = append(a.Intervals, interval.String())
		}
	}
	s.describeRollup(a, rollups)
	return a, nil
}

func (s Analyses) describeRollup(a *analysis, rollups []aggregate.Stored) {
	first := rollups[0]
	if s.Rollup && !slices.ContainsFunc(rollups, func(r aggregate.Stored) bool { return r.Combined != first.Combined }) {
		a.Rollup = &first.Combined
	}
	if s.Granularity && !slices.ContainsFunc(rollups, func(r aggregate.Stored) bool { return r.Granularity == nil || *r.Granularity != *first.Granularity }) {
		a.Granularity = first.Granularity
	}
	if s.Aggregators {
		a.Aggregators = s.Strategy.merge(rollups)
	}
}

func (strategy MergeStrategy) merge(rollups []aggregate.Stored) map[string]*metricAggregator {
	merged := map[string]*metricAggregator{}
	for _, rollup := range rollups {
		for _, metric := range rollup.Metrics {
			next, _ := describeMetric(metric)
			switch known, seen := merged[metric.Name]; {
			case !seen || strategy == Latest:
				merged[metric.Name] = &next
			case strategy != Earliest && known != nil && *known != next:
				merged[metric.Name] = nil
			}
		}
	}
	if strategy == Strict && slices.Contains(slices.Collect(maps.Values(merged)), nil) {
		return nil
	}
	return merged
}
