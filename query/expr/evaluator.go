package expr

import (
	"context"
	"errors"

	"github.com/hengedb/henge/segments/vector"
)

// Input is the rows that an expression is evaluated for. A *vector.Table is one.
type Input interface {
	Len() int
	// Column returns nil if there is no such column, which then reads as null.
	Column(name string) *vector.Vector
}

// Evaluator computes an expression for one input after another. It belongs to
// one goroutine, and reuses its buffers.
type Evaluator struct {
	expr    *Expr
	root    node
	columns []string
	memos   []*memo
	ctx     context.Context

	workspace workspace
	blockRows int
	result    result
}

// NewEvaluator checks and compiles an expression in the scope of ctx. Eval stops
// between blocks once ctx is done.
func NewEvaluator(ctx context.Context, e *Expr) (*Evaluator, error) {
	ev := &Evaluator{expr: e, ctx: ctx, blockRows: maxBlockRows}
	c := newCompiler(ctx)
	if err := catch(func() { ev.root = c.root(e) }); err != nil {
		return nil, err
	}
	ev.columns, ev.memos = c.columns, c.memos
	ev.workspace.columns = make([]*vector.Vector, len(c.columns))
	return ev, nil
}

// Eval returns a row for each row of the input: a Long, Double or String vector,
// depending on the types of the input's columns. Arrays come out as multi-value
// strings. The result is read-only, may share memory with the input, and is valid
// until the next call.
func (ev *Evaluator) Eval(in Input) (*vector.Vector, error) {
	w := &ev.workspace
	defer clear(w.columns)
	for slot, name := range ev.columns {
		source := in.Column(name)
		// Nothing but nulls says nothing about the column's type elsewhere.
		if source != nil && (source.Type != vector.String || source.Dict.Len() > 1) {
			w.columns[slot] = source
		}
	}
	if _, bare := ev.root.(*wholeColumn); bare && w.columns[0] != nil && w.columns[0].Type != vector.Float {
		return w.columns[0], nil
	}
	total := in.Len()
	for first := 0; ; {
		n := min(ev.blockRows, total-first)
		switch err := ev.evalBlock(first, n, total); {
		case errors.Is(err, errWorkspaceFull) && n > 1:
			ev.blockRows = max(n/4, 1)
		case err != nil:
			return nil, inExpression(ev.expr.String(), err)
		case first+n == total:
			return ev.result.vector(), nil
		default:
			first += n
		}
		if err := ev.ctx.Err(); err != nil {
			return nil, err
		}
	}
}

// evalBlock adds rows to the result, all of them or none.
func (ev *Evaluator) evalBlock(first, n, total int) error {
	w := &ev.workspace
	finished := false
	defer func() {
		if !finished {
			for _, m := range ev.memos {
				m.forget()
			}
		} else if n == ev.blockRows && w.spent < maxWorkspaceBytes/4 {
			ev.blockRows = min(2*n, maxBlockRows)
		}
		w.reset()
	}()
	return catch(func() {
		ev.result.add(w, ev.root.eval(w, w.rootFrame(first, n)), first, total)
		finished = true
	})
}
