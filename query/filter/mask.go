package filter

import (
	"sync"

	"github.com/hengedb/henge/segments/kernels"
	"github.com/hengedb/henge/segments/vector"
)

// fill sets mask to all of n rows, or to none.
func fill(mask []uint64, n int, set bool) {
	clear(mask)
	if set {
		invert(mask, n)
	}
}

func invert(mask []uint64, n int) {
	for w := range mask {
		mask[w] = ^mask[w]
	}
	if n%64 != 0 {
		mask[n/64] &= 1<<(n%64) - 1
	}
}

func intersect(mask, other []uint64) {
	for w, word := range other[:len(mask)] {
		mask[w] &= word
	}
}

func unite(mask, other []uint64) {
	for w, word := range other[:len(mask)] {
		mask[w] |= word
	}
}

func subtract(mask, other []uint64) {
	for w, word := range other[:len(mask)] {
		mask[w] &^= word
	}
}

// anyOfRow sets mask to the rows that have a value in values, given a Vector's Offsets.
func anyOfRow(mask, values []uint64, offsets []uint32) {
	clear(mask)
	for row := range len(offsets) - 1 {
		for i := offsets[row]; i < offsets[row+1]; i++ {
			mask[row/64] |= values[i/64] >> (i % 64) & 1 << (row % 64)
		}
	}
}

func setBit(mask []uint64, i int) { mask[i/64] |= 1 << (i % 64) }

func hasBit(mask []uint64, i int) bool { return mask[i/64]>>(i%64)&1 != 0 }

// segmentMasks recycles masks of whole segments, which would otherwise be most
// of what a selective query allocates.
var segmentMasks = sync.Pool{New: func() any { return new([]uint64) }}

func borrowMask(rows int) *[]uint64 {
	mask := segmentMasks.Get().(*[]uint64)
	*mask = vector.Sized(*mask, kernels.MaskWords(rows))
	clear(*mask)
	return mask
}
