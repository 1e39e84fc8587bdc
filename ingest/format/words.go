package format

// These look at eight bytes at once, loaded little-endian into a word.

const (
	everyByte = 0x0101010101010101
	lowBits   = 0x7f * everyByte
	highBits  = 0x80 * everyByte
)

// zeroBytes sets the high bit of each byte of word that is zero.
func zeroBytes(word uint64) uint64 { return ^(word&lowBits + lowBits | word | lowBits) }

// gatherHighBits packs the high bit of each byte into eight bits. No others may be set.
func gatherHighBits(word uint64) uint64 { return word * 0x0002040810204081 >> 56 }

// firstStringStop sets the high bit of the first byte that is a quote, a
// backslash or a control character. Later bytes may be set wrongly.
func firstStringStop(word uint64) uint64 {
	quotes, backslashes := word^('"'*everyByte), word^('\\'*everyByte)
	return ((quotes - everyByte) | (backslashes - everyByte) | (word - ' '*everyByte)) &^ word & highBits
}
