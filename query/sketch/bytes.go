package sketch

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/hengedb/henge/query/problem"
)

// Malformed is the error for bytes that are no sketch of a family.
func Malformed(family, format string, args ...any) error {
	return problem.New(problem.Invalid, "not a valid %s sketch: %s", family, fmt.Sprintf(format, args...))
}

// Uint32 reads a little-endian number at an offset.
func Uint32(data string, at int) uint32 { return binary.LittleEndian.Uint32([]byte(data[at : at+4])) }

// Uint64 reads a little-endian number at an offset.
func Uint64(data string, at int) uint64 { return binary.LittleEndian.Uint64([]byte(data[at : at+8])) }

// AppendDouble appends a little-endian double.
func AppendDouble(dst []byte, x float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(x))
}
