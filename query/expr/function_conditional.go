package expr

import "github.com/hengedb/henge/segments/vector"

// These evaluate an argument only for the rows that reach it.
var conditionalFunctions = []function{
	{name: "if", least: 3, most: 3, build: buildSearchedCase},
	{name: "case_searched", least: 2, most: many, build: buildSearchedCase},
	{name: "case_simple", least: 3, most: many, build: buildSimpleCase},
	{name: "nvl", least: 2, most: 2, build: buildCoalesce},
	{name: "coalesce", least: 1, most: many, build: buildCoalesce},
}

// caseList gives each row the result of the first test that it passes.
type caseList struct {
	subject   node   // if set, a test passes by being equal to it
	pairs     []node // test, result, test, result...
	otherwise node
}

func newCases(subject node, args []node) node {
	if len(args)%2 == 1 {
		return &caseList{subject, args[:len(args)-1], args[len(args)-1]}
	}
	return &caseList{subject, args, scalarConstant(vector.Value{})}
}

func buildSearchedCase(s *site) node { return newCases(nil, s.args) }

func buildSimpleCase(s *site) node { return newCases(s.args[0], s.args[1:]) }

func (c *caseList) eval(w *workspace, f *frame) *value {
	var subject *value
	if c.subject != nil {
		subject = c.subject.eval(w, f)
	}
	pieces := take(w, &w.pieces, len(c.pairs)/2+1)[:0]
	open := w.sequence(0, f.n)
	for i := 0; i < len(c.pairs); i += 2 {
		test := c.pairs[i].eval(w, w.narrow(f, open))
		if subject != nil {
			test = compare(w, "==", w.gather(subject, open), test)
		}
		var passed []uint32
		passed, open = w.split(open, w.truth(test))
		pieces = append(pieces, piece{passed, c.pairs[i+1].eval(w, w.narrow(f, passed))})
	}
	return w.merge(f.n, append(pieces, piece{open, c.otherwise.eval(w, w.narrow(f, open))}))
}

// coalesce gives each row the first of its arguments that is not null.
type coalesce struct{ args []node }

func buildCoalesce(s *site) node { return &coalesce{s.args} }

func (c *coalesce) eval(w *workspace, f *frame) *value {
	pieces := take(w, &w.pieces, len(c.args))
	open := w.sequence(0, f.n)
	for i, arg := range c.args {
		v := arg.eval(w, w.narrow(f, open))
		if v.nulls == nil || i == len(c.args)-1 {
			pieces[i], open = piece{open, v}, nil
			continue
		}
		nulls, found := w.split(w.sequence(0, v.n), v.nulls)
		pieces[i], open = piece{pick(w, &w.rows, open, found), w.gather(v, found)}, pick(w, &w.rows, open, nulls)
	}
	return w.merge(f.n, pieces)
}
