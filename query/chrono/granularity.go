package chrono

import (
	"strings"

	"github.com/hengedb/henge/query/problem"
)

// Granularity divides time into buckets, by Period or by Duration. With neither
// it is "all": one bucket.
type Granularity struct {
	Period   Period
	TimeZone string // of a Period; empty for UTC
	Duration int64  // milliseconds
	// Origin is where one bucket starts, if HasOrigin. Otherwise buckets count
	// from the start of 1970 in the zone, and single weeks from a Monday.
	Origin    int64
	HasOrigin bool
}

var namedGranularities = []struct {
	name        string
	granularity Granularity
}{
	{"all", Granularity{}},
	{"none", Granularity{Duration: 1}},
	{"second", Granularity{Period: Period{Seconds: 1}}},
	{"minute", Granularity{Period: Period{Minutes: 1}}},
	{"five_minute", Granularity{Period: Period{Minutes: 5}}},
	{"ten_minute", Granularity{Period: Period{Minutes: 10}}},
	{"fifteen_minute", Granularity{Period: Period{Minutes: 15}}},
	{"thirty_minute", Granularity{Period: Period{Minutes: 30}}},
	{"hour", Granularity{Period: Period{Hours: 1}}},
	{"six_hour", Granularity{Period: Period{Hours: 6}}},
	{"eight_hour", Granularity{Period: Period{Hours: 8}}},
	{"day", Granularity{Period: Period{Days: 1}}},
	{"week", Granularity{Period: Period{Weeks: 1}}},
	{"month", Granularity{Period: Period{Months: 1}}},
	{"quarter", Granularity{Period: Period{Months: 3}}},
	{"year", Granularity{Period: Period{Years: 1}}},
}

// NamedGranularity returns one of Druid's simple granularities, named in any case.
func NamedGranularity(name string) (Granularity, error) {
	var names []string
	for _, named := range namedGranularities {
		if strings.EqualFold(named.name, name) {
			return named.granularity, nil
		}
		names = append(names, named.name)
	}
	return Granularity{}, problem.New(problem.Invalid,
		`unknown granularity %.*q: use one of %s, or an object of type "period" or "duration"`,
		maxQuoted, name, strings.Join(names, ", "))
}

// Name returns the lower-case name of a simple granularity, and "" for any other.
func (g Granularity) Name() string {
	for _, named := range namedGranularities {
		if named.granularity == g {
			return named.name
		}
	}
	return ""
}

// IsAll reports whether all of time is one bucket.
func (g Granularity) IsAll() bool { return g.Period == Period{} && g.Duration == 0 }

// IsNone reports whether each millisecond is a bucket.
func (g Granularity) IsNone() bool { return g.Duration == 1 || g.Period == Period{Millis: 1} }

// String is the granularity's name, or else its JSON.
func (g Granularity) String() string {
	if name := g.Name(); name != "" {
		return name
	}
	text, _ := g.MarshalJSON()
	return string(text)
}

// PeriodGranularity returns the granularity of an ISO period in a zone, with no origin.
func PeriodGranularity(period, timeZone string) (Granularity, error) {
	length, err := ParsePeriod(period)
	if err != nil {
		return Granularity{}, problem.New(problem.Invalid, "a granularity's period: %w", err)
	}
	if length == (Period{}) {
		return Granularity{}, problem.New(problem.Invalid, "a granularity's period cannot be zero")
	}
	if isUTCName(timeZone) {
		timeZone = ""
	}
	return Granularity{Period: length, TimeZone: timeZone}, nil
}
