package sweeper

import (
	"slices"
	"testing"

	"github.com/hengedb/henge/raftfsm"
	"github.com/hengedb/henge/raftfsm/fsmtest"
	"github.com/hengedb/henge/segments/store"
)

func TestGarbageIsUnheldAndBelowTheHorizon(t *testing.T) {
	l := fsmtest.New(t, "a", "b", "c")
	held, elsewhere, forgotten, lingering := l.Staged(1, "a", "b"), l.Staged(1, "b", "c"), l.Staged(1, "a", "b"), l.Staged(1, "a", "b")
	l.Push(held, elsewhere, forgotten, lingering)
	l.Merge(slices.Collect(l.Segments())[2:3])
	horizon := l.Index()
	l.Merge(slices.Collect(l.Segments())[2:3])
	l.Do(raftfsm.Command{AdvanceHorizon: &raftfsm.AdvanceHorizon{To: horizon}})

	doomed := []store.File{
		{ID: elsewhere.File, Stamp: 1},
		{ID: forgotten.File, Stamp: 1},
		{ID: store.NewFileID(), Stamp: horizon - 1},
	}
	kept := []store.File{
		{ID: held.File, Stamp: 1},
		{ID: held.File, Stamp: 1, Damaged: true},
		{ID: lingering.File, Stamp: 1},
		{ID: elsewhere.File, Stamp: horizon + 1}, // a repair copy that is not recorded yet
		{ID: store.NewFileID(), Stamp: horizon},
	}
	if got := garbage(l.State, "a", slices.Concat(kept, doomed)); !slices.Equal(got, doomed) {
		t.Errorf("the garbage is %v, want %v", got, doomed)
	}
}
