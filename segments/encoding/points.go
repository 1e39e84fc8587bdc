package encoding

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/segments/vector"
)

// Points is a packed R-tree over the entries of a dictionary that are
// coordinates, by their first two:
//
//	point count | ids | the Boxes of each level, from the points up to the root
//
// Box i of a level encloses boxes [i*fanOut, (i+1)*fanOut) of the level below.
type Points struct {
	ids    []uint32
	levels [][]Box
}

// Box is a rectangle with its edges. A point is a box without area.
type Box struct{ MinX, MinY, MaxX, MaxY float32 }

const fanOut = 16

// ParsePoint appends the coordinates in text such as "52.5,13.4", and reports whether all are finite numbers.
func ParsePoint(coordinates []float32, text string) ([]float32, bool) {
	for part := range strings.SplitSeq(text, ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(part), 32)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return coordinates, false
		}
		coordinates = append(coordinates, float32(x))
	}
	return coordinates, true
}

// BoxOf returns the box of a point. One with a single coordinate lies on the x axis.
func BoxOf(point []float32) Box {
	if len(point) == 1 {
		return Box{MinX: point[0], MaxX: point[0]}
	}
	return Box{point[0], point[1], point[0], point[1]}
}

// Union returns the smallest box around both.
func (b Box) Union(other Box) Box {
	return Box{min(b.MinX, other.MinX), min(b.MinY, other.MinY), max(b.MaxX, other.MaxX), max(b.MaxY, other.MaxY)}
}

// Overlaps reports whether the boxes share a point.
func (b Box) Overlaps(other Box) bool {
	return b.MinX <= other.MaxX && other.MinX <= b.MaxX && b.MinY <= other.MaxY && other.MinY <= b.MaxY
}

type locatedEntry struct {
	Box
	id uint32
}

// AppendPoints appends the tree of a dictionary.
func AppendPoints(dst []byte, d *vector.Dictionary) []byte {
	var entries []locatedEntry
	var point []float32
	for id := uint32(1); int(id) < d.Len(); id++ {
		var valid bool
		if point, valid = ParsePoint(point[:0], d.Get(id)); valid {
			entries = append(entries, locatedEntry{BoxOf(point), id})
		}
	}
	capacity := 1
	for capacity*fanOut < len(entries) {
		capacity *= fanOut
	}
	tile(entries, capacity)
	ids, level := make([]uint32, len(entries)), make([]Box, len(entries))
	for i, entry := range entries {
		ids[i], level[i] = entry.id, entry.Box
	}
	dst = appendArray(appendArray(appendCounts(dst, len(ids)), ids), level)
	for len(level) > 1 {
		var above []Box
		for children := range slices.Chunk(level, fanOut) {
			box := children[0]
			for _, child := range children {
				box = box.Union(child)
			}
			above = append(above, box)
		}
		dst, level = appendArray(dst, above), above
	}
	return dst
}

// tile orders one node's entries so that each run of capacity is a compact
// tile: it cuts them into strips by x, and the strips into tiles by y.
func tile(entries []locatedEntry, capacity int) {
	if capacity == 1 {
		return
	}
	const tilesPerStrip = 4 // the square root of fanOut
	slices.SortFunc(entries, func(a, b locatedEntry) int { return cmp.Compare(a.MinX, b.MinX) })
	for strip := range slices.Chunk(entries, tilesPerStrip*capacity) {
		slices.SortFunc(strip, func(a, b locatedEntry) int { return cmp.Compare(a.MinY, b.MinY) })
		for child := range slices.Chunk(strip, capacity) {
			tile(child, capacity/fanOut)
		}
	}
}

// ReadPoints views what AppendPoints wrote.
func ReadPoints(data []byte) *Points {
	p := new(Points)
	count, data := readCount(data)
	p.ids, data = readArray[uint32](data, count)
	for {
		var level []Box
		level, data = readArray[Box](data, count)
		if p.levels = append(p.levels, level); count <= 1 {
			return p
		}
		count = (count + fanOut - 1) / fanOut
	}
}

// Search returns, ascending, the ids of the points whose box is wanted. A box
// around a wanted one must be wanted too.
func (p *Points) Search(wanted func(Box) bool) []uint32 {
	var ids []uint32
	var visit func(level, first int)
	visit = func(level, first int) {
		boxes := p.levels[level]
		for i := first; i < min(first+fanOut, len(boxes)); i++ {
			switch {
			case !wanted(boxes[i]):
			case level == 0:
				ids = append(ids, p.ids[i])
			default:
				visit(level-1, i*fanOut)
			}
		}
	}
	visit(len(p.levels)-1, 0)
	slices.Sort(ids)
	return ids
}
