package aggregate

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/sketch"
	"github.com/hengedb/henge/query/sketch/hyperunique"
	"github.com/hengedb/henge/segments/vector"
)

// cardinality is Cardinality or HyperUnique, which share a sketch but not, in Druid, a way to hash.
type cardinality struct {
	sketches[hyperunique.Sketch, *hyperunique.Sketch]
	spec Spec
}

func bindHyperUnique(s Spec, c *cursor.Cursor) Accumulator {
	a := &cardinality{newSketches(s, c, hyperunique.Sketch{}), s}
	t := &tokenizer[uint32]{tokensOf: hyperunique.Tokens, seed: hyperunique.Seed}
	var spelled vector.Vector
	a.addValues = func(_ int, v *vector.Vector, groups []uint32) int {
		return addTokens(t, vector.Cast(&spelled, v, vector.String), groups, a.states, hyperunique.AddEach)
	}
	return a
}

func bindCardinality(s Spec, c *cursor.Cursor) Accumulator {
	a := &cardinality{newSketches(s, c, hyperunique.Sketch{}), s}
	if s.ByRow {
		return &rowCardinality{cardinality: a}
	}
	t := tokenizer[uint32]{tokensOf: hyperunique.Tokens, seed: hyperunique.Seed, utf16: true, wholeAsLong: true}
	tokenizers := slices.Repeat([]tokenizer[uint32]{t}, len(a.inputs))
	a.addValues = func(input int, v *vector.Vector, groups []uint32) int {
		return addTokens(&tokenizers[input], v, groups, a.states, hyperunique.AddEach)
	}
	return a
}

func (a *cardinality) Result() *vector.Vector {
	return a.results(a.spec.ResultType(), func(s *hyperunique.Sketch) vector.Value { return a.spec.rounded(s.Estimate()) })
}

// rowCardinality counts the combinations of its columns' values, null included.
type rowCardinality struct {
	*cardinality
	columns     []*vector.Vector
	text        []byte
	ids, tokens []uint32
	hashes      []sketch.Hash
}

func (a *rowCardinality) AddAll(group uint32) {
	a.repeated = repeat(a.repeated, group, a.cursor.Len())
	a.Add(a.repeated)
}

func (a *rowCardinality) Add(groups []uint32) {
	a.columns = a.columns[:0]
	for _, input := range a.inputs {
		a.columns = append(a.columns, input.values.Vector())
	}
	a.hashes, a.tokens = vector.Sized(a.hashes, len(groups)), vector.Sized(a.tokens, len(groups))
	for row := range groups {
		a.text = a.text[:0]
		for _, v := range a.columns {
			a.text = append(a.appendCell(a.text, v, row), 0)
		}
		a.hashes[row] = sketch.HashText(hyperunique.Seed, vector.View(a.text[:len(a.text)-1]))
	}
	hyperunique.Tokens(a.tokens, a.hashes)
	a.held += hyperunique.AddEach(a.states, groups, a.tokens)
}

// appendCell appends what Druid hashes. The order of a row's several values does not count.
func (a *rowCardinality) appendCell(dst []byte, v *vector.Vector, row int) []byte {
	switch {
	case v.IsNull(row):
		return dst
	case v.Type == vector.Long:
		return binary.LittleEndian.AppendUint64(dst, uint64(v.Longs[row]))
	case v.Type.Numeric():
		return binary.LittleEndian.AppendUint64(dst, doubleWord(v.Doubles[row], true))
	}
	ids := v.Row(row)
	if len(ids) > 1 {
		a.ids = append(a.ids[:0], ids...)
		ids = a.ids
		slices.SortFunc(ids, func(x, y uint32) int { return strings.Compare(v.Dict.Get(x), v.Dict.Get(y)) })
	}
	for i, id := range ids {
		if i > 0 {
			dst = sketch.AppendUTF16(dst, "\x01")
		}
		if dst = sketch.AppendUTF16(dst, v.Dict.Get(id)); id == vector.NullID {
			dst = sketch.AppendUTF16(dst, "\x00")
		}
	}
	return dst
}
