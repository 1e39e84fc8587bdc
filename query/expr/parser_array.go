package expr

import (
	"strings"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// array reads [...], <TYPE>[...] or ARRAY<TYPE>[...] if one is next.
func (p *parser) array() (*Expr, bool) {
	e := &Expr{Kind: Array, Element: p.elementType()}
	if e.Element == vector.Null && !p.token.is("[") {
		return nil, false
	}
	start := p.token.start
	p.expect("[")
	found := vector.Null
	for !p.accept("]") {
		if len(e.Args) > 0 && !p.accept(",") {
			p.expected(", or ]")
		}
		element := p.element()
		if e.Element == vector.Null && found != vector.Null && !element.IsNull() && element.Type.Numeric() != found.Numeric() {
			p.failAt(problem.Invalid, start, "an array of strings and numbers needs a type, such as <STRING>[...]")
		}
		found = commonKind(found, element.Type)
		e.Args = append(e.Args, &Expr{Value: element})
	}
	switch {
	case e.Element != vector.Null:
	case found != vector.Null:
		e.Element = found
	default:
		e.Element = vector.String
	}
	return e, true
}

func (p *parser) element() vector.Value {
	if literal, ok := p.literal(); ok {
		return literal
	}
	if p.accept("-") {
		if literal, _ := p.literal(); literal.Type == vector.Double {
			return vector.DoubleValue(0 - literal.Double)
		}
	}
	p.expected("a literal; array(...) makes an array of other values")
	return vector.Value{}
}

// elementType reads <TYPE> or ARRAY<TYPE> if it is next.
func (p *parser) elementType() vector.Type {
	rest, named := strings.CutPrefix(p.text[p.token.start:], "ARRAY")
	for _, element := range []vector.Type{vector.Long, vector.Double, vector.String} {
		if after, ok := strings.CutPrefix(rest, "<"+element.String()+">"); ok {
			p.end = len(p.text) - len(after)
			p.advance()
			return element
		}
	}
	if named && (strings.HasPrefix(rest, "<ARRAY<") || strings.HasPrefix(rest, "<COMPLEX<")) {
		p.failAt(problem.Unsupported, p.token.start, "arrays of arrays or of complex values are not supported")
	}
	return vector.Null
}
