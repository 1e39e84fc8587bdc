package vector

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// keyed is a position with the integer that it sorts by.
type keyed struct {
	key      uint64
	position uint32
}

// sortKeyed sorts stably by key, a byte at a time, skipping bytes that never differ.
func sortKeyed(items, spare []keyed) {
	if len(items) < 64 {
		slices.SortStableFunc(items, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
		return
	}
	var differing uint64
	for _, item := range items {
		differing |= item.key ^ items[0].key
	}
	from, to := items, spare[:len(items)]
	for shift := 0; shift < 64; shift += 8 {
		if byte(differing>>shift) == 0 {
			continue
		}
		var next [256]uint32
		for _, item := range from {
			next[byte(item.key>>shift)]++
		}
		start := uint32(0)
		for digit, count := range next {
			next[digit], start = start, start+count
		}
		for _, item := range from {
			digit := byte(item.key >> shift)
			to[next[digit]] = item
			next[digit]++
		}
		from, to = to, from
	}
	copy(items, from)
}

// Order returns the rows sorted stably by the given columns, the first deciding
// first, or nil if they are in that order already.
func Order(columns ...[]int64) []uint32 {
	if inOrder(columns) {
		return nil
	}
	items, spare := make([]keyed, len(columns[0])), make([]keyed, len(columns[0]))
	for i := range items {
		items[i].position = uint32(i)
	}
	for _, column := range slices.Backward(columns) {
		least := slices.Min(column)
		for i := range items {
			items[i].key = uint64(column[items[i].position] - least)
		}
		sortKeyed(items, spare)
	}
	rows := make([]uint32, len(items))
	for i, item := range items {
		rows[i] = item.position
	}
	return rows
}

func inOrder(columns [][]int64) bool {
	for i := 1; i < len(columns[0]); i++ {
		for _, column := range columns {
			if column[i-1] > column[i] {
				return false
			} else if column[i-1] < column[i] {
				break
			}
		}
	}
	return true
}

// sortEntries sorts ids, whose entries agree in their first depth bytes, eight bytes at a time.
func sortEntries(d *Dictionary, items, spare []keyed, depth int) {
	const deepest = 256 // bounds the recursion, and ends it for equal entries
	if len(items) < 16 || depth >= deepest {
		slices.SortFunc(items, func(a, b keyed) int { return strings.Compare(d.Get(a.position), d.Get(b.position)) })
		return
	}
	longest := 0
	for i := range items {
		entry := d.Get(items[i].position)
		var prefix [8]byte
		copy(prefix[:], entry[min(depth, len(entry)):])
		items[i].key, longest = binary.BigEndian.Uint64(prefix[:]), max(longest, len(entry))
	}
	sortKeyed(items, spare)
	next := depth + 8
	if longest <= next {
		next = deepest
	}
	for start, end := 0, 0; start < len(items); start = end {
		for end < len(items) && items[end].key == items[start].key {
			end++
		}
		if end-start > 1 {
			sortEntries(d, items[start:end], spare, next)
		}
	}
}

// WithSortedDictionary returns a copy of a String or Blob vector whose
// dictionary is sorted and holds only the entries in use.
func (v *Vector) WithSortedDictionary() *Vector {
	newIDs := make([]uint32, v.Dict.Len())
	for _, id := range v.IDs {
		newIDs[id] = 1
	}
	newIDs[NullID] = NullID
	items, size := make([]keyed, 0, min(len(newIDs), len(v.IDs))), 0
	for id, used := range newIDs {
		if used != 0 {
			items = append(items, keyed{position: uint32(id)})
			size += len(v.Dict.Get(uint32(id)))
		}
	}
	if !v.Dict.sorted {
		sortEntries(v.Dict, items, make([]keyed, len(items)), 0)
	}
	sorted := &Dictionary{offsets: make([]uint32, 2, len(items)+2), text: make([]byte, 0, size), sorted: true}
	last := uint32(NullID)
	for _, item := range items {
		if entry := v.Dict.Get(item.position); last == NullID || entry != sorted.Get(last) {
			last = sorted.Add(entry)
		}
		newIDs[item.position] = last
	}
	result := &Vector{Type: v.Type, Dict: sorted, IDs: take(nil, newIDs, v.IDs)}
	if len(v.IDs) > v.Len() {
		result.Offsets = slices.Clone(v.Offsets)
	}
	return result
}
