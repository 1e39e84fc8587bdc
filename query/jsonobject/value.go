package jsonobject

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// Value is a JSON value that knows its place in a document. The nil Value is
// null or absent: its methods give zero values and no error.
type Value struct {
	raw      jsontext.Value
	parent   *Value
	children []*Value
	name     string // in the parent object; for the root, its path
	index    int32  // in the parent
	mode     Mode
}

func (v *Value) orNil() *Value {
	if v.Kind() == 'n' {
		return nil
	}
	return v
}

// Kind is one of 'n', 't', 'f', '"', '0', '[' and '{'.
func (v *Value) Kind() jsontext.Kind {
	if v == nil {
		return 'n'
	}
	return v.raw.Kind()
}

// Raw is the value's text, or nil.
func (v *Value) Raw() jsontext.Value {
	if v == nil {
		return nil
	}
	return v.raw
}

// Path names the value's place, as in "filter.fields[2].type".
func (v *Value) Path() string {
	var steps []string
	for ; v != nil; v = v.parent {
		if v.parent.Kind() == '[' {
			steps = append(steps, "["+strconv.Itoa(int(v.index))+"]")
		} else if v.name != "" {
			steps = append(steps, "."+v.name)
		}
	}
	slices.Reverse(steps)
	path := strings.TrimPrefix(strings.Join(steps, ""), ".")
	if len(path) > maxPathBytes {
		path = strings.ToValidUTF8(path[:maxPathBytes/2]+"..."+path[len(path)-maxPathBytes/2:], "")
	}
	return path
}

// Errorf returns a problem that begins with the value's path.
func (v *Value) Errorf(kind problem.Kind, format string, args ...any) error {
	if path := v.Path(); path != "" {
		return problem.New(kind, "%s: %w", path, fmt.Errorf(format, args...))
	}
	return problem.New(kind, format, args...)
}

// Wrap puts the value's path before err, unless err is nil. An error that is
// not yet a problem becomes an Invalid one.
func (v *Value) Wrap(err error) error {
	if err == nil {
		return nil
	}
	kind := problem.KindOf(err)
	if kind == problem.Internal {
		kind = problem.Invalid
	}
	return v.Errorf(kind, "%w", err)
}

// Expected returns the error for a value of the wrong shape; what is like "a list".
func (v *Value) Expected(what string) error {
	found := Clip(string(v.Raw()))
	switch v.Kind() {
	case 'n':
		found = "null"
	case '[':
		found = "a list"
	case '{':
		found = "an object"
	}
	return v.Errorf(problem.Malformed, "expected %s, but found %s", what, found)
}

// Text reads a string. A number or a boolean gives its spelling.
func (v *Value) Text() (string, error) {
	switch v.Kind() {
	case 'n':
		return "", nil
	case '"':
		text, err := jsontext.AppendUnquote(nil, v.raw)
		return string(text), v.Wrap(err)
	case '[', '{':
		return "", v.Expected("a string")
	}
	return string(v.raw), nil
}

// Bool reads a boolean, "true" or "false" in any case, or an integer, of which only 0 is false.
func (v *Value) Bool() (bool, error) {
	text, err := v.Text()
	if err == nil {
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "true":
			return true, nil
		case "false", "":
			return false, nil
		}
		if number := vector.ParseNumber(text); v.Kind() == '0' && number.Type == vector.Long {
			return number.Long != 0, nil
		}
	}
	return false, v.Expected("true or false")
}

// Number reads a number, or a string that holds one, as a Long or a Double.
func (v *Value) Number() (vector.Value, error) {
	text, err := v.Text()
	number := vector.ParseNumber(strings.TrimSpace(text))
	if v.Kind() != 'n' && (err != nil || number.IsNull()) {
		return number, v.Expected("a number")
	}
	return number, nil
}

// Int reads an integer. A number's fraction is cut off.
func (v *Value) Int() (int64, error) {
	number, err := v.Number()
	if err != nil || number.Type != vector.Double {
		return number.Long, err
	}
	// 2^63 is allowed, because it is how JavaScript prints the largest long.
	if v.Kind() == '"' || math.Abs(number.Double) > 1<<63 {
		return 0, v.Expected("a 64-bit integer")
	}
	return vector.Truncate(number.Double), nil
}

// Float reads a number as a double.
func (v *Value) Float() (float64, error) {
	number, err := v.Number()
	return number.Cast(vector.Double).Double, err
}

// Elements reads a list. A null element is not nil, so that an error about it
// has a path; its Kind is 'n', and it reads as the nil Value does.
func (v *Value) Elements() ([]*Value, error) {
	switch v.Kind() {
	case 'n':
		return nil, nil
	case '[':
		return v.children, nil
	}
	return nil, v.Expected("a list")
}
