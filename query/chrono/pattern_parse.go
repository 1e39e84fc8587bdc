package chrono

import (
	"strings"
	"time"
)

// Parse reads a time that fills s. It is in zone unless the text says otherwise.
// Fields that the pattern lacks are those of 1970-01-01T00:00, but a month or a
// day without a year is in 2000, which has a leap day.
func (p *Pattern) Parse(s string, zone *time.Location) (t int64, ok bool) {
	text := scanner{text: s}
	read := readFields{zone: zone}
	for i := range p.tokens {
		if !read.scan(&text, &p.tokens[i], p.firstYear) {
			return 0, false
		}
	}
	date, validDate := read.date()
	clock, validClock := read.clock()
	if !text.done() || !validDate || !validClock {
		return 0, false
	}
	if read.has('Z') {
		return date + clock - read.get('Z', 0), true
	}
	return instantOf(date+clock, read.zone)
}

// readFields holds what has been read, by pattern letter. Y is kept under y,
// E under e, and any offset under Z.
type readFields struct {
	values  ['z' - 'A' + 1]int32
	present uint64
	zone    *time.Location
}

func (f *readFields) has(letter byte) bool { return f.present&(1<<(letter-'A')) != 0 }

func (f *readFields) get(letter byte, otherwise int64) int64 {
	if !f.has(letter) {
		return otherwise
	}
	return int64(f.values[letter-'A'])
}

func (f *readFields) scan(s *scanner, token *patternToken, firstYear int64) bool {
	var value int64
	var ok bool
	letter := token.letter
	switch letter {
	case 0:
		return s.acceptWord(token.literal)
	case 'y', 'Y', 'x':
		if value, ok = s.year(token, firstYear); letter == 'Y' {
			letter = 'y'
		}
	case 'G':
		value, ok = s.either("AD", "BC")
	case 'a':
		value, ok = s.either("AM", "PM")
	case 'E':
		letter = 'e'
		value, ok = s.acceptName(weekdayNames)
	case 'S':
		value, ok = s.fraction(token.count, second)
	case 'z':
		letter = 'Z'
		value, ok = s.zoneAbbreviation()
	case 'Z':
		if token.count >= 3 {
			f.zone, ok = s.zoneID()
			return ok
		}
		value, ok = s.offset()
	case 'C':
		value, ok = s.number(min(token.count, 7))
	case 'D':
		value, ok = s.number(3)
	case 'e':
		value, ok = s.number(min(token.count, 2))
	default:
		if letter == 'M' && token.count > 2 {
			value, ok = s.acceptName(monthNames)
		} else {
			value, ok = s.number(min(max(token.count, 2), 9))
		}
	}
	f.values[letter-'A'] = int32(value)
	f.present |= 1 << (letter - 'A')
	return ok
}

func (s *scanner) either(zero, one string) (int64, bool) {
	if s.acceptWord(zero) {
		return 0, true
	}
	return 1, s.acceptWord(one)
}

func (s *scanner) year(token *patternToken, firstYear int64) (int64, bool) {
	if digits := s.digitsAhead(); token.count == 2 && (digits == 2 || token.packed) {
		year, _ := s.number(2)
		return firstYear + floorMod(year-firstYear, 100), digits >= 2
	}
	if token.packed {
		return s.signedNumber(min(token.count, 9))
	}
	return s.signedNumber(9)
}

// zoneAbbreviations are those that Joda-Time reads, with the offsets of RFC 822.
var zoneAbbreviations = []struct {
	name  string
	hours int64
}{
	{"UTC", 0}, {"UT", 0}, {"GMT", 0},
	{"EST", -5}, {"EDT", -4}, {"CST", -6}, {"CDT", -5}, {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7},
}

func (s *scanner) zoneAbbreviation() (offset int64, ok bool) {
	for _, known := range zoneAbbreviations {
		if s.acceptWord(known.name) {
			return known.hours * hour, true
		}
	}
	return s.offset()
}

func (s *scanner) zoneID() (*time.Location, bool) {
	rest := strings.TrimLeftFunc(s.text, func(c rune) bool {
		return c < 0x80 && (isLetter(byte(c)) || isDigit(byte(c)) || strings.ContainsRune("/_+-:", c))
	})
	name := s.text[:len(s.text)-len(rest)]
	s.text = rest
	zone, err := LoadZone(name)
	return zone, name != "" && err == nil
}

// date returns the wall time at which the day that was read starts.
func (f *readFields) date() (int64, bool) {
	year := int64(1970)
	if f.has('M') || f.has('d') || f.has('D') || f.has('w') || f.has('e') {
		year = 2000
	}
	year = f.get('y', f.get('x', year))
	if f.has('C') {
		year = f.get('C', 0)*100 + year%100
	}
	if f.get('G', 0) == 1 && year > 0 {
		year = 1 - year
	}
	switch {
	case f.has('D'):
		return ordinalDate(year, f.get('D', 1))
	case f.has('d') || f.has('M') && !f.has('w'):
		return calendarDate(year, f.get('M', 1), f.get('d', 1))
	case f.has('w') || f.has('e') || f.has('x') && !f.has('y'):
		return weekDate(f.get('x', year), f.get('w', 1), f.get('e', 1))
	}
	return calendarDate(year, 1, 1)
}

// clock returns the time since midnight that was read.
func (f *readFields) clock() (int64, bool) {
	within := func(letter byte, least, most int64) bool {
		n := f.get(letter, least)
		return n >= least && n <= most
	}
	hours := f.get('K', f.get('h', 0)%12) + 12*f.get('a', 0)
	hours = f.get('H', f.get('k', hours)%24)
	clock := hours*hour + f.get('m', 0)*minute + f.get('s', 0)*second + f.get('S', 0)
	return clock, within('H', 0, 23) && within('k', 1, 24) && within('K', 0, 11) && within('h', 1, 12) &&
		within('m', 0, 59) && within('s', 0, 59)
}
