package chrono

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hengedb/henge/query/problem"
)

// Period is an ISO 8601 period. Its years, months, weeks and days follow a zone's
// calendar, and the rest is elapsed time, so P1D and PT24H differ. Any field may be negative.
type Period struct {
	Years, Months, Weeks, Days      int32
	Hours, Minutes, Seconds, Millis int32
}

type periodField struct {
	letter byte
	value  *int32
}

func (p *Period) fields() (date, clock []periodField) {
	return []periodField{{'Y', &p.Years}, {'M', &p.Months}, {'W', &p.Weeks}, {'D', &p.Days}},
		[]periodField{{'H', &p.Hours}, {'M', &p.Minutes}}
}

// ParsePeriod reads a period such as P1D, PT1H30M, P-1M or PT0.5S, in either case.
func ParsePeriod(s string) (Period, error) {
	var p Period
	text := scanner{text: s}
	date, clock := p.fields()
	ok := text.accept('p') && !text.done()
	text.periodFields(date)
	if text.accept('t') {
		ok = ok && !text.done()
		text.periodFields(clock)
		if !text.done() {
			ok = ok && text.periodSeconds(&p)
		}
	}
	if !ok || !text.done() {
		return Period{}, problem.New(problem.Invalid, "%.*q is not an ISO 8601 period, such as P1D or PT15M", maxQuoted, s)
	}
	return p, nil
}

// periodFields consumes those of the fields that come next, in order.
func (s *scanner) periodFields(fields []periodField) {
	for _, field := range fields {
		ahead := *s
		if n, ok := ahead.periodNumber(); ok && ahead.accept(lower(field.letter)) {
			*field.value, *s = n, ahead
		}
	}
}

func (s *scanner) periodNumber() (int32, bool) {
	n, ok := s.signedNumber(10)
	return int32(n), ok && n == int64(int32(n))
}

func (s *scanner) periodSeconds(p *Period) (ok bool) {
	negative := strings.HasPrefix(s.text, "-")
	p.Seconds, ok = s.periodNumber()
	if s.accept('.') || s.accept(',') {
		millis, _ := s.fraction(len(s.text), second)
		if p.Millis = int32(millis); negative {
			p.Millis = -p.Millis
		}
	}
	return ok && s.accept('s')
}

// String spells the period as ParsePeriod reads it.
func (p Period) String() string {
	spell := func(fields []periodField) (text string) {
		for _, field := range fields {
			if *field.value != 0 {
				text += strconv.Itoa(int(*field.value)) + string(field.letter)
			}
		}
		return text
	}
	dateFields, clockFields := p.fields()
	date, clock := spell(dateFields), spell(clockFields)
	switch millis := int64(p.Seconds)*second + int64(p.Millis); {
	case millis%second != 0:
		clock += strconv.FormatFloat(float64(millis)/second, 'f', 3, 64) + "S"
	case millis != 0 || date+clock == "":
		clock += strconv.FormatInt(millis/second, 10) + "S"
	}
	return strings.TrimSuffix("P"+date+"T"+clock, "T")
}

// Add returns t plus n periods, taken in one step and one field at a time from
// the years down. It reports false if that leaves the range of times.
func (p Period) Add(t, n int64, zone *time.Location) (int64, bool) {
	const nearOverflow = 0.99 * math.MaxInt64
	if math.Abs(float64(t))+math.Abs(float64(n))*p.magnitude() > nearOverflow {
		return 0, false
	}
	return p.add(t, n, zone), true
}

func (p Period) add(t, n int64, zone *time.Location) int64 {
	for _, months := range [...]int64{12 * int64(p.Years), int64(p.Months)} {
		if months != 0 && n != 0 {
			t, _ = instantOf(addMonths(t+offsetAt(t, zone), n*months), zone)
		}
	}
	for _, days := range [...]int64{7 * int64(p.Weeks), int64(p.Days)} {
		if days != 0 && n != 0 {
			t, _ = instantOf(t+offsetAt(t, zone)+n*days*day, zone)
		}
	}
	return t + n*p.elapsed()
}

// elapsed is the length of the fields that do not depend on the calendar.
func (p Period) elapsed() int64 {
	return int64(p.Hours)*hour + int64(p.Minutes)*minute + int64(p.Seconds)*second + int64(p.Millis)
}

func (p Period) days() int64 { return 7*int64(p.Weeks) + int64(p.Days) }

// magnitude is the mean length, counting every step as forward.
func (p Period) magnitude() float64 {
	abs := func(n int32) float64 { return math.Abs(float64(n)) }
	return abs(p.Years)*meanYear + abs(p.Months)*meanMonth + abs(p.Weeks)*week + abs(p.Days)*day + math.Abs(float64(p.elapsed()))
}
