package jsonobject

import (
	"encoding"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
)

// Decode stores v in what target points to. Null changes nothing.
//
// The target may be a string, a bool, a signed integer, a float, a *Value (to
// be read later), a json.Unmarshaler or an encoding.TextUnmarshaler, or a
// pointer, slice, string-keyed map or struct of these. A struct's fields are
// those with a tag such as `json:"name"`, and those of the structs that it embeds.
func (v *Value) Decode(target any) error { return v.decode(reflect.ValueOf(target).Elem()) }

// Decode reads the fields that the struct behind target names, as Value.Decode
// does. Other fields may be read before and after it.
func (o *Object) Decode(target any) { o.decode(reflect.ValueOf(target).Elem()) }

func (o *Object) decode(target reflect.Value) {
	for field, value := range target.Fields() {
		tag, tagged := field.Tag.Lookup("json")
		name, _, _ := strings.Cut(tag, ",")
		switch {
		case tagged && name != "-":
			o.Fail(o.Field(name).decode(value))
		case !tagged && field.Anonymous:
			o.decode(value)
		}
	}
}

func (v *Value) decode(target reflect.Value) error {
	if v.Kind() == 'n' {
		return nil
	}
	if target.Kind() == reflect.Pointer && target.Type() != reflect.TypeFor[*Value]() {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch custom := target.Addr().Interface().(type) {
	case **Value:
		*custom = v
		return nil
	case json.Unmarshaler:
		return v.Wrap(custom.UnmarshalJSON(v.raw))
	case encoding.TextUnmarshaler:
		text, err := v.Text()
		if err != nil {
			return err
		}
		return v.Wrap(custom.UnmarshalText([]byte(text)))
	}
	switch target.Kind() {
	case reflect.Slice:
		return v.decodeSlice(target)
	case reflect.Map:
		return v.decodeMap(target)
	case reflect.Struct:
		o := v.Object()
		o.decode(target)
		return o.Finish()
	}
	return v.decodeScalar(target)
}

func (v *Value) decodeScalar(target reflect.Value) error {
	switch {
	case target.Kind() == reflect.String:
		text, err := v.Text()
		target.SetString(text)
		return err
	case string(v.raw) == `""`: // Jackson reads it as null
		return nil
	case target.Kind() == reflect.Bool:
		b, err := v.Bool()
		target.SetBool(b)
		return err
	case target.CanFloat():
		x, err := v.Float()
		target.SetFloat(x)
		return err
	case target.CanInt():
		n, err := v.Int()
		if err == nil && target.OverflowInt(n) {
			return v.Expected("a smaller integer")
		}
		target.SetInt(n)
		return err
	}
	panic("jsonobject: cannot decode into " + target.Type().String())
}

func (v *Value) decodeSlice(target reflect.Value) error {
	elements, err := v.Elements()
	if err != nil {
		return err
	}
	target.Set(reflect.MakeSlice(target.Type(), len(elements), len(elements)))
	for i, element := range elements {
		if err := element.decode(target.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (v *Value) decodeMap(target reflect.Value) error {
	o := v.Object()
	target.Set(reflect.MakeMap(target.Type()))
	for name, member := range o.Members() {
		element := reflect.New(target.Type().Elem()).Elem()
		o.Fail(member.decode(element))
		target.SetMapIndex(reflect.ValueOf(name), element)
	}
	return o.Err()
}
