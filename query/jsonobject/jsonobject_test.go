package jsonobject

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/hengedb/henge/query/problem"
)

type limitSpec struct {
	Limit   int32     `json:"limit"`
	Columns []*string `json:"columns"`
}

type query struct {
	Source     string             `json:"dataSource"`
	Descending bool               `json:"descending"`
	Ratio      float64            `json:"ratio"`
	Limit      *limitSpec         `json:"limitSpec"`
	Weights    map[string]float64 `json:"weights"`
	Context    jsontext.Value     `json:"context"`
}

func decode(text string, mode Mode) (query, error) {
	q := query{Ratio: 0.5}
	o, err := ParseObject([]byte(text), "", mode)
	if err != nil {
		return q, err
	}
	o.Decode(&q)
	o.Require("dataSource")
	o.Refuse("having")
	o.Accept("hint")
	return q, o.Finish()
}

func TestCoercions(t *testing.T) {
	got, err := decode("\uFEFF"+`{"dataSource": "x", "dataSource": 5, "descending": "True", "ratio": null, "other": [1], "having": null,
		"limitSpec": {"limit": "7", "columns": ["a\n", null]}, "weights": {"a": "1.5"}, "context": {"a": 1}}`, Lenient)
	if err != nil {
		t.Fatal(err)
	}
	want := query{
		Source: "5", Descending: true, Ratio: 0.5, Limit: &limitSpec{7, []*string{new("a\n"), nil}},
		Weights: map[string]float64{"a": 1.5}, Context: jsontext.Value(`{"a": 1}`),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text, want string
		kind       problem.Kind
	}{
		{``, `expected a JSON object, but there is nothing`, problem.Malformed},
		{`[]`, `expected an object, but found a list`, problem.Malformed},
		{"{\n \"a\": tru}", `invalid JSON at line 2, column 10`, problem.Malformed},
		{`{"a": [1`, `unexpected EOF`, problem.Malformed},
		{`{} {}`, `column 4: more text follows`, problem.Malformed},
		{`{"hint": 1, "hint": 2}`, `"hint" is given twice`, problem.Malformed},
		{strings.Repeat("[", MaxDepth+1), `nested more than`, problem.Malformed},
		{`{"datasource": "a"}`, `"dataSource" is required; is "datasource" meant to be that?`, problem.Invalid},
		{`{"dataSource": "a", "decending": true}`, `unknown field "decending"; did you mean "descending"?`, problem.Invalid},
		{`{"dataSource": "a", "limitSpec": {"limt": 1}}`, `limitSpec: unknown field "limt"; did you mean "limit"?`, problem.Invalid},
		{`{"limitSpec": {"columns": ["a", {}]}}`, `limitSpec.columns[1]: expected a string, but found an object`, problem.Malformed},
		{`{"limitSpec": {"limit": 3000000000}}`, `limitSpec.limit: expected a smaller integer`, problem.Malformed},
		{`{"descending": "yes"}`, `descending: expected true or false, but found "yes"`, problem.Malformed},
		{`{"dataSource": "a", "having": {}}`, `having: having is not supported`, problem.Unsupported},
	} {
		_, err := decode(c.text, Strict)
		if err == nil || !strings.Contains(err.Error(), c.want) || problem.KindOf(err) != c.kind {
			t.Errorf("%s: got %v (%s), want %s (%s)", Clip(c.text), err, problem.KindOf(err), c.want, c.kind)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(` {"a": [1, "b", null, {"c": false}]} `))
	f.Add([]byte(`{"a": [1}]`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		value, err := Parse(raw, "", Strict)
		text := strings.Trim(strings.TrimPrefix(string(raw), "\uFEFF"), " \t\r\n")
		if valid := text == "" || jsontext.Value(text).IsValid(); valid != (err == nil) && len(raw) < MaxDepth {
			t.Fatalf("valid is %v, but the error is %v", valid, err)
		}
		if value != nil && string(value.Raw()) != text {
			t.Fatalf("Raw is %q", value.Raw())
		}
	})
}
