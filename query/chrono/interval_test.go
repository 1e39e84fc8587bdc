package chrono

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hengedb/henge/query/problem"
)

func TestParseInterval(t *testing.T) {
	const eternity = "-146136543-09-08T08:23:32.096Z/146140482-04-24T15:36:27.903Z"
	for text, want := range map[string]string{
		"2020/2021":                         "2020-01-01T00:00:00.000Z/2021-01-01T00:00:00.000Z",
		"2020-01-01T08Z/2020-01-01T08-01":   "2020-01-01T08:00:00.000Z/2020-01-01T09:00:00.000Z",
		"2020-01-31/P1M":                    "2020-01-31T00:00:00.000Z/2020-02-29T00:00:00.000Z",
		"pt1h/2020-01-02":                   "2020-01-01T23:00:00.000Z/2020-01-02T00:00:00.000Z",
		"-5000/5000":                        "-5000-01-01T00:00:00.000Z/5000-01-01T00:00:00.000Z",
		"0000/0000":                         "0000-01-01T00:00:00.000Z/0000-01-01T00:00:00.000Z",
		"-200000000-01-01/+200000000-01-01": eternity,
		eternity:                            eternity,
	} {
		if got, err := ParseInterval(text); err != nil || got.String() != want {
			t.Errorf("%s gave %s, %v", text, got, err)
		}
	}
	if Eternity.String() != eternity {
		t.Errorf("Eternity is %s", Eternity)
	}
	for text, want := range map[string]string{
		"2020":              "start/end",
		"P1D/P1D":           "start/end",
		"2021/2020":         "ends before it starts",
		"2020/P-1D":         "ends before it starts",
		"2020-13/2021":      `"2020-13" is not a valid ISO`,
		"2020/":             "not a valid ISO",
		"2020/P1H":          "not an ISO 8601 period",
		"2020/P2000000000Y": "out of the range",
	} {
		if _, err := ParseInterval(text); problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestIntervalListsAreSets(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	random := func() (list []Interval) {
		for range r.IntN(6) {
			start := r.Int64N(50)
			list = append(list, Interval{start, start + r.Int64N(12)})
		}
		return list
	}
	set := func(list []Interval) (bits uint64) {
		for _, i := range list {
			bits |= 1<<i.End - 1<<i.Start
		}
		return bits
	}
	for range 2000 {
		a, b := random(), random()
		x, y := Condense(a), Condense(b)
		for _, c := range []struct {
			got  []Interval
			want uint64
		}{{x, set(a)}, {Intersect(x, y), set(a) & set(b)}, {Subtract(x, y), set(a) &^ set(b)}} {
			if set(c.got) != c.want || !slices.Equal(c.got, Condense(c.got)) {
				t.Fatalf("%#v and %#v gave %#v", a, b, c.got)
			}
		}
	}
}

func FuzzParseInterval(f *testing.F) {
	for _, seed := range []string{"2020/2021", "2020-W01-1T10:30,5+01:00/P1Y2M3W4DT5H6M7.8S", "P-1D/-0001-366"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if interval, err := ParseInterval(text); err == nil {
			if again, err := ParseInterval(interval.String()); err != nil || again != interval {
				t.Fatalf("%s parses as %s, %v", interval, again, err)
			}
		}
	})
}
