package filter

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/segments/vector"
)

// Expression holds where an expression is true, and is unknown where it is null.
type Expression struct{ Expression *expr.Expr }

// Reads implements Filter.
func (f Expression) Reads(names []string) []string { return append(names, f.Expression.Columns()...) }

func (f Expression) bind(c *cursor.Cursor) (node, error) {
	return Computed{Expression: f.Expression.AsCondition(), Test: In{Values: []vector.Value{vector.LongValue(1)}}}.bind(c)
}
