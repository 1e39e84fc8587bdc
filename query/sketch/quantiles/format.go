package quantiles

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/hengedb/henge/query/sketch"
)

// A serialised sketch is little-endian:
//
//	0 header's words (1 if empty, else 2), version, family, flags, k (2 bytes)   8 n   16 least   24 most   32 values
//
// The values are the recent ones and then each level in use. A sketch that is
// not compact leaves room for 2k recent ones, and for the levels not in use.
const (
	compactVersion, version = 2, 3 // version 2 is compact without saying so
	family                  = 8

	readOnlyFlag, emptyFlag, compactFlag, orderedFlag = 2, 4, 8, 16

	valuesAt = 32

	// maxCount leaves room to add two counts.
	maxCount = 1 << 61
)

func malformed(format string, args ...any) error {
	return sketch.Malformed("quantiles", format, args...)
}

func readK(data string) (int, error) {
	if len(data) < 8 {
		return 0, malformed("it has only %d bytes", len(data))
	}
	switch k := int(data[4]) | int(data[5])<<8; {
	case data[2] != family:
		return 0, malformed("its family is %d", data[2])
	case data[1] != compactVersion && data[1] != version:
		return 0, malformed("its version is %d", data[1])
	case k < MinK || k&(k-1) != 0:
		return 0, malformed("its k is %d", k)
	default:
		return k, nil
	}
}

// Read returns a serialised sketch, with its own k.
func Read(data string) (Sketch, error) {
	k, err := readK(data)
	if err != nil {
		return Sketch{}, err
	}
	s := New(k)
	err = s.Merge(data)
	return s, err
}

func double(data string, at int) float64 { return math.Float64frombits(sketch.Uint64(data, at)) }

// Merge adds a serialised sketch. If that has a lower k and is not exact, the union takes its k.
func (s *Sketch) Merge(data string) error {
	k, err := readK(data)
	if err != nil || data[3]&emptyFlag != 0 {
		return err
	}
	if len(data) < valuesAt {
		return malformed("it has only %d bytes", len(data))
	}
	n, least, most := sketch.Uint64(data, 8), double(data, 16), double(data, 24)
	recent, inUse := int(n%uint64(2*k)), n/uint64(2*k)
	compact := data[3]&compactFlag != 0 || data[1] == compactVersion
	levelsAt, levels := recent, bits.OnesCount64(inUse)
	if !compact && inUse != 0 {
		levelsAt, levels = 2*k, bits.Len64(inUse)
	}
	switch {
	case n == 0 || n > maxCount-uint64(s.n):
		return malformed("its count of %d is out of range", n)
	case len(data) < valuesAt+8*(levelsAt+levels*k):
		return malformed("%d bytes are too few for its count of %d", len(data), n)
	}
	if inUse != 0 && k < s.k {
		s.shrink(k)
	}
	for i := range recent {
		x := double(data, valuesAt+8*i)
		if !(least <= x && x <= most) {
			return malformed("a value is outside its range")
		}
		s.add(x)
	}
	var values []float64
	for level, at := 0, valuesAt+8*levelsAt; inUse>>level != 0; level++ {
		used := inUse>>level&1 != 0
		if used {
			values = slices.Grow(values[:0], 2*k)[:k]
			if !readLevel(values, data[at:], least, most) {
				return malformed("a level is out of order")
			}
			s.addLevel(level, values)
		}
		if used || !compact {
			at += 8 * k
		}
	}
	s.least, s.most = min(s.least, least), max(s.most, most)
	return nil
}

func readLevel(values []float64, data string, least, most float64) (ordered bool) {
	for i := range values {
		if values[i] = double(data, 8*i); !(least <= values[i]) {
			return false
		}
		least = values[i]
	}
	return least <= most
}

// Append appends the sketch in compact form.
func (s *Sketch) Append(dst []byte) []byte {
	words, flags := byte(2), byte(readOnlyFlag|compactFlag|orderedFlag)
	if s.n == 0 {
		words, flags = 1, flags|emptyFlag
	}
	if dst = append(dst, words, version, family, flags, byte(s.k), byte(s.k>>8), 0, 0); s.n == 0 {
		return dst
	}
	dst = binary.LittleEndian.AppendUint64(dst, uint64(s.n))
	dst = sketch.AppendDouble(sketch.AppendDouble(dst, s.least), s.most)
	for values := range s.runs() {
		for _, x := range values {
			dst = sketch.AppendDouble(dst, x)
		}
	}
	return dst
}
