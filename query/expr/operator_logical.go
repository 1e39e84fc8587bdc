package expr

import "github.com/hengedb/henge/segments/vector"

// logical is three-valued || or &&, for which decisive is true or false: the
// value of either side that settles the result. The right side is evaluated only
// for the rows that the left leaves open.
func logical(w *workspace, f *frame, decisive bool, left *value, right node) *value {
	truth := w.truth(left)
	out := w.scalars(vector.Long, f.n)
	open := take(w, &w.rows, f.n)
	count := 0
	for i, is := range truth {
		out.longs[i] = bit(is)
		open[count] = uint32(i)
		count += int(bit(is != decisive) | bit(left.null(i)))
	}
	open = open[:count]
	other := right.eval(w, w.narrow(f, open))
	truth = w.truth(other)
	if left.nulls == nil && other.nulls == nil {
		for k, row := range open {
			out.longs[row] = bit(truth[k])
		}
		return out
	}
	out.nulls = w.nullsOf(f.n)
	for k, row := range open {
		settled := bit(truth[k] == decisive) &^ bit(other.null(k))
		unknown := (bit(left.null(int(row))) | bit(other.null(k))) &^ settled
		out.longs[row], out.nulls[row] = bit(truth[k])&^unknown, unknown != 0
	}
	return out
}

func not(w *workspace, n int, args []*value) *value {
	out := w.scalars(vector.Long, n)
	for i, is := range w.truth(args[0]) {
		out.longs[i] = bit(!is)
	}
	return out.withNulls(args[0].nulls)
}
