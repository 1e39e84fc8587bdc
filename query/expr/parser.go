package expr

import (
	"strconv"
	"strings"
	"time"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/segments/vector"
)

// Parse reads an expression and checks all that can be checked without data:
// names of functions, their arguments, and constant patterns, periods and zones.
// now() becomes the present time, so that every node and row sees the same one.
func Parse(text string) (*Expr, error) {
	if len(text) > maxTextBytes {
		return nil, problem.New(problem.Invalid, "an expression has at most %d bytes, and this one has %d", maxTextBytes, len(text))
	}
	var e *Expr
	err := catch(func() {
		p := parser{lexer: lexer{text: text}, now: time.Now().UnixMilli()}
		p.advance()
		if e = p.binary(logicalPrecedence); p.token.kind != endToken {
			p.expected("an operator")
		}
		newCompiler(scope.Checking()).root(e)
	})
	if err != nil {
		return nil, inExpression(text, err)
	}
	return e, nil
}

func inExpression(text string, err error) error {
	return problem.New(problem.KindOf(err), "in the expression %.*q: %w", maxQuoted, text, err)
}

type parser struct {
	lexer
	depth int
	now   int64
}

func (p *parser) expected(what string) {
	p.failAt(problem.Invalid, p.token.start, "expected %s", what)
}

func (p *parser) accept(symbol string) bool {
	found := p.token.is(symbol)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(symbol)
	}
}

func (p *parser) precedence() int {
	if p.token.kind != symbolToken {
		return 0
	}
	return Operator(p.token.text).precedence()
}

// nested is binary for a part that the grammar lets nest without end.
func (p *parser) nested(least int) *Expr {
	if p.depth++; p.depth > maxDepth {
		p.failAt(problem.Invalid, p.token.start, "nested more than %d deep", maxDepth)
	}
	e := p.binary(least)
	p.depth--
	return e
}

// binary reads operands joined by operators of at least the given precedence.
func (p *parser) binary(least int) *Expr {
	left := p.operand()
	for level := p.precedence(); level >= least; level = p.precedence() {
		left = &Expr{Kind: Chain, Args: []*Expr{left}}
		for p.precedence() == level {
			left.Operators = append(left.Operators, Operator(p.advance().text))
			if level == powerPrecedence {
				left.Args = append(left.Args, p.nested(level))
			} else {
				left.Args = append(left.Args, p.binary(level+1))
			}
		}
	}
	return left
}

func (p *parser) operand() *Expr {
	if literal, ok := p.literal(); ok {
		return &Expr{Value: literal}
	}
	if array, ok := p.array(); ok {
		return array
	}
	switch {
	case p.accept("-"):
		return &Expr{Kind: Negate, Args: []*Expr{p.nested(unaryPrecedence)}}
	case p.accept("!"):
		return &Expr{Kind: Not, Args: []*Expr{p.nested(unaryPrecedence)}}
	case p.accept("("):
		e := p.nested(logicalPrecedence)
		p.expect(")")
		return e
	case !p.atName():
		p.expected("a value, a column or a function")
	}
	name := p.advance()
	if name.kind == wordToken && p.accept("(") {
		return p.call(name)
	}
	return &Expr{Kind: Identifier, Name: name.text}
}

func (p *parser) atName() bool { return p.token.kind == wordToken || p.token.kind == quotedToken }

// literal reads a literal if one is next. A minus is part of a long, since the
// least long has no positive twin. It is not part of a double: gob drops the sign of zero.
func (p *parser) literal() (vector.Value, bool) {
	sign, before := "", p.lexer
	if p.accept("-") {
		sign = "-"
	}
	switch t := p.token; {
	case t.kind == longToken:
		n, err := strconv.ParseInt(sign+p.advance().text, 10, 64)
		if err != nil {
			p.failAt(problem.Invalid, t.start, "the number is too large for a long; add .0 to make it a double")
		}
		return vector.LongValue(n), true
	case sign != "":
		p.lexer = before
	case t.kind == stringToken:
		return vector.StringValue(p.advance().text), true
	case t.kind == doubleToken, t.kind == wordToken && (t.text == "NaN" || t.text == "Infinity"):
		x, _ := strconv.ParseFloat(p.advance().text, 64) // too large is infinite, as in Java
		return vector.DoubleValue(x), true
	case t.kind == wordToken && t.text == "null":
		p.advance()
		return vector.Value{}, true
	}
	return vector.Value{}, false
}

func (p *parser) call(name token) *Expr {
	e := &Expr{Kind: Call, Name: strings.ToLower(name.text)}
	f, err := findFunction(name.text)
	if err != nil {
		p.failAt(problem.KindOf(err), name.start, "%v", err)
	}
	for !p.accept(")") {
		if len(e.Args) > 0 && !p.accept(",") {
			p.expected(", or )")
		}
		if f.lambda && len(e.Args) == 0 {
			e.Args = append(e.Args, p.lambda())
		} else {
			e.Args = append(e.Args, p.nested(logicalPrecedence))
		}
	}
	if err := f.checkArity(len(e.Args)); err != nil {
		p.failAt(problem.Invalid, name.start, "%v", err)
	}
	if e.Name == "now" {
		return &Expr{Value: vector.LongValue(p.now)}
	}
	return e
}

func (p *parser) lambda() *Expr {
	e := &Expr{Kind: Lambda}
	param := func() {
		if !p.atName() {
			p.expected("a lambda, such as (x) -> x + 1")
		}
		e.Params = append(e.Params, p.advance().text)
	}
	if !p.accept("(") {
		param()
	} else if !p.accept(")") {
		for param(); p.accept(","); {
			param()
		}
		p.expect(")")
	}
	p.expect("->")
	e.Args = []*Expr{p.nested(logicalPrecedence)}
	return e
}
