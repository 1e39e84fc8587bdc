package chrono

import (
	"math"
	"math/rand/v2"
	"testing"
)

func bucketerFor(t testing.TB, period, zone, origin string) *Bucketer {
	t.Helper()
	g, err := PeriodGranularity(period, zone)
	if err != nil {
		t.Fatal(err)
	}
	if origin != "" {
		g.Origin, g.HasOrigin = instant(t, origin), true
	}
	b, err := g.Bucketer()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestBuckets(t *testing.T) {
	for _, c := range []struct{ period, zone, origin, at, want string }{
		{"P1D", "", "", "1969-12-31T23:59:59.999", "1969-12-31/1970-01-01"},
		{"P1W", "", "", "2024-01-07", "2024-01-01/2024-01-08"},
		{"P7D", "", "", "2024-01-07", "2024-01-04/2024-01-11"},
		{"P2W", "", "", "1969-12-31", "1969-12-18/1970-01-01"},
		{"P1W", "", "1970-01-04", "2024-01-07", "2024-01-07/2024-01-14"},
		{"P3M", "", "", "1960-06-30", "1960-04/1960-07"},
		{"P1Y", "Asia/Tokyo", "", "2023-12-31T15", "2023-12-31T15/2024-12-31T15"},
		{"P1M", "", "2024-01-31", "2024-03-30", "2024-02-29/2024-03-31"},
		{"PT1H30M", "", "2024-01-01T00:10", "2023-12-31T23:00", "2023-12-31T22:40/2024-01-01T00:10"},
		{"P1M2D", "", "2024-01-01", "2024-03-05", "2024-03-05/2024-04-07"},
		{"P1D", "+05:30", "", "2024-01-01", "2023-12-31T18:30/2024-01-01T18:30"},
		{"P1D", "America/Los_Angeles", "", "2019-03-10T20", "2019-03-10T08/2019-03-11T07"},
		{"P1D", "America/Los_Angeles", "", "2019-11-03T20", "2019-11-03T07/2019-11-04T08"},
		{"P1D", "America/Los_Angeles", "2019-01-01T02:30-08", "2019-03-10T20", "2019-03-10T03:30-07/2019-03-11T02:30-07"},
		{"PT1H", "America/Los_Angeles", "", "2019-11-03T01:30-08", "2019-11-03T01-08/2019-11-03T02-08"},
		{"PT12H", "America/Los_Angeles", "", "2019-07-01T00:30-07", "2019-06-30T13-07/2019-07-01T01-07"},
		{"P1D", "America/Sao_Paulo", "", "2017-10-15T12", "2017-10-15T01-02/2017-10-16T00-02"},
		{"P1D", "America/Sao_Paulo", "", "2017-10-16T12", "2017-10-16T00-02/2017-10-17T00-02"},
		{"P1D", "America/Havana", "", "2019-11-03T00:30-05", "2019-11-03T00-04/2019-11-04T00-05"},
		{"PT1H", "Asia/Kathmandu", "", "2024-01-01", "2023-12-31T23:15/2024-01-01T00:15"},
		{"PT2H", "Asia/Kathmandu", "", "2011-03-15T20:05+05:45", "2011-03-15T20+05:45/2011-03-15T22+05:45"},
		{"PT1H", "Australia/Lord_Howe", "", "2019-10-06T02:40+11", "2019-10-06T02:30+11/2019-10-06T03+11"},
		{"P1D", "Pacific/Apia", "", "2011-12-29T12-10", "2011-12-29T00-10/2011-12-31T00+14"},
		{"P1D", "Pacific/Apia", "", "2011-12-31T00+14", "2011-12-31T00+14/2012-01-01T00+14"},
	} {
		want, err := ParseInterval(c.want)
		if got := bucketerFor(t, c.period, c.zone, c.origin).Bucket(instant(t, c.at)); err != nil || got != want {
			t.Errorf("%+v gave %s, %v", c, got, err)
		}
	}
}

func TestBucketsTileTime(t *testing.T) {
	// Each zone comes with a time when its clocks did something odd.
	oddities := [][2]string{
		{"UTC", "1970"}, {"-03:30", "2000-02-29"},
		{"America/Los_Angeles", "2019-03-10T10"}, {"America/Los_Angeles", "1883-11-18T20"},
		{"America/Sao_Paulo", "2017-10-15T03"}, {"America/Sao_Paulo", "2018-02-18T02"},
		{"Asia/Kathmandu", "1985-12-31T18:30"}, {"Pacific/Apia", "2011-12-30T10"},
		{"Australia/Lord_Howe", "2019-10-05T15:30"}, {"Australia/Lord_Howe", "2019-04-06T15"},
		{"America/St_Johns", "2006-10-29T02:31"}, {"Pacific/Kwajalein", "1969-09-30T13"},
		{"Africa/Monrovia", "1972-01-07T00:44:30"}, {"Europe/Berlin", "2400-12-31T23"},
	}
	periods := []string{
		"PT0.007S", "PT1S", "PT1M", "PT15M", "PT1H", "PT2H", "PT7H", "PT1H30M", "P1D", "P2D", "P1DT1H",
		"P1W", "P2W", "P1M", "P3M", "P1M2DT1H", "P1Y", "P1Y1M", "P999999Y",
	}
	r := rand.New(rand.NewPCG(3, 3))
	for _, oddity := range oddities {
		odd := instant(t, oddity[1])
		for _, period := range periods {
			for _, origin := range []string{"", "1960-01-31T02:30", FormatISO(odd + minute), FormatISO(Eternity.Start), FormatISO(Eternity.End)} {
				b := bucketerFor(t, period, oddity[0], origin)
				times := []int64{math.MinInt64, Eternity.Start - 1, Eternity.Start, Eternity.End - 1, Eternity.End, math.MaxInt64 - 1, odd - 1, odd}
				for range 8 {
					times = append(times, odd+(r.Int64N(4*day)-2*day)>>r.IntN(8), (r.Int64()+Eternity.Start)>>r.IntN(24))
				}
				for _, at := range times {
					bucket := b.Bucket(at)
					if !bucket.Contains(at) || b.Bucket(bucket.Start) != bucket || b.Bucket(bucket.End-1) != bucket ||
						bucket.End != math.MaxInt64 && b.Bucket(bucket.End).Start != bucket.End ||
						bucket.Start != math.MinInt64 && b.Bucket(bucket.Start-1).End != bucket.Start {
						t.Fatalf("%s in %s from %q: %s is in %s", period, oddity[0], origin, FormatISO(at), bucket)
					}
				}
			}
		}
	}
}

func BenchmarkBucket(b *testing.B) {
	for _, c := range [][2]string{{"PT1H", "UTC"}, {"P1M", "UTC"}, {"P1D", "America/Los_Angeles"}} {
		b.Run(c[0]+" "+c[1], func(b *testing.B) {
			bucketer, at := bucketerFor(b, c[0], c[1], ""), instant(b, "2024-06-15T10:30")
			for b.Loop() {
				bucketer.Bucket(at)
			}
		})
	}
}
