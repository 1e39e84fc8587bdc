package jsonobject

import (
	"iter"
	"slices"

	"github.com/hengedb/henge/query/problem"
)

// Object reads the fields of a JSON object. Every name that it is asked about
// becomes known. It keeps its first error, which Finish returns.
type Object struct {
	value   *Value
	members []*Value
	known   []string
	err     error
}

// Object starts to read v as an object. The nil Value reads as an empty one,
// and anything else that is no object fails at Finish.
func (v *Value) Object() *Object {
	o := &Object{value: v}
	if v.Kind() == '{' {
		o.members = v.children
	} else if v != nil {
		o.err = v.Expected("an object")
	}
	return o
}

// Value is the object as a whole.
func (o *Object) Value() *Value { return o.value }

// Field returns a field, or nil if it is absent or null.
func (o *Object) Field(name string) *Value {
	o.Accept(name)
	for _, member := range slices.Backward(o.members) {
		if member.name == name {
			return member.orNil()
		}
	}
	return nil
}

// Members gives every field in order, for an object that is a map. A null
// field's Kind is 'n'.
func (o *Object) Members() iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) {
		for _, member := range o.members {
			if !yield(member.name, member) {
				return
			}
		}
	}
}

// Read decodes a field into what target points to, by the rules of Value.Decode,
// and reports whether the field was there. If not, target keeps its default.
func (o *Object) Read(name string, target any) bool {
	field := o.Field(name)
	o.Fail(field.Decode(target))
	return field != nil
}

// Text returns a string field, or "".
func (o *Object) Text(name string) string {
	text, err := o.Field(name).Text()
	o.Fail(err)
	return text
}

// Bool returns a boolean field, or otherwise if it is absent.
func (o *Object) Bool(name string, otherwise bool) bool {
	o.Read(name, &otherwise)
	return otherwise
}

// Int returns an integer field, or otherwise if it is absent.
func (o *Object) Int(name string, otherwise int64) int64 {
	o.Read(name, &otherwise)
	return otherwise
}

// Elements returns the elements of a field that is a list.
func (o *Object) Elements(name string) []*Value {
	elements, err := o.Field(name).Elements()
	o.Fail(err)
	return elements
}

// Accept makes fields known without reading them. It is for those that cannot change a result.
func (o *Object) Accept(names ...string) { o.known = append(o.known, names...) }

// Require fails unless each of the fields is there and not null.
func (o *Object) Require(names ...string) {
	for _, name := range names {
		if o.Field(name) != nil || o.err != nil {
			continue
		}
		given := make([]string, 0, len(o.members))
		for _, member := range o.members {
			if !slices.Contains(o.known, member.name) {
				given = append(given, member.name)
			}
		}
		if typo, ok := nearest(name, given); ok {
			o.Fail(o.value.Errorf(problem.Invalid, "%s is required; is %s meant to be that?", Quote(name), Quote(typo)))
		} else {
			o.Fail(o.value.Errorf(problem.Invalid, "%s is required", Quote(name)))
		}
	}
}

// Refuse fails if any of the fields is there and not null. It is for the
// features of Druid that Henge lacks.
func (o *Object) Refuse(names ...string) {
	for _, name := range names {
		if field := o.Field(name); field != nil {
			o.Fail(field.Errorf(problem.Unsupported, "%s is not supported", name))
		}
	}
}

// Fail records err, unless it is nil or an earlier one is recorded.
func (o *Object) Fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// Failf records an error about one field, which need not be there.
func (o *Object) Failf(name string, kind problem.Kind, format string, args ...any) {
	if o.err == nil {
		o.err = (&Value{parent: o.value, name: name}).Errorf(kind, format, args...)
	}
}

// Err returns the first error so far, without looking for unknown fields.
func (o *Object) Err() error { return o.err }

// Finish returns the first error. In Strict mode a field that is not known by now is one.
func (o *Object) Finish() error {
	if o.err != nil || o.value == nil || o.value.mode == Lenient {
		return o.err
	}
	for _, member := range o.members {
		if !slices.Contains(o.known, member.name) {
			return o.value.Errorf(problem.Invalid, "unknown field %s%s", Quote(member.name), Suggest(member.name, o.known))
		}
	}
	return nil
}
