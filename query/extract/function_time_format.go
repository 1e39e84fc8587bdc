package extract

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// TimeFormat spells the start of a time's bucket. A time is a number of milliseconds, or ISO 8601 text.
type TimeFormat struct {
	Format      string // a Joda pattern; empty for ISO 8601
	TimeZone    string
	Locale      string
	Granularity chrono.Granularity
	// AsMillis also reads text as milliseconds and, without a Format, writes them.
	AsMillis bool
}

// Bind implements Function.
func (f TimeFormat) Bind(context.Context) (Mapper, error) {
	bucketer, err := f.Granularity.Bucketer()
	if err != nil {
		return nil, err
	}
	write, err := f.writer()
	if err != nil {
		return nil, err
	}
	// Rows come in the order of time, so most are spelled as the one before.
	bySecond := f.Granularity.IsNone() && f.Format != "" && !strings.Contains(f.Format, "S")
	var alike chrono.Interval
	var spelled []byte
	return func(v vector.Value) (vector.Value, error) {
		if v.IsNull() {
			return v, nil
		}
		t, err := f.read(v)
		if err != nil {
			return vector.Value{}, err
		}
		if !alike.Contains(t) {
			if alike = bucketer.Bucket(t); bySecond {
				alike.Start -= (t%1000 + 1000) % 1000
				alike.End = alike.Start + 1000
			}
			spelled = write(spelled[:0], alike.Start)
		}
		return vector.StringValue(vector.View(spelled)), nil
	}, nil
}

func (f *TimeFormat) read(v vector.Value) (int64, error) {
	if v.Type == vector.String {
		if number := vector.ParseNumber(v.Text); f.AsMillis && number.Type == vector.Long {
			v = number
		} else if t, ok := chrono.ScanISO(v.Text, nil); ok {
			return t, nil
		}
	}
	if t := v.Cast(vector.Long).Long; v.Type.Numeric() && chrono.Eternity.Contains(t) {
		return t, nil
	}
	return 0, problem.New(problem.Invalid, "timeFormat was given %.*q, which is not a time", maxQuoted, v.String())
}

func (f *TimeFormat) writer() (func(dst []byte, t int64) []byte, error) {
	zone, err := chrono.LoadZone(f.TimeZone)
	switch {
	case err != nil:
		return nil, err
	case f.Format == "" && !f.AsMillis:
		return func(dst []byte, t int64) []byte { return chrono.AppendISO(dst, t, zone) }, nil
	case f.Format == "" && (f.TimeZone != "" || f.Locale != ""):
		return nil, problem.New(problem.Invalid, "with asMillis, a timeZone or a locale needs a format")
	case f.Format == "":
		return func(dst []byte, t int64) []byte { return strconv.AppendInt(dst, t, 10) }, nil
	}
	pattern, err := chrono.CompilePattern(f.Format)
	if err != nil {
		return nil, err
	}
	return func(dst []byte, t int64) []byte { return pattern.Append(dst, t, zone) }, f.checkLocale()
}

var (
	quotedText  = regexp.MustCompile(`'[^']*('|$)`)
	namedFields = regexp.MustCompile(`E+|MMM+|[aGz]`)
)

// checkLocale allows any locale that cannot change the result. Joda's digits are
// the same in all, and the regions of English differ only in abbreviations.
func (f *TimeFormat) checkLocale() error {
	if locale := strings.ToLower(f.Locale); locale == "" || locale == "en" || locale == "en-us" {
		return nil
	}
	for _, field := range namedFields.FindAllString(quotedText.ReplaceAllString(f.Format, " "), -1) {
		if languageOf(f.Locale) != "en" || len(field) < len("MMMM") {
			return problem.New(problem.Unsupported, "the locale %.*q is not supported for %s in a time pattern; names are in US English", maxQuoted, f.Locale, field)
		}
	}
	return nil
}
