package format

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
)

var everything = &Wanted{Others: true}

var jsonExamples = []example{
	{"values", `{"s":"a\n\u00e9\"","i":-12,"d":1.5e3,"b":true,"n":null,"l":["x",null,2],"e":[],"o":{"k":[1]},"m":[[1],2]}`,
		`[b:true d:1.5e3 e:[] i:-12 l:["x" null 2] m:[[1],2] o:{"k":[1]} s:"a\né\""]`, nil},
	{"changing order", "{\"a\":1,\"b\":2}\n{\"a\": 3,\"ab\":4}\n{\"b\":5,\"a\":6,\"a\":7}\n{}\n{\"\\u0061\":8}", `[a:1 b:2] [a:3 ab:4] [a:7 b:5] [] [a:8]`, nil},
	{"one line", `{"a":"}{"} {"a":2}{"a":3}`, `[a:"}{"] [a:2] [a:3]`, nil},
	{"printed", "{\r\n  \"a\": 1\r\n}\r\n\r\n{\n  \"a\": 2\n}\n", `[a:1] [a:2]`, nil},
	{"array", " [\n{\"a\":\"]\\\"\"},\n {\"a\":2}\n]\n[]\n[{\"a\":3}]", `[a:"]\""] [a:2] [a:3]`, nil},
	{"byte-order marks", "\uFEFF{\"a\":1}\n\uFEFF{\"a\":2}", `[a:1] [a:2]`, nil},
	{"UTF-16", utf16LE(`{"a":"é"}`), `[a:"é"]`, nil},
	{"empty", " \n", ``, nil},
	{"CR", "{\"a\":1}\r{a}\r{\"a\":2}\r", `[a:1] [a:2]`, []string{"line 2: invalid JSON at column 2"}},
	{"cut short", "{\"a\":1,\"b\":\n{\"a\":2}\n{\"a\":\"x\n{\"a\":3}\n{\"a\":4", `[a:2] [a:3]`,
		[]string{"line 1: invalid JSON at line 3, column 1, in the row that starts here", "line 3: invalid JSON: the row is cut short", "line 5: "}},
	{"printed and broken", "{\n  \"a\": [\n    {\"a\": 1}\n  ],,\n}\n{\n  \"a\": 2\n}", `[a:2]`, []string{"line 1: "}},
	{"not objects", "{\"a\":1}\n5\n[{\"a\":2}]\n{\"a\":3},\"b\":4}", `[a:1]`, []string{"line 2: ", "line 3: ", "line 4: invalid JSON at column 8: expected the end of the line"}},
	{"numbers", "{\"a\":01}\n{\"a\":1.}\n{\"a\":NaN}\n{\"a\":1,5}\n{\"a\":1,}", ``, []string{"number", "number", `found "NaN}"`, "field name", "field name"}},
	{"encodings", "{\"a\":\"caf\xe9\"}\n{\"a\":\"\\ud800\"}\n{\"a\":\"é\"}", `[a:"é"]`, []string{`line 1: the text is not UTF-8 near "{\"a\":\"caf\xe9`, "line 2: "}},
	{"deep", `{"a":` + strings.Repeat("[", MaxNesting) + strings.Repeat("]", MaxNesting) + "}", ``, []string{"nested at most 100 deep"}},
	{"scalar in an array", "[{\"a\":1},\n7]", `[a:1]`, []string{`line 2: a row must be a JSON object, not "7"`}},
	{"unclosed array", "[{\"a\":1},\n{\"a\":2}", `[a:1] [a:2]`, []string{"fatal: line 2: invalid JSON: the input ends before its array"}},
	{"broken array", "[{\"a\":1}\n{\"a\":2}]", `[a:1]`, []string{`fatal: line 2: invalid JSON at column 1: expected "," or "]"`}},
}

func TestJSON(t *testing.T) {
	for _, e := range jsonExamples {
		e.check(t, JSON{}, everything)
	}
	example{"unwanted", `{"a":1,"b":2}`, `[b:2]`, nil}.check(t, JSON{}, &Wanted{Names: []string{"b"}})
}

func TestJSONWithTooManyFields(t *testing.T) {
	var text strings.Builder
	for i := range MaxFields/5 + 1 {
		fmt.Fprintf(&text, `{"a%d":1,"b%[1]d":1,"c%[1]d":1,"d%[1]d":1,"e%[1]d":1}`+"\n", i)
	}
	if p := parse(JSON{}, everything, text.String(), blockBytes); p.err == nil || !strings.Contains(p.err.Error(), "more than 4000 different fields") {
		t.Errorf("got %v", p.err)
	}
}

// spellJSON is spell, by the library.
func spellJSON(value jsontext.Value) string {
	if value.Kind() == '"' {
		text, _ := jsontext.AppendUnquote(nil, value)
		return strconv.Quote(string(text))
	}
	if value.Kind() != '[' {
		return string(value)
	}
	var items []string
	for _, item := range partsOf(value) {
		if item.Kind() == '[' || item.Kind() == '{' {
			return string(value)
		}
		items = append(items, spellJSON(item))
	}
	return "[" + strings.Join(items, " ") + "]"
}

func partsOf(value jsontext.Value) (parts []jsontext.Value) {
	decoder := jsontext.NewDecoder(strings.NewReader(string(value)), jsontext.AllowDuplicateNames(true))
	_, _ = decoder.ReadToken()
	for part, err := decoder.ReadValue(); err == nil; part, err = decoder.ReadValue() {
		parts = append(parts, part.Clone())
	}
	return parts
}

// libraryRows reads text with jsontext, and reports whether all of it is rows.
func libraryRows(text string) (rows []map[string]string, ok bool) {
	array := strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), "[")
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	for {
		value, err := decoder.ReadValue()
		if err != nil || array != (value.Kind() == '[') {
			return rows, errors.Is(err, io.EOF)
		}
		objects := []jsontext.Value{value}
		if array {
			objects = partsOf(value)
		}
		for _, object := range objects {
			if object.Kind() != '{' {
				return rows, false
			}
			row := map[string]string{}
			for parts := partsOf(object); len(parts) > 0; parts = parts[2:] {
				name, _ := jsontext.AppendUnquote(nil, parts[0])
				if row[string(name)] = spellJSON(parts[1]); parts[1].Kind() == 'n' {
					delete(row, string(name))
				}
			}
			rows = append(rows, row)
		}
	}
}

func FuzzJSON(f *testing.F) {
	for _, e := range jsonExamples {
		f.Add(e.text, uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, blockSize uint8) {
		got := parse(JSON{}, everything, text, int(blockSize)+1)
		if strings.Contains(text, "\uFEFF") || strings.HasPrefix(text, "\xff") || strings.HasPrefix(text, "\xfe") ||
			strings.Count(text, "[")+strings.Count(text, "{") >= MaxNesting {
			return
		}
		want, ok := libraryRows(text)
		if clean := got.err == nil && len(got.faults) == 0; clean != ok {
			t.Fatalf("the library accepts it: %v; got %v %v", ok, got.faults, got.err)
		}
		if diff := cmp.Diff(want, got.rows); ok && diff != "" && !strings.Contains(text, "\r") {
			t.Fatal(diff)
		}
	})
}
