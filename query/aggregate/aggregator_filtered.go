package aggregate

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/segments/vector"
)

// filtered shows an accumulator, through a cursor of its own, only the rows that match.
type filtered struct {
	Accumulator
	matcher      *filter.Matcher
	leader, fork *cursor.Cursor
	groups       []uint32
}

func (a *filtered) follow() []uint32 {
	positions := a.matcher.Positions()
	a.fork.Follow(a.leader, positions)
	return positions
}

func (a *filtered) Add(groups []uint32) {
	if positions := a.follow(); len(positions) > 0 {
		a.groups = vector.Sized(a.groups, len(positions))
		for i, position := range positions {
			a.groups[i] = groups[position]
		}
		a.Accumulator.Add(a.groups)
	}
}

func (a *filtered) AddAll(group uint32) {
	if len(a.follow()) > 0 {
		a.Accumulator.AddAll(group)
	}
}
