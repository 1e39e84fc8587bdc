package chrono

import (
	"math/rand/v2"
	"testing"
	"time"
)

func instant(t testing.TB, text string) int64 {
	t.Helper()
	parsed, err := ParseISO(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func zoneNamed(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestParseISO(t *testing.T) {
	zone := zoneNamed(t, "America/Los_Angeles")
	for text, want := range map[string]string{
		"2024":                          "2024-01-01T00:00:00.000-08:00",
		"2024-7-4t1:2:3z":               "2024-07-03T18:02:03.000-07:00",
		"2024-060T":                     "2024-02-29T00:00:00.000-08:00",
		"2020-W53-7":                    "2021-01-03T00:00:00.000-08:00",
		"2024-01-31T10.5":               "2024-01-31T10:30:00.000-08:00",
		"2024-01-31T10:00:00,999999999": "2024-01-31T10:00:00.999-08:00",
		"2024-01-31T+0530":              "2024-01-30T10:30:00.000-08:00",
		"2019-11-03T01:30":              "2019-11-03T01:30:00.000-07:00",
		"1800-01-01":                    "1800-01-01T00:00:00.000-07:52:58",
	} {
		if got, err := ParseISO(text, zone); err != nil || string(AppendISO(nil, got, zone)) != want {
			t.Errorf("%s gave %s, %v", text, AppendISO(nil, got, zone), err)
		}
	}
	for _, text := range []string{
		"", "T10", "2023-02-29", "2023-366", "2021-W53", "2024-01-", "2024-01-31 10:00", "2024-01-31T24", "2024-01-31T10:60",
		"2024-01-31T10:", "2024-01-31T10:00:00.", "2024-01-31T10+24", "2024-01-31T10Zx", "999999999", "2019-03-10T02:30",
	} {
		if got, err := ParseISO(text, zone); err == nil {
			t.Errorf("%q gave %s", text, FormatISO(got))
		}
	}
}

func TestAnyInstantSurvivesPrinting(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	zones := []*time.Location{nil, zoneNamed(t, "Asia/Kathmandu"), zoneNamed(t, "America/St_Johns"), zoneNamed(t, "-03:30")}
	for i := range 20_000 {
		want := (r.Int64() + Eternity.Start) >> r.IntN(30)
		if text := AppendISO(nil, want, zones[i%len(zones)]); instant(t, string(text)) != want {
			t.Fatalf("%d prints as %s", want, text)
		}
	}
}

func TestLoadZone(t *testing.T) {
	for name, want := range map[string]int64{"": 0, "Z": 0, "+05:30": 330, "-0800": -480, "GMT+8": 480, "Etc/GMT+8": -480, "PST": -480} {
		if got := offsetAt(0, zoneNamed(t, name)); got != want*minute {
			t.Errorf("%q is %d ms ahead", name, got)
		}
	}
	for _, name := range []string{"Local", "localtime", "America", "America//Chicago", "Mars/Olympus", "+25:00", "8"} {
		if _, err := LoadZone(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}
