package chrono

import "testing"

func patternFor(t testing.TB, text string) *Pattern {
	t.Helper()
	p, err := CompilePattern(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPatternsPrint(t *testing.T) {
	at, zone := instant(t, "2021-01-03T00:05:09.087-08"), zoneNamed(t, "America/Los_Angeles")
	for pattern, want := range map[string]string{
		"yyyy-MM-dd'T'HH:mm:ss.SSSZZ": "2021-01-03T00:05:09.087-08:00",
		"YY M d, G C":                 "21 1 3, AD 20",
		"xxxx-'W'ww-e DDD":            "2020-W53-7 003",
		"E EEEE MMM MMMM":             "Sun Sunday Jan January",
		"H k K h a":                   "0 24 0 12 AM",
		"S SS SSSSS":                  "0 08 08700",
		"Z z ZZZ":                     "-0800 PST America/Los_Angeles",
		"h 'o''clock' '' é":           "12 o'clock ' é",
	} {
		if got := string(patternFor(t, pattern).Append(nil, at, zone)); got != want {
			t.Errorf("%s gave %s, want %s", pattern, got, want)
		}
	}
}

func TestPatternsParse(t *testing.T) {
	zone := zoneNamed(t, "+01:00")
	for _, c := range [][3]string{
		{"yyyyMMddHHmmssSSS", "20240131102030400", "2024-01-31T10:20:30.400+01"},
		{"YYYY-MM-dd", "2024-12-30", "2024-12-30T+01"},
		{"MM/dd/yy h:mm a", "1/2/24 12:30 am", "2024-01-02T00:30+01"},
		{"MM/dd/yy", "1/2/1924", "1924-01-02T+01"},
		{"dd/MMM/yyyy:HH:mm:ss Z", "31/JAN/2024:10:00:00 -0700", "2024-01-31T10-07"},
		{"EEE MMM dd HH:mm:ss z yyyy", "Wednesday January 31 10:00:00 PST 2024", "2024-01-31T10-08"},
		{"yyyy-MM-dd HH ZZZ", "2024-07-01 10 Europe/Paris", "2024-07-01T10+02"},
		{"yyyy-MM-dd'T'HH:mm:ss.SSSSSSZ", "2024-01-31t10:00:00.5Z", "2024-01-31T10:00:00.5"},
		{"xxxx-ww-e", "2020-53-7", "2021-01-03T+01"},
		{"yyyy DDD", "2024 060", "2024-02-29T+01"},
		{"MM-dd", "02-29", "2000-02-29T+01"},
		{"kk", "24", "1970-01-01T+01"},
		{"yyyy-MM-dd", "2023-02-29"}, {"yyyy-MM-dd", "2023-02-01 "}, {"yyyy-MM-dd", "2023-02"},
		{"hh", "13"}, {"HH", "24"}, {"MMM", "Foo"}, {"HH ZZZ", "10 Nowhere"},
	} {
		got, ok := patternFor(t, c[0]).Parse(c[1], zone)
		if ok != (c[2] != "") || ok && got != instant(t, c[2]) {
			t.Errorf("%q gave %s, %v", c, FormatISO(got), ok)
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("yyyy-MM-dd'T'HH:mm:ss.SSSZZ", "2024-01-31T10:00:00.000+01:00", int64(0))
	f.Add("G C xx ww e EEE DDD a K h k z ZZZ", "AD 20 24 05 3 Wed 031 AM 1 1 1 PST UTC", int64(-1<<62))
	f.Fuzz(func(_ *testing.T, pattern, text string, at int64) {
		if p, err := CompilePattern(pattern); err == nil {
			p.Parse(text, nil)
			p.Parse(string(p.Append(nil, at, nil)), nil)
		}
	})
}
