// Package jsonobject reads the JSON of Druid's queries and specs as Jackson
// does, with errors that say where the fault is.
//
// Parse reads a document once, into a tree of Values. A nil *Value stands for
// both null and an absent field. An object is read field by field, or into a
// struct, or both; its first error is kept until Finish:
//
//	o := value.Object()
//	o.Require("dimension")
//	o.Read("dimension", &f.Column)
//	o.Refuse("extractionFn")
//	o.Accept("filterTuning")
//	child := o.Field("field")
//	return o.Finish()
//
// Recursive readers should hand down *Value. Parsing Raw again at each level
// would take quadratic time.
package jsonobject

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hengedb/henge/query/problem"
)

// Mode says what becomes of a field that nobody asked for.
type Mode uint8

const (
	// Lenient ignores unknown fields, and takes the last of a repeated one. It is for queries.
	Lenient Mode = iota
	// Strict refuses unknown and repeated fields. It is for specs, where a typo can destroy data.
	Strict
)

// Parse reads one JSON value, which keeps pointing into raw. Errors call it
// path, which is empty for a whole request. Empty input and null give nil.
func Parse(raw []byte, path string, mode Mode) (*Value, error) {
	raw = bytes.TrimPrefix(raw, []byte("\uFEFF"))
	p := parser{
		raw:     raw,
		mode:    mode,
		decoder: jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(mode == Lenient)),
	}
	root := &Value{name: path}
	if err := p.read(root); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, p.explain(err)
	}
	end := p.decoder.InputOffset()
	if rest := bytes.TrimLeft(raw[end:], " \t\r\n"); len(rest) > 0 {
		return nil, p.malformed(int64(len(raw)-len(rest)), errors.New("more text follows the value"))
	}
	return root.orNil(), nil
}

// ParseObject is Parse for a document that must be an object.
func ParseObject(raw []byte, path string, mode Mode) (*Object, error) {
	value, err := Parse(raw, path, mode)
	if err != nil {
		return nil, err
	}
	if value == nil {
		return nil, (&Value{name: path}).Errorf(problem.Malformed, "expected a JSON object, but there is nothing")
	}
	o := value.Object()
	return o, o.err
}

type parser struct {
	raw     []byte
	mode    Mode
	decoder *jsontext.Decoder
	values  int
}

func (p *parser) read(v *Value) error {
	v.mode = p.mode
	if p.values++; p.values > MaxValues {
		return problem.New(problem.TooLarge, "the JSON holds more than %d values", MaxValues)
	}
	kind := p.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		scalar, err := p.decoder.ReadValue()
		end := int(p.decoder.InputOffset())
		v.raw = p.raw[end-len(scalar) : end : end]
		return err
	}
	if p.decoder.StackDepth() >= MaxDepth {
		return problem.New(problem.Malformed, "the JSON is nested more than %d deep", MaxDepth)
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	start := p.decoder.InputOffset() - 1
	for next := p.decoder.PeekKind(); next != '}' && next != ']'; next = p.decoder.PeekKind() {
		child := &Value{parent: v, index: int32(len(v.children))}
		if kind == '{' {
			name, err := p.decoder.ReadToken()
			if err != nil {
				return err
			}
			child.name = name.String()
		}
		if err := p.read(child); err != nil {
			return err
		}
		v.children = append(v.children, child)
	}
	_, err := p.decoder.ReadToken()
	end := p.decoder.InputOffset()
	v.raw = p.raw[start:end:end]
	return err
}

func (p *parser) explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return p.malformed(syntax.ByteOffset, errors.New("the field "+Quote(syntax.JSONPointer.LastToken())+" is given twice"))
	}
	return p.malformed(syntax.ByteOffset, syntax.Err)
}

func (p *parser) malformed(offset int64, cause error) error {
	before := p.raw[:min(int(offset), len(p.raw))]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := len(before) - bytes.LastIndexByte(before, '\n')
	return problem.New(problem.Malformed, "invalid JSON at line %d, column %d: %w", line, column, cause)
}
