package filter

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/segments/kernels"
	"github.com/hengedb/henge/segments/vector"
)

// Matcher is a filter bound to a cursor, as a list of conditions that must all hold.
type Matcher struct {
	cursor      *cursor.Cursor
	conditions  []node
	mask, other []uint64
	positions   []uint32
}

// NewMatcher binds f to a cursor.
func NewMatcher(f Filter, c *cursor.Cursor) (*Matcher, error) {
	m := &Matcher{cursor: c}
	if err := m.add(f); err != nil {
		return nil, err
	}
	return m, c.Err()
}

func (m *Matcher) add(f Filter) error {
	switch f := f.(type) {
	case nil:
	case And:
		for _, part := range f.Filters {
			if err := m.add(part); err != nil {
				return err
			}
		}
	default:
		condition, err := f.bind(m.cursor)
		if err != nil {
			return err
		}
		m.conditions = append(m.conditions, condition)
	}
	return nil
}

// Positions returns the positions in the batch that match, and does not move the cursor.
func (m *Matcher) Positions() []uint32 {
	m.start()
	for _, condition := range m.conditions {
		m.apply(condition)
	}
	m.positions = kernels.AppendPositions(m.positions[:0], m.mask, 0)
	return m.positions
}

// Narrow moves the cursor to the rows of its batch that match. If they came from
// Candidates, it checks only what the indexes left open.
func (m *Matcher) Narrow(candidates *Candidates) {
	started := false
	for i, condition := range m.conditions {
		if candidates != nil && candidates.settled[i] {
			continue
		}
		// Few rows are cheaper gathered, and what is computed needs them gathered anyway.
		_, computes := condition.(*guarded)
		if started && (computes || kernels.Count(m.mask)*8 < m.cursor.Len()) {
			m.keepMatches()
			started = false
		}
		if m.cursor.Len() == 0 {
			return
		}
		if !started {
			m.start()
			started = true
		}
		m.apply(condition)
	}
	if started {
		m.keepMatches()
	}
}

func (m *Matcher) start() {
	words := kernels.MaskWords(m.cursor.Len())
	m.mask, m.other = vector.Sized(m.mask, words), vector.Sized(m.other, words)
	fill(m.mask, m.cursor.Len(), true)
}

func (m *Matcher) apply(condition node) {
	condition.match(m.other, m.mask, false)
	intersect(m.mask, m.other)
}

func (m *Matcher) keepMatches() {
	if kernels.Count(m.mask) < m.cursor.Len() {
		m.positions = kernels.AppendPositions(m.positions[:0], m.mask, 0)
		m.cursor.Narrow(m.positions)
	}
}
