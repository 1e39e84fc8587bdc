package expr

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

var timeFunctions = []function{
	{name: "now", build: refuseNow},
	{name: "timestamp", least: 1, most: 2, build: readTime(1)},
	{name: "unix_timestamp", least: 1, most: 2, build: readTime(1000)},
	{name: "timestamp_parse", least: 1, most: 3, build: buildTimeParse},
	{name: "timestamp_format", least: 1, most: 3, build: buildTimeFormat},
	{name: "timestamp_floor", least: 2, most: 4, build: roundTime(false)},
	{name: "timestamp_ceil", least: 2, most: 4, build: roundTime(true)},
	{name: "timestamp_shift", least: 3, most: 4, build: buildTimeShift},
	{name: "timestamp_extract", least: 2, most: 3, build: buildTimeExtract},
	{name: "subtract_months", least: 3, most: 3, build: buildMonthsBetween},
}

// refuseNow is reached only by a tree that Parse did not build.
func refuseNow(*site) node {
	fail(problem.Internal, "now() must be replaced by the query's time before the expression is evaluated")
	return nil
}

func zoneOf(args []vector.Value) *time.Location { return must(chrono.LoadZone(textOf(args[0]))) }

// patternOf gives nil, for ISO 8601, if the argument is null.
func patternOf(args []vector.Value) *chrono.Pattern {
	if args[0].IsNull() {
		return nil
	}
	return must(chrono.CompilePattern(textOf(args[0])))
}

func scanTime(text string, pattern *chrono.Pattern, zone *time.Location) (int64, bool) {
	if pattern == nil {
		return chrono.ScanISO(text, zone)
	}
	return pattern.Parse(text, zone)
}

// readTime builds a parser that counts in a unit of so many milliseconds, and fails on bad text.
//
//go:noinline
func readTime(unit int64) builder {
	return func(s *site) node {
		patterns, name := newSetting(s, patternOf, 1), s.syntax.Name
		return s.call(func(w *workspace, n int, args []*value) *value {
			out := w.result(vector.Long, n, args[0])
			for i := range out.present() {
				t, ok := scanTime(args[0].texts[i], patterns.at(args, i), nil)
				if !ok {
					fail(problem.Invalid, "%s cannot read %.*q; timestamp_parse gives null instead", name, maxQuoted, args[0].texts[i])
				}
				out.longs[i] = t / unit
			}
			return out
		}, asString)
	}
}

func buildTimeParse(s *site) node {
	patterns, zones := newSetting(s, patternOf, 1), newSetting(s, zoneOf, 2)
	return s.call(func(w *workspace, n int, args []*value) *value {
		out := w.result(vector.Long, n, args[0])
		for i := range out.present() {
			if t, ok := scanTime(args[0].texts[i], patterns.at(args, i), zones.at(args, i)); ok {
				out.longs[i] = t
			} else {
				out.nulls[i] = true
			}
		}
		return out
	}, asString)
}

func buildTimeFormat(s *site) node {
	patterns, zones := newSetting(s, patternOf, 1), newSetting(s, zoneOf, 2)
	return s.call(func(w *workspace, n int, args []*value) *value {
		out := w.result(vector.String, n, args[0])
		for i := range out.present() {
			if pattern := patterns.at(args, i); pattern != nil {
				out.texts[i] = w.keep(pattern.Append(w.buffer(), args[0].longs[i], zones.at(args, i)))
			} else {
				out.texts[i] = w.keep(chrono.AppendISO(w.buffer(), args[0].longs[i], zones.at(args, i)))
			}
		}
		return out
	}, asLong, asString)
}

// bucketCache remembers the last bucket, since rows come in time order.
type bucketCache struct {
	bucketer *chrono.Bucketer
	last     chrono.Interval
}

// bucketsOf reads a period, an origin and a zone. An origin without an offset is in the zone.
func bucketsOf(args []vector.Value) *bucketCache {
	g := must(chrono.PeriodGranularity(textOf(args[0]), textOf(args[2])))
	if origin := args[1]; origin.Type == vector.String {
		g.HasOrigin, g.Origin = true, must(chrono.ParseISO(origin.Text, zoneOf(args[2:])))
	} else if !origin.IsNull() {
		g.HasOrigin, g.Origin = true, origin.Cast(vector.Long).Long
	}
	return &bucketCache{bucketer: must(g.Bucketer())}
}

