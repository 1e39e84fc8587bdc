package chrono

import (
	"math"
	"strings"
	"testing"

	"github.com/hengedb/henge/query/problem"
)

func parserFor(t testing.TB, format string) *TimestampParser {
	t.Helper()
	p, err := NewTimestampParser(format)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var timestampTexts = map[string]map[string]string{
	"auto": {
		"2024-01-31T10:00:00Z":              "2024-01-31T10",
		"2024-01-31 10:00:00.123456+05:30":  "2024-01-31T04:30:00.123",
		"2024-01-31T10:00:00.1":             "2024-01-31T10:00:00.100",
		` "2024-01-31t10:00:00,25z" `:       "2024-01-31T10:00:00.250",
		"2024-01":                           "2024-01-01",
		"-0044-03-15":                       "-0044-03-15",
		"2024":                              "1970-01-01T00:00:02.024",
		"-1000":                             "1969-12-31T23:59:59",
		"2024/01/31 10:00:00":               "2024-01-31T10",
		"2024.1.31":                         "2024-01-31",
		"20240131T100000Z":                  "2024-01-31T10",
		"31 Jan 2024":                       "2024-01-31",
		"31-JAN-2024 12:00 am":              "2024-01-31",
		"Jan 31, 2024 10:00 PM":             "2024-01-31T22",
		"January 31, 2024, 12:05PM UTC":     "2024-01-31T12:05",
		"Wed, 31 Jan 2024 10:00:00 GMT":     "2024-01-31T10",
		"31/Jan/2024:10:00:00 -0700":        "2024-01-31T17",
		"2024-01-31 UTC":                    "2024-01-31",
		"2024-01-31 10:00:00 +0100 CET":     "2024-01-31T09",
		"2024-01-31T10:00:00 GMT+01:00":     "2024-01-31T09",
		"2024-01-31T10:00:00Z Europe/Paris": "2024-01-31T10",
	},
	"ISO":              {"2024-01-31T10:00:00.000Z": "2024-01-31T10", "2024": "2024", "1706695200000": "2024-01-31T10"},
	"posix":            {"1706695200": "2024-01-31T10"},
	"millis":           {" -1 ": "1969-12-31T23:59:59.999"},
	"micro":            {"1706695200000999": "2024-01-31T10"},
	"nano":             {"1706695200001000000": "2024-01-31T10:00:00.001"},
	"ruby":             {"1706695200.25": "2024-01-31T10:00:00.250"},
	"dd/MM/yyyy HH:mm": {"01/02/2024 10:00": "2024-02-01T10"},
}

func TestParseText(t *testing.T) {
	for format, texts := range timestampTexts {
		p := parserFor(t, format)
		for text, want := range texts {
			if got, err := p.ParseText(text); err != nil || got != instant(t, want) {
				t.Errorf("%s: %q gave %s, %v", format, text, FormatISO(got), err)
			}
			if testing.AllocsPerRun(2, func() { _, _ = p.ParseText(text) }) > 0 {
				t.Errorf("%s: %q allocates", format, text)
			}
		}
	}
}

func TestTextsThatAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"auto", "", "cannot read"},
		{"auto", "yesterday", `cannot read "yesterday" as a time in format "auto"`},
		{"auto", "2023-02-29T10:00:00Z", "cannot read"},
		{"auto", "2024-01-31T10:00:60Z", "cannot read"},
		{"auto", "1706695200.5", "cannot read"},
		{"auto", "20240131 10:00", "cannot read"},
		{"auto", "31 Jan 24", "cannot read"},
		{"auto", "31 Jan 2024 13:00 PM", "cannot read"},
		{"auto", "01/02/2024", "give the format as a pattern"},
		{"auto", "13/02/2024 10:00", "give the format as a pattern"},
		{"auto", "01-02-24", "give the format as a pattern"},
		{"auto", "2024-01-31 10:00:00 PST", `time zone "PST"`},
		{"auto", "2024-01-31 10:00:00 America/Los_Angeles", `time zone "America/Los_Angeles"`},
		{"auto", "9223372036854775807", "outside the range"},
		{"iso", "2024-01-31 10:00:00", "cannot read"},
		{"iso", "20240131", "cannot read"},
		{"posix", "1.5", "cannot read"},
		{"posix", "9223372036854775807", "outside the range"},
		{"ruby", "NaN", "outside the range"},
		{"yyyy", "x", `format "yyyy"`},
	} {
		got, err := parserFor(t, c[0]).ParseText(c[1])
		if problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q gave %s, %v", c, FormatISO(got), err)
		}
	}
	if _, err := NewTimestampParser("unix"); err == nil || !strings.Contains(err.Error(), "posix") {
		t.Errorf("got %v", err)
	}
}

func TestParseNumbers(t *testing.T) {
	for _, c := range []struct {
		format string
		number float64
		want   int64
	}{
		{"auto", 1500, 1500}, {"auto", 1500.9, 1500}, {"posix", 1.9, 1000}, {"micro", -1999, -1}, {"ruby", 1.5, 1500},
		{"yyyyMMdd", 19700102, day}, {"iso", 1970, 0},
	} {
		p := parserFor(t, c.format)
		if got, err := p.ParseDouble(c.number); err != nil || got != c.want {
			t.Errorf("%v as a double gave %d, %v", c, got, err)
		}
		if got, err := p.ParseLong(int64(c.number)); c.number == math.Trunc(c.number) && (err != nil || got != c.want) {
			t.Errorf("%v as a long gave %d, %v", c, got, err)
		}
	}
	for _, x := range []float64{math.NaN(), math.Inf(1), 1e300} {
		if got, err := parserFor(t, "nano").ParseDouble(x); err == nil {
			t.Errorf("%v gave %d", x, got)
		}
	}
}

// FuzzAuto holds that the short cut, ISO 8601 and the lenient spellings agree wherever they overlap.
func FuzzAuto(f *testing.F) {
	for text := range timestampTexts["auto"] {
		f.Add(text)
	}
	p := parserFor(f, "auto")
	f.Fuzz(func(t *testing.T, text string) {
		iso, isISO := ScanISO(text, nil)
		if usual, ok := scanUsualISO(text, true); ok && (!isISO || usual != iso) {
			t.Fatalf("the short cut gives %d, and ISO %d, %v", usual, iso, isISO)
		}
		got, err := p.ParseText(text)
		if err == nil && (!Eternity.Contains(got) || isISO && len(text) > 5 && text[4] == '-' && got != iso) {
			t.Fatalf("auto gives %d, and ISO %d", got, iso)
		}
	})
}

func BenchmarkParseText(b *testing.B) {
	for _, c := range [][2]string{
		{"auto", "2024-01-31T10:20:30.456Z"}, {"auto", "1706695200000"}, {"auto", "2024-01-31"},
		{"yyyy-MM-dd HH:mm:ss", "2024-01-31 10:20:30"},
	} {
		b.Run(c[0]+" "+c[1], func(b *testing.B) {
			p := parserFor(b, c[0])
			for b.Loop() {
				_, _ = p.ParseText(c[1])
			}
		})
	}
}
