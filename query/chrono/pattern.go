package chrono

import (
	"strings"
	"time"

	"github.com/hengedb/henge/query/problem"
)

// Pattern is a Joda-Time pattern, such as yyyy-MM-dd HH:mm, with English names.
// It is safe for concurrent use.
type Pattern struct {
	tokens []patternToken
	// firstYear is the earliest of the hundred years that yy can mean.
	firstYear int64
}

// patternToken is a run of one letter, or else literal text.
type patternToken struct {
	letter  byte
	count   int
	literal string
	// packed is whether a number follows directly, so that count limits a year's digits.
	packed bool
}

const patternLetters = "GCYxweEyDMdaKhHkmsSzZ"

// CompilePattern reads a Joda-Time pattern.
func CompilePattern(pattern string) (*Pattern, error) {
	if pattern == "" || len(pattern) > maxPatternLength {
		return nil, problem.New(problem.Invalid, "a time pattern has from 1 to %d characters", maxPatternLength)
	}
	p := &Pattern{firstYear: int64(time.Now().UTC().Year()) - 80}
	for rest := pattern; rest != ""; {
		var token patternToken
		token, rest = cutPatternToken(rest)
		switch {
		case token.letter != 0 && strings.IndexByte(patternLetters, token.letter) < 0:
			return nil, problem.New(problem.Invalid,
				"the time pattern %.*q has the unknown letter %c; put literal text in single quotes", maxQuoted, pattern, token.letter)
		case token.letter == 'z' && token.count >= 4:
			return nil, problem.New(problem.Unsupported,
				"the time pattern %.*q asks for a zone's long name (zzzz), which is not supported; use z or ZZZ", maxQuoted, pattern)
		}
		if len(p.tokens) > 0 {
			p.tokens[len(p.tokens)-1].packed = token.numeric()
		}
		p.tokens = append(p.tokens, token)
	}
	return p, nil
}

func isLetter(c byte) bool { return lower(c)-'a' < 26 }

func cutPatternToken(s string) (token patternToken, rest string) {
	if isLetter(s[0]) {
		rest = strings.TrimLeft(s, s[:1])
		return patternToken{letter: s[0], count: len(s) - len(rest)}, rest
	}
	var literal []byte
	for quoted := false; s != "" && (quoted || !isLetter(s[0])); s = s[1:] {
		switch {
		case strings.HasPrefix(s, "''"):
			literal, s = append(literal, '\''), s[1:]
		case s[0] == '\'':
			quoted = !quoted
		default:
			literal = append(literal, s[0])
		}
	}
	return patternToken{literal: string(literal)}, s
}

func (t patternToken) numeric() bool {
	return t.letter == 'M' && t.count <= 2 || strings.IndexByte("CYxweyDdKhHkmsS", t.letter) >= 0
}

// Append spells an instant as the calendar and the clocks of a zone show it.
func (p *Pattern) Append(dst []byte, t int64, zone *time.Location) []byte {
	at := In(t, zone)
	for _, token := range p.tokens {
		switch token.letter {
		case 0:
			dst = append(dst, token.literal...)
		case 'S':
			var digits [3]byte
			appendPadded(digits[:0], int(floorMod(t, second)), 3)
			dst = append(dst, digits[:min(token.count, 3)]...)
			for range token.count - 3 {
				dst = append(dst, '0')
			}
		case 'z', 'Z':
			dst = token.appendZone(dst, at)
		case 'y', 'Y', 'x':
			dst = token.appendYear(dst, at)
		default:
			if token.numeric() {
				dst = appendPadded(dst, token.number(at), token.count)
			} else {
				dst = append(dst, token.name(at)...)
			}
		}
	}
	return dst
}

func (t patternToken) appendZone(dst []byte, at time.Time) []byte {
	name, seconds := at.Zone()
	switch {
	case t.letter == 'Z' && t.count >= 3:
		return append(dst, at.Location().String()...)
	case t.letter == 'z' && name != "" && isLetter(name[0]):
		return append(dst, name...)
	}
	return appendOffset(dst, int64(seconds)*second, t.letter == 'z' || t.count == 2)
}

func (t patternToken) appendYear(dst []byte, at time.Time) []byte {
	year := at.Year()
	switch {
	case t.letter == 'x':
		year, _ = at.ISOWeek()
	case t.letter == 'Y' && t.count != 2 && year <= 0:
		year = 1 - year
	}
	if t.count == 2 {
		year = max(year, -year) % 100
	}
	return appendPadded(dst, year, t.count)
}

// ISOWeekday numbers the days of the week from Monday, 1, to Sunday, 7.
func ISOWeekday(at time.Time) int { return (int(at.Weekday())+6)%7 + 1 }

func (t patternToken) number(at time.Time) int {
	switch t.letter {
	case 'C':
		return max(at.Year(), -at.Year()) / 100
	case 'w':
		_, weekOfYear := at.ISOWeek()
		return weekOfYear
	case 'e':
		return ISOWeekday(at)
	case 'D':
		return at.YearDay()
	case 'M':
		return int(at.Month())
	case 'd':
		return at.Day()
	case 'K':
		return at.Hour() % 12
	case 'h':
		return (at.Hour()+11)%12 + 1
	case 'H':
		return at.Hour()
	case 'k':
		return (at.Hour()+23)%24 + 1
	case 'm':
		return at.Minute()
	}
	return at.Second()
}

func (t patternToken) name(at time.Time) string {
	var name string
	switch t.letter {
	case 'G':
		if at.Year() <= 0 {
			return "BC"
		}
		return "AD"
	case 'a':
		if at.Hour() < 12 {
			return "AM"
		}
		return "PM"
	case 'E':
		name = weekdayNames[ISOWeekday(at)-1]
	default:
		name = monthNames[at.Month()-1]
	}
	if t.count < 4 {
		return name[:3]
	}
	return name
}
