package expr

import (
	"context"
	"math"
	"slices"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// compiler turns a syntax tree into nodes, folding constants and placing memos.
type compiler struct {
	w   *workspace // not reset between constants, so that it bounds all folding
	ctx context.Context

	columns []string // by slot
	slots   map[string]int
	memos   []*memo

	params      []string // in scope, outermost first
	scalarSlots *[]int   // the columns read as scalars since the nearest eachValue

	readsLists bool // an array argument reads a column

	depth, terms, regexes int
}

// compiled is a node with what it reads.
type compiled struct {
	node
	reads
}

type reads struct {
	slot  int  // the one column, noColumn or severalColumns
	whole bool // some column is read as an array
	param int  // the outermost lambda parameter that is bound outside, or noParam
}

const (
	noColumn       = -1
	severalColumns = -2
	noParam        = math.MaxInt
)

var readsNothing = reads{slot: noColumn, param: noParam}

func (r reads) and(other reads) reads {
	if r.slot == noColumn {
		r.slot = other.slot
	} else if other.slot != noColumn && other.slot != r.slot {
		r.slot = severalColumns
	}
	return reads{r.slot, r.whole || other.whole, min(r.param, other.param)}
}

func (r reads) oneColumn() bool { return r.slot >= 0 && r.param == noParam }

func newCompiler(ctx context.Context) *compiler {
	return &compiler{w: new(workspace), ctx: ctx, slots: map[string]int{}}
}

func (c *compiler) root(e *Expr) node {
	root := c.remember(c.whole(e))
	for _, m := range c.memos {
		m.limit = maxMemoBytes / len(c.memos)
	}
	return root
}

// whole compiles the root or an array argument: a place where all of a row's values are seen.
func (c *compiler) whole(e *Expr) compiled {
	outer := c.scalarSlots
	var slots []int
	c.scalarSlots = &slots
	result := c.compile(e)
	c.scalarSlots = outer
	if len(slots) == 0 {
		return result
	}
	c.readsLists = c.readsLists || outer != nil
	if bare, ok := result.node.(*column); ok {
		result.node = &wholeColumn{*bare}
	} else {
		seen := map[int]bool{}
		slots = slices.DeleteFunc(slots, func(slot int) bool {
			repeated := seen[slot]
			seen[slot] = true
			return repeated
		})
		result.node = &eachValue{body: c.remember(result), slots: slots}
	}
	result.whole = true
	return result
}

// remember puts a memo over a subtree that computes something from one column.
func (c *compiler) remember(subtree compiled) node {
	switch subtree.node.(type) {
	case *column, *wholeColumn, *eachValue:
		return subtree.node
	}
	if !subtree.oneColumn() {
		return subtree.node
	}
	m := &memo{body: subtree.node, slot: subtree.slot, whole: subtree.whole}
	c.memos = append(c.memos, m)
	return m
}

func (c *compiler) compile(e *Expr) compiled {
	if c.depth++; c.depth > maxDepth {
		fail(problem.Invalid, "nested more than %d deep", maxDepth)
	}
	defer func() { c.depth-- }()
	if e.Kind != Literal && e.Kind != Array {
		if c.terms += max(1, len(e.Operators)); c.terms > maxTerms {
			fail(problem.Invalid, "more than %d columns, operators and calls", maxTerms)
		}
	}
	switch {
	case e.Kind == Literal:
		return compiled{scalarConstant(e.Value), readsNothing}
	case e.Kind == Identifier:
		return c.identifier(e.Name)
	case e.Kind == Array:
		scalars := make([]vector.Value, len(e.Args))
		for i, element := range e.Args {
			scalars[i] = element.Value
		}
		return compiled{arrayConstant(e.Element, scalars), readsNothing}
	case e.Kind == Negate && len(e.Args) == 1:
		return c.apply(&function{build: strict(negate)}, e)
	case e.Kind == Not && len(e.Args) == 1:
		return c.apply(&function{build: strict(not)}, e)
	case e.Kind == Chain && len(e.Args) == len(e.Operators)+1:
		return c.apply(&function{build: buildChain}, e)
	case e.Kind == Extraction && len(e.Args) == 1 && e.Extract != nil:
		return c.apply(&function{build: buildExtraction}, e)
	case e.Kind == Call:
		f := must(findFunction(e.Name))
		if c.regexes += int(bit(f.regex)); c.regexes > maxRegexes {
			fail(problem.Invalid, "more than %d regular expressions", maxRegexes)
		}
		return c.apply(must(f, f.checkArity(len(e.Args))), e)
	}
	fail(problem.Invalid, "a node of kind %d with %d arguments cannot stand here", e.Kind, len(e.Args))
	return compiled{}
}

func (c *compiler) identifier(name string) compiled {
	for depth, bound := range slices.Backward(c.params) {
		if bound == name {
			return compiled{&param{paramSlot(depth)}, reads{slot: noColumn, param: depth}}
		}
	}
	slot, ok := c.slots[name]
	if !ok {
		slot = len(c.columns)
		c.slots[name], c.columns = slot, append(c.columns, name)
	}
	*c.scalarSlots = append(*c.scalarSlots, slot)
	return compiled{&column{slot, name}, reads{slot: slot, param: noParam}}
}

func (c *compiler) apply(f *function, e *Expr) compiled {
	args := make([]compiled, len(e.Args))
	all := readsNothing
	for i, arg := range e.Args {
		switch {
		case f.lambda && i == 0:
			args[i] = c.lambda(e)
		case f.takesArray != nil && f.takesArray(e, i):
			args[i] = c.whole(arg)
		default:
			args[i] = c.compile(arg)
		}
		all = all.and(args[i].reads)
	}
	s := &site{compiler: c, syntax: e, args: make([]node, len(args))}
	for i, arg := range args {
		// If the whole call reads one column, the memo goes higher up. A lambda's
		// body has one already if it can: it usually depends on its parameters too.
		if s.args[i] = arg.node; !all.oneColumn() && e.Args[i].Kind != Lambda {
			s.args[i] = c.remember(arg)
		}
	}
	if all == readsNothing && e.Name != JavaScript { // which must not run while a plan is only checked
		return compiled{c.fold(f.build(s)), all}
	}
	return compiled{f.build(s), all}
}

// lambda compiles the body of a call's first argument.
func (c *compiler) lambda(call *Expr) compiled {
	e, outer := call.Args[0], len(c.params)
	if e.Kind != Lambda || len(e.Args) != 1 || len(e.Params) > 0 && len(e.Params) != len(call.Args)-1 {
		fail(problem.Invalid, "%s needs a lambda with a parameter for each of its %d other arguments", call.Name, len(call.Args)-1)
	}
	c.params = append(c.params, e.Params...)
	if outer+len(call.Args)-1 > maxParams {
		fail(problem.Invalid, "more than %d lambda parameters at once", maxParams)
	}
	body := c.compile(e.Args[0])
	body.node, c.params = c.remember(body), c.params[:outer]
	if body.param >= outer {
		body.param = noParam
	}
	return body
}

// fold evaluates a node that reads nothing. If that fails, it is left to fail
// for a row that needs it.
func (c *compiler) fold(n node) node {
	if c.w.spent <= maxWorkspaceBytes {
		_ = catch(func() { n = newConstant(c.w, n.eval(c.w, c.w.rootFrame(0, 1))) })
	}
	return n
}
