// Package hyperunique is Druid's own HyperLogLog, behind its hyperUnique and
// cardinality aggregators: 2048 registers, for a relative standard error of 2.3%.
//
// The serialised form is big-endian:
//
//	version (1), base, registers above the base (2 bytes), the overflow's rank, its register (2 bytes)
//
// Then come 1024 bytes of two registers each, relative to the base, or, if few
// are set, triples of such a byte's offset in that form (2 bytes) and its value.
// Only one register, the overflow, can be more than 15 above the base.
package hyperunique

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/hengedb/henge/query/sketch"
)

// Seed is what values are hashed with.
const Seed = 0

const (
	registerCount = 2048
	maxRank       = 64
	maxNibble     = 15
	maxListed     = 128 // from here on the serialised form is dense

	version     = 1
	headerBytes = 7
	denseBytes  = headerBytes + registerCount/2
)

// Sketch is a union of values and of other sketches. The zero Sketch is empty.
type Sketch struct {
	registers *[registerCount]uint8
	listed    []uint32 // until there are registers: ascending tokens, one for each register that is set
}

// Tokens gives what a sketch needs of each hash: a register, above a byte of rank.
func Tokens(dst []uint32, hashes []sketch.Hash) {
	for i, h := range hashes {
		dst[i] = uint32(bits.ReverseBytes64(h.Second)%registerCount)<<8 | uint32(bits.TrailingZeros64(h.First|1<<(maxRank-1))+1)
	}
}

// AddEach adds tokens[i] to sketches[groups[i]], skipping zeros, and returns the bytes that they grew by.
func AddEach(sketches []Sketch, groups, tokens []uint32) (grown int) {
	groups = groups[:len(tokens)]
	for i, token := range tokens {
		if s := &sketches[groups[i]]; s.registers == nil {
			grown -= s.Size()
			s.raise(int(token>>8), uint8(token))
			grown += s.Size()
		} else if register := &s.registers[token>>8%registerCount]; uint8(token) > *register {
			*register = uint8(token)
		}
	}
	return grown
}

func (s *Sketch) raise(register int, rank uint8) {
	if s.registers != nil {
		s.registers[register] = max(s.registers[register], rank)
		return
	}
	token := uint32(register)<<8 | uint32(rank)
	switch at, _ := slices.BinarySearch(s.listed, uint32(register)<<8); {
	case rank == 0:
	case at < len(s.listed) && int(s.listed[at]>>8) == register:
		s.listed[at] = max(s.listed[at], token)
	default:
		if s.listed = slices.Insert(s.listed, at, token); len(s.listed) == maxListed {
			s.useRegisters()
		}
	}
}

func (s *Sketch) useRegisters() {
	if s.registers == nil {
		s.registers = new([registerCount]uint8)
		for _, token := range s.listed {
			s.registers[token>>8] = uint8(token)
		}
		s.listed = nil
	}
}

// ranks yields the registers that are set, in order.
func (s *Sketch) ranks() iter.Seq2[int, uint8] {
	return func(yield func(int, uint8) bool) {
		for _, token := range s.listed {
			if !yield(int(token>>8), uint8(token)) {
				return
			}
		}
		if s.registers != nil {
			for register, rank := range s.registers {
				if rank > 0 && !yield(register, rank) {
					return
				}
			}
		}
	}
}

// Size is the memory that the sketch points to, in bytes.
func (s *Sketch) Size() int {
	if s.registers != nil {
		return registerCount
	}
	return 4 * cap(s.listed)
}

// Estimate is the number of distinct values, by Flajolet's estimator, with linear counting for small sets.
func (s *Sketch) Estimate() float64 {
	const m = float64(registerCount)
	unset, sum := m, 0.0
	for _, rank := range s.ranks() {
		unset, sum = unset-1, sum+math.Float64frombits((1023-uint64(rank))<<52)
	}
	estimate := 0.7213 / (1 + 1.079/m) * m * m / (sum + unset)
	if estimate <= 2.5*m && unset > 0 {
		return m * math.Log(m/unset)
	}
	return estimate
}

func malformed(format string, args ...any) error {
	return sketch.Malformed("hyperUnique", format, args...)
}

// Merge adds a serialised sketch.
func (s *Sketch) Merge(data string) error {
	if len(data) < headerBytes || len(data) != denseBytes && (len(data)-headerBytes)%3 != 0 {
		return malformed("it has %d bytes", len(data))
	}
	base, overflow, overflowRegister, body := data[1], data[4], int(data[5])<<8|int(data[6]), data[headerBytes:]
	switch {
	case data[0] != version:
		return malformed("its version is %d", data[0])
	case base > maxRank || overflow > maxRank+maxNibble || overflowRegister >= registerCount:
		return malformed("its header is out of range")
	}
	if len(data) == denseBytes || base > 0 {
		s.useRegisters()
	}
	if len(data) == denseBytes {
		for i := range len(body) {
			pair := s.registers[2*i:][:2]
			pair[0], pair[1] = max(pair[0], base+body[i]>>4), max(pair[1], base+body[i]&maxNibble)
		}
	} else if err := s.mergeSparse(body, base); err != nil {
		return err
	}
	s.raise(overflowRegister, overflow)
	return nil
}

func (s *Sketch) mergeSparse(triples string, base uint8) error {
	if base > 0 {
		for register := range s.registers {
			s.raise(register, base)
		}
	}
	for ; triples != ""; triples = triples[3:] {
		at, pair := int(triples[0])<<8|int(triples[1]), triples[2]
		if at == 0 && pair == 0 { // Druid leaves room for a triple for each register
			continue
		}
		if at < headerBytes || at >= denseBytes {
			return malformed("a register is out of range")
		}
		s.raise(2*(at-headerBytes), base+pair>>4)
		s.raise(2*(at-headerBytes)+1, base+pair&maxNibble)
	}
	return nil
}

// Append appends the serialised sketch. A second register that overflows is cut
// down to fit, which changes the estimate by less than one part in a million.
func (s *Sketch) Append(dst []byte) []byte {
	var base, overflow uint8
	if s.registers != nil {
		base = min(slices.Min(s.registers[:]), maxRank)
	}
	above, overflowRegister := 0, 0
	for register, rank := range s.ranks() {
		if rank > base {
			above++
		}
		if rank > max(overflow, base+maxNibble) {
			overflow, overflowRegister = rank, register
		}
	}
	dst = binary.BigEndian.AppendUint16(append(dst, version, base), uint16(above))
	dst = binary.BigEndian.AppendUint16(append(dst, overflow), uint16(overflowRegister))
	dense, size := above >= maxListed || base > 0, 3*above
	if dense {
		size = registerCount / 2
	}
	dst = append(dst, make([]byte, size)...)
	body, triple, previous := dst[len(dst)-size:], -3, -1
	for register, rank := range s.ranks() {
		nibble := min(rank-base, maxNibble) << (4 - register%2*4)
		if dense {
			body[register/2] |= nibble
			continue
		}
		if register/2 != previous {
			triple, previous = triple+3, register/2
			binary.BigEndian.PutUint16(body[triple:], uint16(headerBytes+previous))
		}
		body[triple+2] |= nibble
	}
	return dst
}
