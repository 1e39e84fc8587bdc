// Package encoding lays out the sections of a segment file: numbers, ids,
// dictionaries and indexes. Each file here holds one section's writer and reader.
//
// Integers are little-endian and sections start on 8 bytes, so readers use
// mapped memory in place. They trust their input: the caller has checked its
// checksums.
package encoding

import (
	"encoding/binary"
	"unsafe"

	"github.com/hengedb/henge/segments/kernels"
)

// BlockRows is how many rows share an encoding and statistics, and how many the
// engine handles at once: a decoded block is 16 KiB, half of a level 1 cache.
const BlockRows = 2048

// Alignment is the multiple of bytes at which a section must start.
const Alignment = 8

// Align pads dst to a multiple of Alignment.
func Align(dst []byte) []byte { return append(dst, make([]byte, -len(dst)&(Alignment-1))...) }

func pad(dst []byte) []byte { return Align(append(dst, make([]byte, kernels.Padding)...)) }

// appendCounts starts a section with its sizes.
func appendCounts(dst []byte, counts ...int) []byte {
	for _, count := range counts {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(count))
	}
	return dst
}

func readCount(data []byte) (count int, rest []byte) {
	return int(binary.LittleEndian.Uint64(data)), data[8:]
}

// appendArray appends the memory of values, then aligns.
func appendArray[T any](dst []byte, values []T) []byte {
	size := len(values) * int(unsafe.Sizeof(*new(T)))
	return Align(append(dst, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size)...))
}

// readArray views what appendArray wrote.
func readArray[T any](data []byte, n int) (values []T, rest []byte) {
	size := n * int(unsafe.Sizeof(*new(T)))
	rest = data[size+(-size&(Alignment-1)):]
	if n == 0 {
		return nil, rest
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), n), rest
}
