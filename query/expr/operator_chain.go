package expr

import "github.com/hengedb/henge/query/problem"

// chain applies binary operators from the left.
type chain struct {
	first node
	links []link
}

type link struct {
	operator Operator
	right    node
}

func buildChain(s *site) node {
	c := &chain{first: s.args[0]}
	for i, operator := range s.syntax.Operators {
		if operator.precedence() == 0 {
			fail(problem.Invalid, "unknown operator %.*q", maxQuoted, operator)
		}
		c.links = append(c.links, link{operator, s.args[i+1]})
		// In 60 * 1000 * x, the first product is a constant.
		if len(c.links) == 1 && isConstant(c.first) && isConstant(s.args[i+1]) {
			if folded := s.fold(c); isConstant(folded) {
				c = &chain{first: folded}
			}
		}
	}
	return c
}

func isConstant(n node) bool {
	_, ok := n.(*constant)
	return ok
}

func (c *chain) eval(w *workspace, f *frame) *value {
	left := c.first.eval(w, f)
	for _, next := range c.links {
		switch next.operator.precedence() {
		case logicalPrecedence:
			left = logical(w, f, next.operator == "||", left, next.right)
		case comparisonPrecedence:
			left = compare(w, next.operator, left, next.right.eval(w, f))
		default:
			left = arithmetic(w, next.operator, left, next.right.eval(w, f))
		}
	}
	return left
}
