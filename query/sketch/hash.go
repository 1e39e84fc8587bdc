// Package sketch has what the sketches in its subpackages share: the hash, a set
// of hashes, and the reading of serialised forms.
//
// Each sketch is a value that starts without memory of its own. Its Merge reads
// the form that Java's library writes, from any source: it trusts no count
// before it has seen the bytes, and after an error the sketch is only fit to be
// dropped. Its Append writes that form.
package sketch

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unicode/utf16"

	"github.com/twmb/murmur3"
)

// Seed is what every DataSketches sketch in Druid hashes with.
const Seed = 9001

// Hash is the two halves of a 128-bit MurmurHash3.
type Hash struct{ First, Second uint64 }

// HashText hashes bytes.
func HashText(seed uint64, text string) Hash {
	first, second := murmur3.SeedStringSum128(seed, seed, text)
	return Hash{first, second}
}

// HashWord is HashText of a word's little-endian bytes. It is written out because it runs for each row.
func HashWord(seed, word uint64) Hash {
	const size = 8
	first := seed ^ bits.RotateLeft64(word*0x87c37b91114253d5, 31)*0x4cf5ad432745937f ^ size
	second := seed ^ size
	first += second
	second += first
	first, second = avalanche(first), avalanche(second)
	first += second
	return Hash{first, second + first}
}

func avalanche(x uint64) uint64 {
	x = (x ^ x>>33) * 0xff51afd7ed558ccd
	x = (x ^ x>>33) * 0xc4ceb9fe1a85ec53
	return x ^ x>>33
}

// DoubleBits is Java's doubleToLongBits, which has one NaN.
func DoubleBits(x float64) uint64 {
	if math.IsNaN(x) {
		return 0x7ff8 << 48
	}
	return math.Float64bits(x)
}

// AppendUTF16 appends text as Java holds it, in little-endian order.
func AppendUTF16(dst []byte, text string) []byte {
	for _, r := range text {
		if r > 0xffff {
			var high rune
			high, r = utf16.EncodeRune(r)
			dst = binary.LittleEndian.AppendUint16(dst, uint16(high))
		}
		dst = append(dst, byte(r), byte(r>>8))
	}
	return dst
}
