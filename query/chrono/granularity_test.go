package chrono

import (
	jsonv1 "encoding/json"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/hengedb/henge/query/problem"
)

func TestGranularityJSON(t *testing.T) {
	for text, want := range map[string]string{
		`"Fifteen_Minute"`: `"FIFTEEN_MINUTE"`,
		`null`:             `"ALL"`,
		`{"type":"none"}`:  `"NONE"`,
		`{"type":"period","period":"p1d","timeZone":"UTC","origin":null,"extra":1}`: `"DAY"`,
		`{"type":"period","period":"P1D","timeZone":"Asia/Tokyo"}`:                  `{"type":"period","period":"P1D","timeZone":"Asia/Tokyo"}`,
		`{"type":"period","period":"P3M","origin":"2012-02-01T00:00:00-08:00"}`:     `{"type":"period","period":"P3M","timeZone":"UTC","origin":"2012-02-01T08:00:00.000Z"}`,
		`{"type":"duration","duration":"7200000","origin":0}`:                       `{"type":"duration","duration":7200000,"origin":"1970-01-01T00:00:00.000Z"}`,
		`{"type":"duration","duration":5,"origin":"2012"}`:                          `{"type":"duration","duration":5,"origin":"2012-01-01T00:00:00.000Z"}`,
	} {
		var g, again Granularity
		if err := json.Unmarshal([]byte(text), &g); err != nil {
			t.Fatal(err)
		}
		got, err := jsonv1.Marshal(g)
		if err != nil || string(got) != want || jsonv1.Unmarshal(got, &again) != nil || again != g {
			t.Errorf("%s gave %s, %v, and then %s", text, got, err, again)
		}
	}
}

func TestBadGranularities(t *testing.T) {
	for text, want := range map[string]string{
		`"daily"`:                                   `unknown granularity "daily"`,
		`5`:                                         "a name or an object",
		`{"period":"P1D"}`:                          "type is",
		`{"type":"period"}`:                         "not an ISO 8601 period",
		`{"type":"period","period":"PT0S"}`:         "cannot be zero",
		`{"type":"period","period":"P-1D"}`:         "cannot be negative",
		`{"type":"duration","duration":0}`:          "positive number",
		`{"type":"duration","duration":1.5}`:        "positive number",
		`{"type":"period","period":"P2147483647Y"}`: "longer than",
		`{"type":"period","period":"P1D","timeZone":"Nowhere"}`: `unknown time zone "Nowhere"`,
		`{"type":"period","period":"P1D","timezone":"UTC"}`:     `unknown field "timezone"`,
		`{"type":"period","period":"P1D","origin":"noon"}`:      "origin",
		`{"type":"duration","duration":5,"origin":"200000000"}`: "origin must lie within",
	} {
		if _, err := ParseGranularity([]byte(text), true); problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestAllAndDurations(t *testing.T) {
	for g, want := range map[Granularity]Interval{
		{}:             Eternity,
		{Duration: 1}:  {-7, -6},
		{Duration: 10}: {-10, 0},
		{Duration: 10, Origin: 104, HasOrigin: true}: {-16, -6},
	} {
		if b, err := g.Bucketer(); err != nil || b.Bucket(-7) != want {
			t.Errorf("%s gave %v, %v", g, b.Bucket(-7), err)
		}
	}
}
