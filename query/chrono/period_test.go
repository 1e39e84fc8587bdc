package chrono

import "testing"

func TestParsePeriod(t *testing.T) {
	for text, want := range map[string]Period{
		"P1Y2M3W4DT5H6M7.080S": {1, 2, 3, 4, 5, 6, 7, 80},
		"P1M":                  {Months: 1},
		"PT1M":                 {Minutes: 1},
		"P-1DT2S":              {Days: -1, Seconds: 2},
		"PT-0.500S":            {Millis: -500},
		"PT0S":                 {},
	} {
		if got, err := ParsePeriod(text); err != nil || got != want || got.String() != text {
			t.Errorf("%s gave %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "P", "PT", "P1DT", "1D", "P1", "P1H", "P1D1M", "P1.5D", "PT1.5", "P2147483648D", "P1Dx"} {
		if got, err := ParsePeriod(text); err == nil {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestAddPeriod(t *testing.T) {
	zone := zoneNamed(t, "America/Los_Angeles")
	for _, c := range []struct {
		from   string
		period Period
		n      int64
		want   string
	}{
		{"2019-01-31T12:00-08", Period{Months: 1}, 1, "2019-02-28T12:00-08"},
		{"2019-01-31T12:00-08", Period{Months: 1}, 2, "2019-03-31T12:00-07"},
		{"2020-02-29T12:00-08", Period{Years: 1}, -1, "2019-02-28T12:00-08"},
		{"2019-03-09T12:00-08", Period{Days: 1}, 1, "2019-03-10T12:00-07"},
		{"2019-03-09T12:00-08", Period{Hours: 24}, 1, "2019-03-10T13:00-07"},
		{"2019-03-09T02:30-08", Period{Days: 1}, 1, "2019-03-10T03:30-07"},
		{"2019-11-04T01:30-08", Period{Days: 1}, -1, "2019-11-03T01:30-07"},
	} {
		if got, ok := c.period.Add(instant(t, c.from), c.n, zone); !ok || got != instant(t, c.want) {
			t.Errorf("%s plus %d × %s is %s", c.from, c.n, c.period, AppendISO(nil, got, zone))
		}
	}
}
