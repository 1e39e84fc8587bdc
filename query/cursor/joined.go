package cursor

import (
	"strings"

	"github.com/hengedb/henge/segments/vector"
)

// Joined is a table whose rows are paired with a source's.
type Joined struct {
	Prefix string
	Table  *vector.Table
}

// Unprefixed returns the name that a column has on the right of a join, if it is from there.
func Unprefixed(name, prefix string) (string, bool) {
	rest, found := strings.CutPrefix(name, prefix)
	return rest, found && rest != ""
}

// Batch is a cursor's rows, kept while the cursor moves.
type Batch struct {
	rows, chosen []uint32
	partners     [][]uint32
}

// Save copies the cursor's rows into b.
func (c *Cursor) Save(b *Batch) {
	if c.rows == nil {
		b.rows = vector.Sequence(b.rows, c.from, c.to)
	} else {
		b.rows = append(b.rows[:0], c.rows...)
	}
	b.partners = resized(b.partners, len(c.partners))
	for j, partners := range c.partners {
		b.partners[j] = append(b.partners[j][:0], partners...)
	}
}

// Revisit moves to the rows at the given positions of b, which ascend and may repeat.
func (c *Cursor) Revisit(b *Batch, positions []uint32) {
	b.chosen = pick(b.chosen, b.rows, positions)
	c.SetRows(b.chosen)
	c.followPartners(b.partners, positions)
}

// Pair gives each row of the batch its row in the next of the source's Joined.
// No column may have been read since the cursor last moved.
func (c *Cursor) Pair(partners []uint32) {
	j := len(c.partners)
	c.partners = resized(c.partners, j+1)
	c.partners[j] = append(c.partners[j][:0], partners...)
}

func (c *Cursor) followPartners(leader [][]uint32, positions []uint32) {
	c.partners = resized(c.partners, len(leader))
	for j, partners := range leader {
		c.partners[j] = pick(c.partners[j], partners, positions)
	}
}

// pick may work in place if the positions ascend strictly.
func pick(buffer, values, positions []uint32) []uint32 {
	picked := vector.Sized(buffer, len(positions))
	for i, position := range positions {
		picked[i] = values[position]
	}
	return picked
}

// resized keeps the memory of the lists that it brings back into view.
func resized(lists [][]uint32, n int) [][]uint32 {
	for cap(lists) < n {
		lists = append(lists[:cap(lists)], nil)
	}
	return lists[:n]
}
