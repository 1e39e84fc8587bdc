package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// maxStoredCount tells a stored count from the header or the hash of a sketch of the same length.
const maxStoredCount = 1 << 48

// Moments is the state of Variance. It is serialised as Druid's is: three big-endian words.
type Moments struct {
	count        int64
	sum, squares float64 // the squares are of the distances from the mean
}

// Size is the memory that m points to.
func (m *Moments) Size() int { return 0 }

// Append appends the serialised form.
func (m *Moments) Append(dst []byte) []byte {
	return appendWords(dst, uint64(m.count), math.Float64bits(m.sum), math.Float64bits(m.squares))
}

func appendWords(dst []byte, words ...uint64) []byte {
	for _, word := range words {
		dst = binary.BigEndian.AppendUint64(dst, word)
	}
	return dst
}

func word(data string, i int) uint64 { return binary.BigEndian.Uint64([]byte(data[8*i:][:8])) }

// Merge adds a serialised state.
func (m *Moments) Merge(data string) error {
	if len(data) != 24 || word(data, 0) > maxStoredCount {
		return problem.New(problem.Invalid, "not the state of a variance aggregator")
	}
	m.add(Moments{int64(word(data, 0)), math.Float64frombits(word(data, 1)), math.Float64frombits(word(data, 2))})
	return nil
}

// add is the pairwise formula of Chan, Golub and LeVeque, which never subtracts one large square from another.
func (m *Moments) add(other Moments) {
	if m.count > 0 && other.count > 0 {
		a, b := float64(m.count), float64(other.count)
		gap := a*other.sum - b*m.sum
		m.squares += gap * gap / (a * b * (a + b))
	}
	m.count, m.sum, m.squares = m.count+other.count, m.sum+other.sum, m.squares+other.squares
}

// Variance is null for no values, and 0 for one.
func (m *Moments) Variance(population bool) vector.Value {
	switch {
	case m.count == 0:
		return vector.Value{}
	case population || m.count == 1:
		return vector.DoubleValue(m.squares / float64(m.count))
	}
	return vector.DoubleValue(m.squares / float64(m.count-1))
}

type variance struct {
	sketches[Moments, *Moments]
	population     bool
	typed, doubles vector.Vector
}

func bindVariance(s Spec, c *cursor.Cursor) Accumulator {
	a := &variance{sketches: newSketches(s, c, Moments{}), population: s.Population}
	a.addValues = func(_ int, v *vector.Vector, groups []uint32) int {
		v = vector.Cast(&a.doubles, vector.Cast(&a.typed, v, s.Type), vector.Double)
		for i, group := range groups {
			if len(v.Nulls) == 0 || !v.Nulls[i] {
				a.states[group].add(Moments{count: 1, sum: v.Doubles[i]})
			}
		}
		return 0
	}
	return a
}

func (a *variance) Result() *vector.Vector {
	return a.results(vector.Double, func(m *Moments) vector.Value { return m.Variance(a.population) })
}
