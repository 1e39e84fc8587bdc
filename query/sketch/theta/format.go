package theta

import (
	"encoding/binary"
	"math"

	"github.com/hengedb/henge/query/sketch"
)

// A serialised sketch is little-endian, and starts with one to three words:
//
//	0   words  version  family  -  log2(slots)  flags  seed's hash (2 bytes)
//	8   count (4 bytes)  sampling rate (4 bytes)
//	16  theta
//
// The hashes follow: count of them in a compact sketch, and a table with free
// slots in an updatable one. With one word there is one hash, or none.
//
// Version 4 is compressed. Bytes 3 and 4 are the bits of a difference and the
// bytes of the count, and theta is the second word if there is one. Then come
// the count and the differences between the hashes, highest bit first.
const (
	alphaFamily, compactFamily = 1, 3 // with the usual updatable family between them
	writtenVersion             = 3
	compressedVersion          = 4

	readOnlyFlag, emptyFlag, compactFlag, orderedFlag, singleFlag = 2, 4, 8, 16, 32

	seedHash = "\xcc\x93" // of sketch.Seed
)

// serialised is a sketch whose header has been checked.
type serialised struct {
	theta     uint64
	ordered   bool
	body      string
	count     int // of slots in body
	deltaBits int // 0 unless compressed
}

func malformed(format string, args ...any) error { return sketch.Malformed("theta", format, args...) }

func open(data string) (serialised, error) {
	s := serialised{theta: whole}
	if len(data) < 8 {
		return s, malformed("it has only %d bytes", len(data))
	}
	words, version, family, flags := int(data[0]&63), data[1], data[2], data[5]
	switch {
	case family < alphaFamily || family > compactFamily:
		return s, malformed("its family is %d", family)
	case version < 1 || version > compressedVersion:
		return s, malformed("its version is %d", version)
	case flags&emptyFlag != 0 && version > 1:
		return s, nil
	case words < 1 || words > 3 || len(data) < 8*words:
		return s, malformed("a header of %d words in %d bytes", words, len(data))
	case version > 1 && data[6:8] != seedHash:
		return s, malformed("it was not built with the seed %d", sketch.Seed)
	}
	s.body, s.ordered = data[8*words:], flags&orderedFlag != 0 && family == compactFamily
	if words == 3 || words == 2 && version == compressedVersion {
		s.theta = sketch.Uint64(data, 8*words-8)
	}
	var count uint64
	slotBits := 64
	switch {
	case version == compressedVersion:
		countBytes := int(data[4])
		if slotBits = int(data[3]); slotBits < 1 || slotBits > 63 || countBytes > min(4, len(s.body)) {
			return s, malformed("differences of %d bits and a count of %d bytes", slotBits, countBytes)
		}
		for i := range countBytes {
			count |= uint64(s.body[i]) << (8 * i)
		}
		s.body, s.deltaBits = s.body[countBytes:], slotBits
	case family != compactFamily:
		count = 1 << min(data[4], 32)
	case words > 1:
		count = uint64(sketch.Uint32(data, 8))
	case version == writtenVersion:
		count = 1
	}
	switch {
	case s.theta == 0 || s.theta > whole:
		return s, malformed("its theta is out of range")
	case count*uint64(slotBits) > 8*uint64(len(s.body)):
		return s, malformed("%d bytes are too few for %d hashes", len(data), count)
	case s.deltaBits > 0 && s.deltaBits < minDeltaBits:
		return s, malformed("its hashes are too close together")
	}
	s.count = int(count)
	return s, nil
}

// minDeltaBits keeps a compressed sketch from growing more than fourfold when it
// is read. Closer hashes would take over 2^47 distinct values.
const minDeltaBits = 16

// each visits the hashes until it is told to stop.
func (s *serialised) each(visit func(hash uint64) bool) error {
	var hash uint64
	for i := range s.count {
		if s.deltaBits > 0 {
			hash += readBits(s.body, i*s.deltaBits, s.deltaBits)
		} else {
			hash = sketch.Uint64(s.body, 8*i)
		}
		if hash > whole {
			return malformed("a hash is out of range")
		}
		if hash != 0 && !visit(hash) {
			break
		}
	}
	return nil
}

func readBits(data string, from, n int) (x uint64) {
	for n > 0 {
		skipped := from % 8
		taken := min(n, 8-skipped)
		x = x<<taken | uint64(data[from/8]<<skipped>>(8-taken))
		from, n = from+taken, n-taken
	}
	return x
}

// Append appends the sample in compact, ordered form.
func (s Sample) Append(dst []byte) []byte {
	words, flags := byte(2), byte(readOnlyFlag|compactFlag|orderedFlag)
	switch {
	case s.empty():
		return append(dst, 1, writtenVersion, compactFamily, 0, 0, flags|emptyFlag, 0, 0)
	case s.theta != whole:
		words = 3
	case len(s.hashes) == 1:
		words, flags = 1, flags|singleFlag
	}
	dst = append(append(dst, words, writtenVersion, compactFamily, 0, 0, flags), seedHash...)
	if words > 1 {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(s.hashes)))
		dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(1))
	}
	if words > 2 {
		dst = binary.LittleEndian.AppendUint64(dst, s.theta)
	}
	for _, hash := range s.hashes {
		dst = binary.LittleEndian.AppendUint64(dst, hash)
	}
	return dst
}
