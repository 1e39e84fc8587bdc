package vector

import "github.com/hengedb/henge/segments/kernels"

// Cast returns src with another type, by the rules of Value.Cast. The result is
// src itself if the type is the same, and otherwise scratch, filled.
func Cast(scratch, src *Vector, to Type) *Vector {
	if src.Type == to {
		return src
	}
	n := src.Len()
	if !src.Type.Numeric() || !to.Numeric() {
		scratch.Reset(to)
		for i := range n {
			scratch.AppendRow(src, i)
		}
		return scratch
	}
	scratch.Resize(to, n)
	scratch.Nulls = append(scratch.Nulls, src.Nulls...)
	switch {
	case to == Long:
		for i, x := range src.Doubles {
			scratch.Longs[i] = Truncate(x)
		}
	case src.Type == Long && to == Double:
		kernels.LongsToDoubles(scratch.Doubles, src.Longs)
	case src.Type == Long:
		for i, x := range src.Longs {
			scratch.Doubles[i] = float64(float32(x))
		}
	case to == Float:
		for i, x := range src.Doubles {
			scratch.Doubles[i] = float64(float32(x))
		}
	default:
		copy(scratch.Doubles, src.Doubles)
	}
	return scratch
}
