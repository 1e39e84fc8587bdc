// Package clause reads the parts that Druid's native queries share: filters,
// aggregators, dimension specs and so on. Each family has a Registry with a line
// for each type, and a file for each reader.
//
// A reader records its failures in the object that it reads. What it returns
// after one is never used, but must be safe to pass along.
package clause

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
)

// Readers holds a reader for each name of a type.
type Readers[T any] map[string]func(*jsonobject.Object) T

// Registry reads a family of objects that a field tells apart.
type Registry[T any] struct {
	Noun    string // for errors, as in "filter"
	Key     string // the field that names the type, if not "type"
	Default string // the type of an object that names none
	// Shorthand, if set, reads a bare string in place of an object.
	Shorthand func(text string) T
	Readers   Readers[T]
	Lacking   []string // Druid's other types, which are refused by name
}

// Read reads v, which gives the zero T if it is nil, and records a failure in parent.
func (r *Registry[T]) Read(parent *jsonobject.Object, v *jsonobject.Value) (result T) {
	switch {
	case v == nil || parent.Err() != nil:
	case v.Kind() == '"' && r.Shorthand != nil:
		result = r.Shorthand(text(parent, v))
	default:
		o := v.Object()
		result = r.ReadObject(o)
		parent.Fail(o.Finish())
	}
	return result
}

// ReadRequired reads a field that must be there.
func (r *Registry[T]) ReadRequired(o *jsonobject.Object, name string) T {
	o.Require(name)
	return r.Read(o, o.Field(name))
}

// ReadObject reads o with the reader of its type.
func (r *Registry[T]) ReadObject(o *jsonobject.Object) (result T) {
	key := cmp.Or(r.Key, "type")
	name := cmp.Or(o.Text(key), r.Default)
	read, known := r.Readers[name]
	switch {
	case known:
		return read(o)
	case name == "":
		o.Failf(key, problem.Malformed, "the %s needs a type", r.Noun)
	case slices.Contains(r.Lacking, name):
		o.Failf(key, problem.Unsupported, "the %s type %q is not supported", r.Noun, name)
	default:
		names := append(slices.Sorted(maps.Keys(r.Readers)), r.Lacking...)
		o.Failf(key, problem.Malformed, "unknown %s type %s%s", r.Noun, jsonobject.Quote(name), jsonobject.Suggest(name, names))
	}
	return result
}

// Columns returns the elements of a list that has one for each of some columns.
func Columns(o *jsonobject.Object, name string) []*jsonobject.Value {
	elements := o.Elements(name)
	if len(elements) > plan.MaxColumns {
		o.Failf(name, problem.Invalid, "the list has %d entries, and the limit is %d", len(elements), plan.MaxColumns)
		return nil
	}
	return elements
}
