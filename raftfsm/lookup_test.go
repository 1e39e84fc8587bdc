package raftfsm

import (
	"maps"
	"strings"
	"testing"
	"time"
)

func TestLookups(t *testing.T) {
	s := NewState()
	apply := func(c Command, want Rejection) {
		t.Helper()
		next, outcome := s.Apply(s.Index()+1, time.Time{}, reencode(t, c))
		if s = restore(t, next); outcome.Rejection != want {
			t.Fatalf("entry %d: got %+v, want %q", s.Index(), outcome, want)
		}
	}
	expect := func(state *State, name string, want map[string]string) {
		t.Helper()
		got := state.Scope(false).Lookup(name)
		if (got == nil) != (want == nil) || got != nil && !maps.Equal(got.Entries, want) {
			t.Fatalf("after entry %d, %s is %v, want %v", state.Index(), name, got, want)
		}
	}
	long := strings.Repeat("é", 200)
	entries := AppendLookupText(AppendLookupText(AppendLookupText(AppendLookupText(nil, ""), long), "k"), "")
	whole := map[string]string{"": long, "k": ""}
	put := func(tier, name, version string, size int) PutLookup {
		return PutLookup{LookupLabel{Tier: tier, Name: name, Version: version}, size}
	}
	store := func(tail []byte, lookups ...PutLookup) Command {
		return Command{PutLookups: &PutLookups{Upload: "u", Lookups: lookups, Tail: tail}}
	}
	part := func(from, to int) Command {
		return Command{UploadLookups: &UploadLookups{Upload: "u", Offset: from, Data: entries[from:to]}}
	}

	apply(part(0, 2), "")
	apply(part(3, 9), UploadLost)
	apply(part(2, 9), "")
	expect(s, "a", nil)
	apply(store(entries[9:], put(DefaultTier, "a", "v9", len(entries)), put("other", "b", "v1", 0)), "")
	expect(s, "a", whole)
	expect(s, "b", nil)

	// Versions compare as text, and one that is refused refuses the whole update.
	apply(store(nil, put(DefaultTier, "c", "v1", 0), put(DefaultTier, "a", "v10", 0)), LookupNotNewer)
	apply(store(nil, put(DefaultTier, "a", "v9", 0)), LookupNotNewer)
	expect(s, "c", nil)
	before := s
	apply(store(nil, put(DefaultTier, "a", "w", 0)), "")
	expect(s, "a", map[string]string{})
	expect(before, "a", whole)

	apply(part(0, 9), "")
	apply(Command{AdvanceHorizon: &AdvanceHorizon{To: s.Index()}}, "")
	apply(store(entries[9:], put(DefaultTier, "c", "v1", len(entries))), UploadLost)

	apply(Command{DeleteLookups: &DeleteLookups{Tier: "other", Name: "a"}}, NoSuchLookup)
	apply(Command{DeleteLookups: &DeleteLookups{Tier: DefaultTier}}, "")
	if left := s.Lookups(); len(left) != 1 || left[0].Name != "b" {
		t.Errorf("what is left is %v", left)
	}
	if outcome := s.CheckLookups([]PutLookup{put("t", "n", "v", MaxLookupBytes+1)}); outcome.Rejection != LookupsFull {
		t.Errorf("too much gives %+v", outcome)
	}
}