//go:noinline
func roundTime(up bool) builder {
	return func(s *site) node {
		buckets := newSetting(s, bucketsOf, 1, 2, 3)
		return s.call(func(w *workspace, n int, args []*value) *value {
			if len(args) > 2 {
				args[2] = w.cast(args[2], args[2].kind)
			}
			out := w.result(vector.Long, n, args[0], args[1])
			for i := range out.present() {
				t, cache := args[0].longs[i], buckets.at(args, i)
				if !cache.last.Contains(t) {
					cache.last = cache.bucketer.Bucket(t)
				}
				if out.longs[i] = cache.last.Start; up && t != cache.last.Start {
					out.longs[i] = cache.last.End
				}
			}
			return out
		}, asLong, asString, asItIs, asString)
	}
}

func buildTimeShift(s *site) node {
	periods := newSetting(s, func(args []vector.Value) chrono.Period { return must(chrono.ParsePeriod(textOf(args[0]))) }, 1)
	zones := newSetting(s, zoneOf, 3)
	return s.call(func(w *workspace, n int, args []*value) *value {
		out := w.result(vector.Long, n, args[0], args[1])
		for i := range out.present() {
			var ok bool
			if out.longs[i], ok = periods.at(args, i).Add(args[0].longs[i], args[2].longs[i], zones.at(args, i)); !ok {
				fail(problem.Invalid, "timestamp_shift by %d times %s leaves the range of times", args[2].longs[i], periods.at(args, i))
			}
		}
		return out
	}, asLong, asString, asLong, asString)
}

// timeParts are the units of timestamp_extract. In Druid, ISOYEAR is the calendar's year.
var timeParts = map[string]func(time.Time) int{
	"EPOCH":       func(t time.Time) int { return int(t.UnixMilli() / 1000) },
	"MILLISECOND": func(t time.Time) int { return t.Nanosecond() / 1e6 },
	"SECOND":      time.Time.Second,
	"MINUTE":      time.Time.Minute,
	"HOUR":        time.Time.Hour,
	"DAY":         time.Time.Day,
	"DOW":         chrono.ISOWeekday,
	"ISODOW":      chrono.ISOWeekday,
	"DOY":         time.Time.YearDay,
	"WEEK":        func(t time.Time) int { _, week := t.ISOWeek(); return week },
	"MONTH":       func(t time.Time) int { return int(t.Month()) },
	"QUARTER":     func(t time.Time) int { return int(t.Month()+2) / 3 },
	"YEAR":        time.Time.Year,
	"ISOYEAR":     time.Time.Year,
	"DECADE":      func(t time.Time) int { return t.Year() / 10 },
	"CENTURY":     func(t time.Time) int { return int(math.Ceil(float64(t.Year()) / 100)) },
	"MILLENNIUM":  func(t time.Time) int { return int(math.Ceil(float64(t.Year()) / 1000)) },
}

func buildTimeExtract(s *site) node {
	unit := strings.ToUpper(s.constantText(1, "the unit"))
	part, ok := timeParts[unit]
	if !ok {
		fail(problem.Invalid, "timestamp_extract has no unit %.*q; it has %s",
			maxQuoted, unit, strings.Join(slices.Sorted(maps.Keys(timeParts)), ", "))
	}
	kind := vector.Long
	if unit == "CENTURY" || unit == "MILLENNIUM" {
		kind = vector.Double
	}
	zones := newSetting(s, zoneOf, 2)
	return s.call(func(w *workspace, n int, args []*value) *value {
		source := args[0]
		if source.kind != vector.String {
			source = w.cast(source, vector.Long)
		}
		source = w.cast(source, source.kind)
		out := w.result(vector.Long, n, source)
		for i := range out.present() {
			t, zone := source.at(i), zones.at(args, i)
			if t.Type == vector.String {
				t.Long = must(chrono.ParseISO(t.Text, zone))
			}
			out.longs[i] = int64(part(chrono.In(t.Long, zone)))
		}
		return w.cast(out, kind)
	}, asItIs, asString)
}

// buildMonthsBetween counts the whole months from the second time to the first.
func buildMonthsBetween(s *site) node {
	zones := newSetting(s, zoneOf, 2)
	return s.call(func(w *workspace, n int, args []*value) *value {
		out := w.result(vector.Long, n, args[0], args[1])
		for i := range out.present() {
			out.longs[i] = chrono.MonthsBetween(args[1].longs[i], args[0].longs[i], zones.at(args, i))
		}
		return out
	}, asLong, asLong, asString)
}
