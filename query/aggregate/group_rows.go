package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hengedb/henge/segments/vector"
)

// groupRows numbers the distinct rows of keys in the order they first appear,
// and returns each row's number and each number's first row. Unlike a query, it
// takes a row's several values as one key.
func groupRows(keys *vector.Table) (groups, firsts []uint32) {
	hashes := make([]uint64, keys.Rows)
	for _, column := range keys.Columns {
		hashColumn(hashes, column)
	}
	slots := make([]uint32, 2<<bits.Len(uint(keys.Rows))) // one more than a group; 0 is free
	groups = make([]uint32, keys.Rows)
	for row, hash := range hashes {
		for i := hash; ; i++ {
			slot := &slots[i%uint64(len(slots))]
			if *slot == 0 {
				firsts = append(firsts, uint32(row))
				*slot = uint32(len(firsts))
			} else if first := int(firsts[*slot-1]); hashes[first] != hash || !sameRow(keys, first, row) {
				continue
			}
			groups[row] = *slot - 1
			break
		}
	}
	return groups, firsts
}

func hashColumn(hashes []uint64, v *vector.Vector) {
	for row, n := range v.Longs {
		hashes[row] = mix(hashes[row] + uint64(n))
	}
	for row, x := range v.Doubles {
		hashes[row] = mix(hashes[row] + math.Float64bits(x))
	}
	if !v.Type.Numeric() {
		for row := range hashes {
			for _, id := range v.Row(row) {
				hashes[row] = mix(hashes[row] + uint64(id))
			}
		}
	}
}

func sameRow(t *vector.Table, a, b int) bool {
	for _, v := range t.Columns {
		switch {
		case !v.Type.Numeric():
			if !slices.Equal(v.Row(a), v.Row(b)) {
				return false
			}
		case v.IsNull(a) != v.IsNull(b),
			v.Type == vector.Long && v.Longs[a] != v.Longs[b],
			v.Type != vector.Long && math.Float64bits(v.Doubles[a]) != math.Float64bits(v.Doubles[b]):
			return false
		}
	}
	return true
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
