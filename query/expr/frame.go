package expr

// node is a compiled expression. It gives a row of its value for each row of the frame.
type node interface {
	eval(w *workspace, f *frame) *value
}

// frame is the rows that a node is evaluated for. The root frame is a range of
// the input; any other selects or repeats rows of its parent.
type frame struct {
	n        int
	first    int // of the root frame, in the input
	parent   *frame
	rows     []uint32 // of parent
	input    []uint32 // the same rows, of the input
	bindings []binding
}

// binding gives each row of a frame one element of an array: a lambda's
// parameter, or one value of a multi-value column.
type binding struct {
	slot   int
	source *value   // nil for a column
	rows   []uint32 // of source, or of the column's ids
	spans  []span   // for each row of the parent frame, the elements that it had
}

// Columns have the slots from 0 up, and lambda parameters those from -1 down.
func paramSlot(depth int) int { return -1 - depth }

func (w *workspace) rootFrame(first, n int) *frame {
	f := &take(w, &w.frames, 1)[0]
	f.first, f.n = first, n
	return f
}

// narrow returns the frame of some of f's rows, which ascend.
func (w *workspace) narrow(f *frame, rows []uint32) *frame {
	if len(rows) == f.n {
		return f
	}
	return w.child(f, rows, nil)
}

func (w *workspace) child(f *frame, rows []uint32, bindings []binding) *frame {
	child := &take(w, &w.frames, 1)[0]
	*child = frame{n: len(rows), parent: f, rows: rows, input: rows, bindings: bindings}
	if f.parent != nil || f.first > 0 {
		child.input = pick(w, &w.rows, w.inputRows(f), rows)
	}
	return child
}

// inputRows returns the row of the input that each of f's rows comes from.
func (w *workspace) inputRows(f *frame) []uint32 {
	if f.parent == nil && f.input == nil {
		f.input = w.sequence(f.first, f.n)
	}
	return f.input
}

// resolve returns the nearest binding of a slot, with a row for each of f's rows.
func (w *workspace) resolve(f *frame, slot int) (source *value, rows []uint32) {
	for _, b := range f.bindings {
		if b.slot == slot {
			return b.source, b.rows
		}
	}
	source, rows = w.resolve(f.parent, slot)
	return source, pick(w, &w.rows, rows, f.rows)
}

// split divides rows by a flag for each, keeping their order.
func (w *workspace) split(rows []uint32, flags []bool) (marked, others []uint32) {
	marked, others = take(w, &w.rows, len(rows)), take(w, &w.rows, len(rows))
	count := 0
	for i, row := range rows {
		marked[count], others[i-count] = row, row
		count += int(bit(flags[i]))
	}
	return marked[:count], others[:len(rows)-count]
}
