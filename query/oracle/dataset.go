// Package oracle tests answers to native queries. It makes seeded rows and
// queries, and works each answer out a row at a time, in the plainest way.
//
// It shares no code with the engine but package chrono, and knows nothing of
// segments or nodes, so it can judge any arrangement of them:
//
//	d := oracle.NewDataset(rng, 5000, false)
//	// store d.Batches, in order
//	query := d.NewQuery(rng)
//	err := d.Check(query, answerTo(query))
//
// It reads only the queries that it makes.
package oracle

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hengedb/henge/query/chrono"
)

// DataSource is the table that the queries name.
const DataSource = "events"

const (
	minute = 60_000
	hour   = 60 * minute
	day    = 24 * hour
)

// Row is one input row. A value is a string, a []string of several, an int64, a
// float32 or a float64. A null is left out.
type Row struct {
	Time   int64
	Values map[string]any
}

// Batch is rows that are written together. A column has one type throughout a batch.
type Batch struct {
	// Replaces is the time in which all earlier rows are hidden. It may be empty.
	Replaces chrono.Interval
	Rows     []Row
}

// Metric is an aggregator that rollup applies to the column of its own name.
type Metric struct{ Type, Name string }

// Dataset is all that was written to a datasource.
type Dataset struct {
	Batches []Batch
	// Chunk and QueryGranularity are lengths in milliseconds, counted from 1970.
	Chunk, QueryGranularity int64
	// Metrics is empty unless the rows are to be rolled up. The other columns are dimensions.
	Metrics []Metric

	span chrono.Interval
	live []Row
}

// rollupMetrics says which of a plain row's columns feeds each metric.
var rollupMetrics = []struct {
	Metric
	source string
}{
	{Metric{"count", "rows"}, ""},
	{Metric{"longSum", "clicksSum"}, "clicks"}, {Metric{"doubleSum", "amountSum"}, "amount"},
	{Metric{"longMin", "bigMin"}, "big"}, {Metric{"floatMax", "ratioMax"}, "ratio"},
	{Metric{"doubleFirst", "open"}, "price"}, {Metric{"longLast", "close"}, "serial"}, {Metric{"stringLast", "lastUser"}, "user"},
}

var rollupDimensions = []string{"country", "tags", "sparse"}

// NewDataset makes about so many rows over three days.
func NewDataset(r *rand.Rand, rows int, rollup bool) *Dataset {
	const aroundEpoch, aroundSummerTime = -36 * hour, 1552089600000 // 2019-03-09
	start := pick[int64](r, aroundSummerTime, aroundSummerTime, aroundEpoch)
	d := &Dataset{Chunk: pick[int64](r, 6*hour, day, day, 7*day), QueryGranularity: 1, span: chrono.Interval{Start: start, End: start + 3*day}}
	if rows > 100_000 {
		d.Chunk = 365 * day // so that one segment can have all of them
	}
	if rollup {
		d.QueryGranularity = pick[int64](r, minute, hour)
		for _, metric := range rollupMetrics {
			d.Metrics = append(d.Metrics, metric.Metric)
		}
	}
	for serial := 0; serial < rows; {
		batch := d.newBatch(r, serial, min(rows-serial, 1+r.IntN(rows)))
		d.Batches, serial = append(d.Batches, batch), serial+len(batch.Rows)
		d.live = slices.DeleteFunc(d.live, func(row Row) bool { return batch.Replaces.Contains(d.StoredTime(row)) })
		d.live = append(d.live, batch.Rows...)
	}
	return d
}

// StoredTime is a row's time once it is truncated to the query granularity.
func (d *Dataset) StoredTime(row Row) int64 { return floor(row.Time, d.QueryGranularity) }

// ChunkOf is the time chunk that a row belongs to.
func (d *Dataset) ChunkOf(row Row) chrono.Interval {
	start := floor(row.Time, d.Chunk)
	return chrono.Interval{Start: start, End: start + d.Chunk}
}

func floor(t, length int64) int64 { return t - (t%length+length)%length }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }

// someTime is within the dataset's span, and often on the hour.
func (d *Dataset) someTime(r *rand.Rand) int64 {
	return floor(d.span.Start+r.Int64N(d.span.End-d.span.Start), pick[int64](r, 1, hour, hour))
}

