package chrono

import (
	"math"
	"time"

	"github.com/hengedb/henge/query/problem"
)

// Bucketer finds the bucket of an instant. Buckets tile time: each instant is in
// exactly one, whatever the zone's clocks do. It is safe for concurrent use.
type Bucketer struct {
	rule   bucketRule
	zone   *time.Location
	period Period
	origin int64
	length int64 // exact for evenBuckets and clockBuckets, and otherwise the mean
}

type bucketRule uint8

const (
	oneBucket       bucketRule = iota
	evenBuckets                // origin + n × length
	clockBuckets               // the hours or minutes that the zone's clocks show
	hoursBuckets               // origin + n × length, moved back to the hour that the clocks show
	calendarBuckets            // origin + n periods, in one step
)

// Bucketer checks the granularity and prepares it for use.
func (g Granularity) Bucketer() (*Bucketer, error) {
	zone, err := LoadZone(g.TimeZone)
	if err != nil {
		return nil, err
	}
	if err := g.check(); err != nil {
		return nil, err
	}
	p := g.Period
	b := &Bucketer{zone: zone, period: p, origin: g.Origin}
	if !g.HasOrigin {
		var wall int64
		if p == (Period{Weeks: 1}) {
			wall = firstMonday
		}
		b.origin, _ = instantOf(wall, zone)
	}
	months := 12*int64(p.Years) + int64(p.Months)
	b.length = g.Duration + months*meanMonth + p.days()*day + p.elapsed()
	steady := hasOneOffset(zone)
	switch {
	case g.IsAll():
		b.rule = oneBucket
	case months > 0 || p.days() > 0 && !steady:
		b.rule = calendarBuckets
	case steady || g.HasOrigin:
		b.rule = evenBuckets
	case p == Period{Hours: 1} || p == Period{Minutes: 1}:
		b.rule = clockBuckets
	case p == Period{Hours: p.Hours} && b.origin < 0 && p.Hours > 0:
		// As in Druid, only east of Greenwich: Kathmandu has moved its clocks by
		// a quarter of an hour since 1970, and PT2H still starts on the hour there.
		b.rule = hoursBuckets
	default:
		b.rule = evenBuckets
	}
	return b, nil
}

func (g Granularity) check() error {
	p := g.Period
	switch {
	case g.Duration < 0 || min(p.Years, p.Months, p.Weeks, p.Days, p.Hours, p.Minutes, p.Seconds, p.Millis) < 0:
		return problem.New(problem.Invalid, "a granularity cannot be negative: %s", g)
	case g.Duration > 0 && p != Period{}:
		return problem.New(problem.Invalid, "a granularity has a period or a duration, not both")
	case float64(g.Duration)+p.magnitude() > maxBucketYears*meanYear:
		return problem.New(problem.Invalid, `a granularity cannot be longer than %d years: use "all"`, maxBucketYears)
	case g.Origin != clampToEternity(g.Origin):
		return problem.New(problem.Invalid, "a granularity's origin must lie within %s", Eternity)
	}
	return nil
}

// Zone is the zone in which the buckets' times are printed.
func (b *Bucketer) Zone() *time.Location { return b.zone }

// Length returns the length that all buckets share, or false if they differ.
func (b *Bucketer) Length() (int64, bool) { return b.length, b.rule == evenBuckets }

// Bucket returns the bucket that holds t. The first and the last are cut off at
// the ends of Eternity, and what lies beyond either end is one more bucket.
func (b *Bucketer) Bucket(t int64) Interval {
	var bucket Interval
	switch {
	case b.rule == oneBucket:
		return Eternity
	case t < Eternity.Start:
		return Interval{math.MinInt64, Eternity.Start}
	case t >= Eternity.End:
		return Interval{Eternity.End, math.MaxInt64}
	case b.rule == evenBuckets:
		bucket.Start = t - floorMod(t-b.origin, b.length)
		bucket.End = bucket.Start + b.length
	case b.rule == clockBuckets:
		bucket = clockBucket(t, b.length, b.zone)
	default:
		bucket = b.search(t)
	}
	return Interval{max(bucket.Start, Eternity.Start), min(bucket.End, Eternity.End)}
}

// search guesses the bucket's number from the mean length, which is off by a few
// days at most. Stepping past equal boundaries leaves out a day that a zone skipped.
func (b *Bucketer) search(t int64) Interval {
	n := (t - b.origin) / b.length
	bucket := Interval{b.boundary(n), b.boundary(n + 1)}
	for bucket.Start > t {
		n--
		bucket = Interval{b.boundary(n), bucket.Start}
	}
	for bucket.End <= t {
		n++
		bucket = Interval{bucket.End, b.boundary(n + 1)}
	}
	return bucket
}

// boundary returns the start of the nth bucket. It never decreases as n grows.
func (b *Bucketer) boundary(n int64) int64 {
	if b.rule == hoursBuckets {
		return clockBucket(b.origin+n*b.length, hour, b.zone).Start
	}
	return b.period.add(b.origin, n, b.zone)
}

// clockBucket returns the hour or minute around t. Where the clocks move by part
// of that unit, as on Lord Howe Island, the move ends one bucket and starts the next.
func clockBucket(t, unit int64, zone *time.Location) Interval {
	offset := offsetAt(t, zone)
	start := t - floorMod(t+offset, unit)
	bucket := Interval{start, start + unit}
	if (offsetAt(bucket.Start, zone)-offset)%unit != 0 {
		bucket.Start = transition(bucket.Start, t, zone)
	}
	if (offsetAt(bucket.End-1, zone)-offset)%unit != 0 {
		bucket.End = transition(t, bucket.End-1, zone)
	}
	return bucket
}
