package chrono

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hengedb/henge/query/problem"
)

// MarshalJSON writes Druid's form: a name if there is one, or else an object.
func (g Granularity) MarshalJSON() ([]byte, error) {
	if name := g.Name(); name != "" {
		return json.Marshal(strings.ToUpper(name))
	}
	object := struct {
		Type     string `json:"type"`
		Period   string `json:"period,omitzero"`
		Duration int64  `json:"duration,omitzero"`
		TimeZone string `json:"timeZone,omitzero"`
		Origin   string `json:"origin,omitzero"`
	}{Type: "duration", Duration: g.Duration}
	if g.Duration == 0 {
		object.Type, object.Period, object.TimeZone = "period", g.Period.String(), "UTC"
	}
	if g.TimeZone != "" {
		object.TimeZone = g.TimeZone
	}
	if g.HasOrigin {
		object.Origin = FormatISO(g.Origin)
	}
	return json.Marshal(object)
}

// UnmarshalJSON is ParseGranularity, ignoring unknown fields.
func (g *Granularity) UnmarshalJSON(raw []byte) (err error) {
	*g, err = ParseGranularity(raw, false)
	return err
}

// ParseGranularity reads and checks any of Druid's JSON forms; null is "all".
// If strict, as a spec needs, a field that Druid does not define is an error.
func ParseGranularity(raw []byte, strict bool) (Granularity, error) {
	var name string
	if jsontext.Value(raw).Kind() == '"' && json.Unmarshal(raw, &name) == nil {
		return NamedGranularity(name)
	}
	var object granularityObject
	if err := json.Unmarshal(raw, &object, jsontext.AllowDuplicateNames(true)); err != nil {
		return Granularity{}, problem.New(problem.Invalid, "a granularity is a name or an object, not %.*s", maxQuoted, raw)
	}
	if object == nil {
		return Granularity{}, nil
	}
	g, fields, err := object.parse()
	if err != nil {
		return Granularity{}, err
	}
	for _, field := range slices.Sorted(maps.Keys(object)) {
		if strict && !slices.Contains(fields, field) {
			return Granularity{}, problem.New(problem.Invalid,
				"unknown field %.*q in a granularity: its fields are %s", maxQuoted, field, strings.Join(fields, ", "))
		}
	}
	_, err = g.Bucketer()
	return g, err
}

type granularityObject map[string]jsontext.Value

// text returns a field's string, the JSON of any other value, and "" for none.
func (o granularityObject) text(field string) string {
	var text string
	if err := json.Unmarshal(o[field], &text); err != nil {
		return string(o[field])
	}
	return text
}

// parse also returns the fields that the object's type has.
func (o granularityObject) parse() (g Granularity, fields []string, err error) {
	switch kind := o.text("type"); strings.ToLower(kind) {
	case "period":
		fields = []string{"type", "period", "timeZone", "origin"}
		g, err = PeriodGranularity(o.text("period"), o.text("timeZone"))
	case "duration":
		fields = []string{"type", "duration", "origin"}
		if g.Duration, err = strconv.ParseInt(o.text("duration"), 10, 64); err != nil || g.Duration <= 0 {
			err = problem.New(problem.Invalid,
				"a granularity's duration is a positive number of milliseconds, not %.*q", maxQuoted, o.text("duration"))
		}
	case "all", "none":
		g, err = NamedGranularity(kind)
		return g, []string{"type"}, err
	default:
		err = problem.New(problem.Invalid,
			`a granularity's type is "period", "duration", "all" or "none", not %.*q`, maxQuoted, kind)
	}
	origin := strings.TrimSpace(o.text("origin"))
	if err != nil || origin == "" {
		return g, fields, err
	}
	g.HasOrigin = true
	if json.Unmarshal(o["origin"], &g.Origin) != nil {
		if g.Origin, err = ParseISO(origin, nil); err != nil {
			err = problem.New(problem.Invalid, "a granularity's origin: %w", err)
		}
	}
	return g, fields, err
}