func (d *Dataset) someInterval(r *rand.Rand) chrono.Interval {
	a, b := d.someTime(r), d.someTime(r)
	return chrono.Interval{Start: min(a, b), End: max(a, b)}
}

func (d *Dataset) newBatch(r *rand.Rand, serial, rows int) (batch Batch) {
	if oneIn(r, 3) {
		batch.Replaces.Start = d.someTime(r)
		batch.Replaces.End = batch.Replaces.Start + r.Int64N(12*hour)
	}
	times := pick(r, d.span, d.someInterval(r))
	grain, inOrder := pick[int64](r, 1, 1000, minute, hour), oneIn(r, 2)
	style := newStyle(r)
	for i := range rows {
		fraction := r.Float64()
		if inOrder {
			fraction = float64(i) / float64(rows)
		}
		row := Row{Time: floor(times.Start+int64(fraction*float64(times.End-times.Start)), grain), Values: style.values(r, serial+i)}
		if len(d.Metrics) > 0 {
			row.Values = forRollup(row.Values)
		}
		batch.Rows = append(batch.Rows, row)
	}
	return batch
}

func forRollup(plain map[string]any) map[string]any {
	values := map[string]any{"rows": int64(1)}
	keep := func(name, source string) {
		if value, ok := plain[source]; ok {
			values[name] = value
		}
	}
	for _, name := range rollupDimensions {
		keep(name, name)
	}
	for _, metric := range rollupMetrics {
		keep(metric.Name, metric.source)
	}
	return values
}

var (
	countries = []string{"US", "DE", "us", "", "Côte d'Ivoire", "日本", "a\"b\\", "50%_off", "file2", "file12", "😀", "line\nbreak"}
	codes     = []string{"5", "5.0", "10", "9", "-3", "1.5", "007", "1e2", "", "x", "9007199254740993"}
	tagNames  = []string{"t1", "t2", "t3", "t10", "T2", "", "7"}
	oddities  = []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e300, -1e-300, 1e7, 0.001}
)

// style is what the rows of one batch have in common.
type style struct {
	nullOneIn, users int
	mixedAs          int
	hasSparse        bool
	hasAmount        bool
	hasOddities      bool
	mostTags         int
}

func newStyle(r *rand.Rand) style {
	return style{
		nullOneIn: pick(r, 2, 10, 3000, math.MaxInt), users: pick(r, 30, 3000, 1_000_000), mixedAs: r.IntN(4),
		hasSparse: oneIn(r, 2), hasAmount: !oneIn(r, 4), hasOddities: oneIn(r, 2), mostTags: pick(r, 1, 3, 3),
	}
}

// skewed favours small numbers below n.
func skewed(r *rand.Rand, n int) int { return int(math.Pow(r.Float64(), 3) * float64(n)) }

func (s style) values(r *rand.Rand, serial int) map[string]any {
	values := map[string]any{"serial": int64(serial)}
	set := func(name string, value any) {
		if value != nil && !oneIn(r, s.nullOneIn) {
			values[name] = value
		}
	}
	set("country", countries[skewed(r, len(countries))])
	set("user", fmt.Sprint("user", skewed(r, s.users)))
	set("code", pick(r, codes...))
	set("tags", s.tags(r))
	set("clicks", int64(skewed(r, 200)-20))
	set("big", pick(r, r.Int64(), -r.Int64(), 1<<53+r.Int64N(3), math.MinInt64, math.MaxInt64))
	set("ratio", float32(r.IntN(100))/10)
	set("price", float64(r.IntN(100_000))/100)
	small := r.IntN(12)
	set("mixed", []any{nil, fmt.Sprint(small), int64(small), float64(small) / 2}[s.mixedAs])
	if s.hasAmount {
		set("amount", float64(r.IntN(4000)-1000)/4)
	}
	if s.hasSparse && oneIn(r, 50) {
		set("sparse", pick(r, tagNames...))
	}
	if s.hasOddities && oneIn(r, 1000) {
		set("noise", pick(r, oddities...))
	} else {
		set("noise", r.NormFloat64())
	}
	return values
}

func (s style) tags(r *rand.Rand) any {
	tags := make([]string, r.IntN(s.mostTags+1))
	for i := range tags {
		tags[i] = pick(r, tagNames...)
	}
	slices.Sort(tags)
	switch len(tags) {
	case 0:
		return nil
	case 1:
		return tags[0]
	}
	return tags
}
