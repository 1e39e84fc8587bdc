package raftfsm

import (
	"crypto/sha256"
	"fmt"

	"github.com/hengedb/henge/segments"
)

// sharedLayout is the one copy of a column list that all segments with those columns point into.
type sharedLayout struct {
	id     Digest
	layout segments.Layout
	users  int
}

func layoutID(layout segments.Layout) Digest {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", layout.Rollup)
	for _, column := range layout.Columns {
		fmt.Fprintf(hash, "%#v", column)
	}
	return Digest(hash.Sum(nil))
}

// shareLayout points g at the shared copy of its layout, which has the given id.
func (s *State) shareLayout(g *Segment, id Digest) {
	shared := &sharedLayout{id: id, layout: g.Info.Layout}
	if known, found := s.layouts.get(shared); found {
		*shared = *known
	}
	shared.users++
	s.layouts.set(s.generation, shared)
	g.layout, g.Info.Layout = id, shared.layout
}

func (s *State) releaseLayout(g *Segment) {
	shared, _ := s.layouts.get(&sharedLayout{id: g.layout})
	if shared.users == 1 {
		s.layouts.delete(s.generation, shared)
	} else {
		s.layouts.set(s.generation, &sharedLayout{id: shared.id, layout: shared.layout, users: shared.users - 1})
	}
}

// SameLayout reports, without comparing them, whether two segments have the same columns and rollup.
func (g *Segment) SameLayout(other *Segment) bool { return g.layout == other.layout }
