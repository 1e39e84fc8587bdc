package raftfsm

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/hengedb/henge/query/scope"
)

// DefaultTier is the tier that every node is in. The lookups of other tiers are only stored.
const DefaultTier = "__default"

// LookupLabel is what a user says of a lookup besides its entries.
type LookupLabel struct {
	Tier string `json:"tier"`
	Name string `json:"name"`
	// Version is the user's, and must rise with each replacement.
	Version  string `json:"version"`
	OneToOne bool   `json:"oneToOne,omitzero"`
}

// Lookup is one version of a table of strings.
type Lookup struct {
	LookupLabel
	// Index is the log entry that stored it, which identifies the version among nodes.
	Index   uint64
	Entries LookupEntries

	indexing sync.Once
	table    *scope.Lookup
}

// Table indexes the entries on first use, so that applying a large lookup holds up nothing.
func (l *Lookup) Table() *scope.Lookup {
	l.indexing.Do(func() {
		count := 0
		for range l.Entries.All() {
			count++
		}
		l.table = &scope.Lookup{Version: l.Index, Entries: make(map[string]string, count)}
		maps.Insert(l.table.Entries, l.Entries.All())
	})
	return l.table
}

// LookupEntries is keys and values in turn, each after its length as a uvarint.
type LookupEntries string

// AppendLookupText appends a key or a value in the form of LookupEntries.
func AppendLookupText(entries []byte, text string) []byte {
	return append(binary.AppendUvarint(entries, uint64(len(text))), text...)
}

// All yields the entries in the order that they were given.
func (e LookupEntries) All() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for rest := string(e); rest != ""; {
			var key, value string
			key, rest = cutText(rest)
			value, rest = cutText(rest)
			if !yield(key, value) {
				return
			}
		}
	}
}

func cutText(packed string) (text, rest string) {
	size, width := binary.Uvarint([]byte(packed[:min(len(packed), binary.MaxVarintLen64)]))
	if width <= 0 || size > uint64(len(packed)-width) {
		return "", ""
	}
	return packed[width : width+int(size)], packed[width+int(size):]
}

func lookupKey(tier, name string) *Lookup {
	return &Lookup{LookupLabel: LookupLabel{Tier: tier, Name: name}}
}

// Lookup returns a tier's lookup.
func (s *State) Lookup(tier, name string) (*Lookup, bool) {
	return s.lookups.get(lookupKey(tier, name))
}

// Lookups lists the lookups by tier and name.
func (s *State) Lookups() []*Lookup { return slices.Collect(s.lookups.all()) }

// Scope gives work the lookups of this state.
func (s *State) Scope(javaScript bool) scope.Scope {
	return scope.Scope{JavaScript: javaScript, Lookups: func(name string) *scope.Lookup {
		if l, found := s.Lookup(DefaultTier, name); found {
			return l.Table()
		}
		return nil
	}}
}
