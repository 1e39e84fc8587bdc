package chrono

import (
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"github.com/hengedb/henge/query/problem"
)

// zoneName is the shape of the tz database's names. It keeps out other spellings
// of one file's path, and files such as "localtime" that differ between nodes.
var zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*){0,2}$`)

// javaZones are the names in common use that Java adds to the tz database's.
var javaZones = map[string]string{
	"PST": "America/Los_Angeles",
	"CST": "America/Chicago",
	"IST": "Asia/Kolkata",
	"JST": "Asia/Tokyo",
}

var loadedZones sync.Map // by name in the tz database

// LoadZone returns the zone with a tz database name, such as Asia/Tokyo, or an
// offset, such as +05:30. The empty name is UTC.
func LoadZone(name string) (*time.Location, error) {
	if name == "" || isUTCName(name) {
		return time.UTC, nil
	}
	text := scanner{text: strings.TrimPrefix(strings.TrimPrefix(name, "GMT"), "UTC")}
	if offset, ok := text.offset(); ok && text.done() && offset%second == 0 {
		if offset == 0 {
			return time.UTC, nil
		}
		return time.FixedZone(string(appendOffset(nil, offset, true)), int(offset/second)), nil
	}
	if region, ok := javaZones[name]; ok {
		name = region
	}
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if name != "Local" && zoneName.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			loadedZones.Store(strings.Clone(name), zone)
			return zone, nil
		}
	}
	return nil, problem.New(problem.Invalid,
		"unknown time zone %.*q: give a name such as America/Los_Angeles, or an offset such as -08:00", maxQuoted, name)
}

func isUTCName(name string) bool {
	switch name {
	case "UTC", "utc", "GMT", "gmt", "UT", "Etc/UTC", "Etc/GMT":
		return true
	}
	return false
}

// In returns an instant as the calendar and the clocks of a zone show it.
func In(t int64, zone *time.Location) time.Time {
	if zone == nil {
		zone = time.UTC
	}
	return time.UnixMilli(t).In(zone)
}

// offsetAt is how far a zone's clocks are ahead of UTC at an instant.
func offsetAt(t int64, zone *time.Location) int64 {
	if zone == nil || zone == time.UTC {
		return 0
	}
	_, seconds := time.UnixMilli(t).In(zone).Zone()
	return int64(seconds) * second
}

func hasOneOffset(zone *time.Location) bool {
	start, end := In(0, zone).ZoneBounds()
	return start.IsZero() && end.IsZero()
}

// instantOf returns when a zone's clocks read wall: the first time, if they do so
// twice. If they skip it, it returns when they would have read it, and false.
func instantOf(wall int64, zone *time.Location) (t int64, exists bool) {
	before := offsetAt(wall-day, zone)
	after := offsetAt(wall-before, zone)
	if after == before || offsetAt(wall-after, zone) == after {
		return wall - after, true
	}
	return wall - before, false
}

// transition returns the instant in (from, to] at which a zone's offset changes,
// given that it does so once.
func transition(from, to int64, zone *time.Location) int64 {
	before := offsetAt(from, zone)
	for to-from > 1 {
		if middle := from + (to-from)/2; offsetAt(middle, zone) == before {
			from = middle
		} else {
			to = middle
		}
	}
	return to
}
