package expr

import (
	"slices"

	"github.com/hengedb/henge/segments/vector"
)

// AsCondition returns the tree that gives a Long for each row: 1 where e is true,
// 0 where it is false and null where it is unknown. True is a positive number or
// the text "true". A row with several values is true if any is, and otherwise
// unknown if any is null. The tree cannot be part of another.
func (e *Expr) AsCondition() *Expr { return &Expr{Kind: Condition, Args: []*Expr{e}} }

// condition gives what AsCondition describes.
func (w *workspace) condition(v *value) *value {
	out := w.scalars(vector.Long, v.n)
	if !v.isArray() {
		for i, holds := range w.truth(v) {
			out.longs[i] = bit(holds)
		}
		return out.withNulls(v.nulls)
	}
	v = w.packed(v)
	truth := w.truth(v.elements)
	out.nulls = take(w, &w.flags, v.n)
	for i, own := range v.spans {
		holds := slices.Contains(truth[own.from:own.to], true)
		anyNull := own.len() == 0 || v.elements.nulls != nil && slices.Contains(v.elements.nulls[own.from:own.to], true)
		out.longs[i], out.nulls[i] = bit(holds), anyNull && !holds
	}
	return out
}
