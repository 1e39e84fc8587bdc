package kernels

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// HashEntries sets dst[i] to a hash of text[offsets[id]:offsets[id+1]] for each of ids.
// It is the same on every node, but is never stored. Most entries are short, and
// take two loads and two multiplications.
func HashEntries(dst []uint64, ids, offsets []uint32, text []byte) {
	dst = dst[:len(ids)]
	for i, id := range ids {
		start, size := int(offsets[id]), offsets[id+1]-offsets[id]
		if size > 16 {
			dst[i] = xxh3.Hash(text[start:][:size])
			continue
		}
		var padded [16]byte
		window := &padded
		if start+16 <= len(text) {
			window = (*[16]byte)(text[start:])
		} else {
			copy(padded[:], text[start:])
		}
		low := binary.LittleEndian.Uint64(window[:8]) & (1<<(8*size) - 1)
		high := binary.LittleEndian.Uint64(window[8:]) & (1<<(8*(max(size, 8)-8)) - 1)
		a, b := bits.Mul64(low^0xa0761d6478bd642f, high^0xe7037ed1a0b428db)
		a, b = bits.Mul64(a^0x8ebc6af09c88c6e3^uint64(size), b^0x589965cc75374cc3)
		dst[i] = a ^ b
	}
}
