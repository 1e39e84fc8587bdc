package expr

import "github.com/hengedb/henge/segments/vector"

// What is looked for is first cast to the type of the array's elements.
var arraySearchFunctions = []function{
	{name: "array_offset_of", least: 2, most: 2, build: strict(arrayIndexOf(0)), takesArray: arraysAt(0)},
	{name: "array_ordinal_of", least: 2, most: 2, build: strict(arrayIndexOf(1)), takesArray: arraysAt(0)},
	{name: "scalar_in_array", least: 2, most: 2, build: strict(scalarInArray), takesArray: arraysAt(1)},
	{name: "array_contains", least: 2, most: 2, build: strict(arrayContains), takesArray: arraysAt(0, 1)},
	{name: "array_overlap", least: 2, most: 2, build: strict(arrayOverlap), takesArray: arraysAt(0, 1)},
	{name: "mv_contains", least: 2, most: 2, build: strict(valuesContain), takesArray: arraysAt(0, 1)},
	{name: "mv_overlap", least: 2, most: 2, build: strict(valuesOverlap), takesArray: arraysAt(0, 1)},
}

// sought casts scalars to a kind, and says which did not survive: 'x' or 1.5 as a long.
func (w *workspace) sought(v *value, kind vector.Type) (cast *value, lost []bool) {
	cast, lost = w.cast(v, kind), take(w, &w.flags, v.n)
	for i := range lost {
		lost[i] = cast.null(i) && !v.null(i)
	}
	if kind == vector.Long && v.kind != vector.Long {
		for i, x := range w.cast(v, vector.Double).doubles {
			lost[i] = lost[i] || x != float64(cast.longs[i])
		}
	}
	return cast, lost
}

//go:noinline
func arrayIndexOf(first int) kernel {
	return func(w *workspace, n int, args []*value) *value {
		kind := kindFor(args[0], args[1])
		v, out := w.castArrays(args[0], kind), w.allNull(vector.Long, n)
		scalars, lost := w.sought(args[1], kind)
		for i := range n {
			if k := v.indexOf(i, scalars, i); k >= 0 && !lost[i] {
				out.set(i, vector.LongValue(int64(first+k)))
			}
		}
		return out
	}
}

// scalarInArray is null for a null that the array does not hold.
func scalarInArray(w *workspace, n int, args []*value) *value {
	kind := kindFor(args[1], args[0])
	v := w.searchable(args[1], kind)
	scalars, lost := w.sought(args[0], kind)
	out := w.result(vector.Long, n, v)
	for i := range out.present() {
		found := !lost[i] && v.holds(i, scalars, i)
		out.longs[i], out.nulls[i] = bit(found), !found && args[0].null(i)
	}
	return out
}

// holdsAny reports whether a row of v holds any element of that row of others.
func (v *value) holdsAny(row int, others *value) bool {
	for k := others.spans[row].from; k < others.spans[row].to; k++ {
		if v.holds(row, others.elements, int(k)) {
			return true
		}
	}
	return false
}

func arrayContains(w *workspace, n int, args []*value) *value {
	kind := kindFor(args[0], args[1])
	v, wanted := w.searchable(args[0], kind), w.asArrays(args[1])
	scalars, lost := w.sought(wanted.elements, kind)
	out := w.result(vector.Long, n, v)
	for i := range out.present() {
		// A null array is taken as a null element, which is how a null multi-value row reads.
		all := !wanted.null(i) || v.holdsNull(i)
		for k := wanted.spans[i].from; all && k < wanted.spans[i].to; k++ {
			all = !lost[k] && v.holds(i, scalars, int(k))
		}
		out.longs[i] = bit(all)
	}
	return out
}

func arrayOverlap(w *workspace, n int, args []*value) *value {
	kind := kindFor(args[0], args[1])
	v, others := w.castArrays(args[0], kind), w.searchable(args[1], kind)
	out := w.result(vector.Long, n, v)
	for i := range out.present() {
		out.longs[i] = bit(others.holdsAny(i, v))
	}
	return out
}

// valuesContain is arrayContains for a multi-value row, in which no values is one null.
func valuesContain(w *workspace, n int, args []*value) *value {
	return arrayContains(w, n, []*value{harmonizeNulls(w, n, args), args[1]})
}

// valuesOverlap is like SQL's IN: null if nothing matched and a value was null.
func valuesOverlap(w *workspace, n int, args []*value) *value {
	v, others := harmonizeNulls(w, n, args), w.searchable(args[1], vector.String)
	out := w.result(vector.Long, n)
	for i := range n {
		switch {
		case others.null(i):
			out.longs[i] = bit(v.holdsNull(i))
		case others.holdsAny(i, v):
			out.longs[i] = 1
		default:
			out.nulls[i] = others.spans[i].len() > 0 && v.holdsNull(i)
		}
	}
	return out
}
